//! Keeps slow bodies awake.
//!
//! **Works around:** avian puts any body to sleep that stays slow for a while, even a kinematic one, and leaves its
//! velocity component as it was. That would stop a slow lift, or freeze a fall under weak gravity.
//!
//! **Can go when** avian exempts moving kinematic bodies, and scales its sleep threshold to a body's gravity.

use avian3d::prelude::*;
use bevy::{
    ecs::{query::QueryData, system::SystemParam},
    prelude::*,
};

/// A dynamic body that is slower than this, in m/s and in rad/s, has come to rest.
const REST_SPEED: f32 = 0.005;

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
    /// Makes `body` keep moving in the next step, however slowly. A body at rest may still sleep.
    pub fn keep_moving(&mut self, body: Entity) {
        let Ok(((kind, velocity, spin), (mut timer, is_asleep))) = self.bodies.get_mut(body) else {
            return;
        };
        let rest_speed = if kind.is_dynamic() { REST_SPEED } else { 0.0 };
        if !kind.is_static() && velocity.length().max(spin.length()) > rest_speed {
            timer.0 = 0.0;
            if is_asleep {
                self.commands.queue_silenced(WakeBody(body));
            }
        }
    }
}

/// Gravity weaker than this, in m/s², counts as none.
const MIN_GRAVITY: f32 = 1e-4;

/// Avian's global settings for when a body falls asleep.
#[derive(SystemParam)]
pub struct SleepSettings<'w> {
    seconds: Option<Res<'w, TimeToSleep>>,
    unit: Res<'w, PhysicsLengthUnit>,
}

/// Query data for an awake body's progress toward sleep.
#[derive(QueryData)]
#[query_data(mutable)]
pub struct SleepState {
    sleep: Option<(&'static mut SleepTimer, &'static SleepThreshold)>,
    velocity: &'static LinearVelocity,
}

impl SleepStateItem<'_, '_> {
    /// Resets the sleep timer of a body that is falling slowly.
    ///
    /// Under weak `gravity` a fall stays below avian's speed threshold for long enough to be mistaken for rest. So a
    /// lower threshold applies there: a tenth of the speed that the body would gain by falling for avian's time to
    /// sleep.
    pub fn stay_awake_if_falling(&mut self, gravity: Vec3, settings: &SleepSettings) {
        let (Some((timer, threshold)), Some(seconds)) = (&mut self.sleep, &settings.seconds) else {
            return;
        };
        let (gravity, threshold) = (gravity.length(), threshold.linear * settings.unit.0);
        // Gravity is weak if a falling body can stay below the threshold for the whole time to sleep. A body at the
        // top of a throw is slow for twice as long as a dropped one, so the factor is 2, raised to 3 for a margin.
        let is_weak = gravity > MIN_GRAVITY && gravity * seconds.0 < 3.0 * threshold;
        if is_weak && self.velocity.length() > 0.1 * gravity * seconds.0 {
            timer.0 = 0.0;
        }
    }
}
