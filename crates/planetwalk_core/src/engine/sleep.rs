//! Avian stops any body that is slow for a while, even a kinematic one, and leaves its velocity as it was.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};

/// A dynamic body that is slower than this, in m/s and in rad/s, has come to rest.
const AT_REST: f32 = 0.005;

/// Keeps bodies from falling asleep.
#[derive(SystemParam)]
pub struct Sleep<'w, 's> {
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

impl Sleep<'_, '_> {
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
