//! Avian stops any body that is slow for a while, even a kinematic one, and leaves its velocity as it was.

use avian3d::prelude::*;
use bevy::{
    ecs::{query::QueryData, system::SystemParam},
    prelude::*,
};

/// A dynamic body that is slower than this, in m/s and in rad/s, has come to rest.
const AT_REST: f32 = 0.005;

/// Keeps bodies from falling asleep.
#[derive(SystemParam)]
pub struct KeepAwake<'w, 's> {
    bodies: Query<
        'w,
        's,
        (
            (&'static RigidBody, &'static LinearVelocity, &'static AngularVelocity),
            (&'static mut SleepTimer, Has<Sleeping>),
        ),
        Without<RigidBodyDisabled>,
    >,
    commands: Commands<'w, 's>,
}

impl KeepAwake<'_, '_> {
    /// Has `body` go on moving in the next step, however slowly. One at rest may sleep.
    pub fn keep_moving(&mut self, body: Entity) {
        let Ok(((kind, velocity, spin), (mut timer, is_asleep))) = self.bodies.get_mut(body) else {
            return;
        };
        let at_rest = if kind.is_dynamic() { AT_REST } else { 0.0 };
        if !kind.is_static() && velocity.length().max(spin.length()) > at_rest {
            timer.0 = 0.0;
            if is_asleep {
                self.commands.queue_silenced(WakeBody(body));
            }
        }
    }
}

/// A weaker pull than this, in m/s², is none.
const NO_PULL: f32 = 1e-4;

/// How slow a body must be, and for how long, before avian puts it to sleep.
#[derive(SystemParam)]
pub struct SleepSettings<'w> {
    seconds: Option<Res<'w, TimeToSleep>>,
    unit: Res<'w, PhysicsLengthUnit>,
}

/// How near an awake body is to sleep.
#[derive(QueryData)]
#[query_data(mutable)]
pub struct SleepState {
    sleep: Option<(&'static mut SleepTimer, &'static SleepThreshold)>,
    velocity: &'static LinearVelocity,
}

impl SleepStateItem<'_, '_> {
    /// Under a weak `pull`, a fall stays below avian's threshold for long enough to be taken for rest.
    /// There, a body counts as still only below a tenth of the speed that the pull gives in that time.
    pub fn stay_awake_if_falling(&mut self, pull: Vec3, doze: &SleepSettings) {
        let (Some((timer, threshold)), Some(seconds)) = (&mut self.sleep, &doze.seconds) else {
            return;
        };
        let (pull, threshold) = (pull.length(), threshold.linear * doze.unit.0);
        // The top of a throw is slow for twice as long as a drop, and the rest is a margin.
        let is_weak = pull > NO_PULL && pull * seconds.0 < 3.0 * threshold;
        if is_weak && self.velocity.length() > 0.1 * pull * seconds.0 {
            timer.0 = 0.0;
        }
    }
}
