//! A velocity servo with limited acceleration.
//!
//! 1. Choose the speed that closes a fixed fraction of the error in this tick.
//! 2. Limit that to the speed from which there is still room to brake, so that a heavy prop doesn't overshoot.
//! 3. Accelerate to that velocity, as far as the limit allows.

use bevy::prelude::*;
use planetwalk_core::math::smoothing_factor;

/// The largest fraction of the error that one tick closes. A body reaches its new velocity only as the tick ends, so with
/// more it would oscillate.
const MAX_FRACTION_PER_TICK: f32 = 0.4;
/// The fraction of the spare acceleration that is planned for braking. The rest makes up for a target that moves.
const BRAKING_FRACTION: f32 = 0.7;

/// The limits of a linear or an angular servo.
pub(super) struct Servo {
    /// The smoothing time in seconds.
    pub follow_time: f32,
    pub max_speed: f32,
    pub max_acceleration: f32,
}

impl Servo {
    /// The acceleration for a tick of `seconds`. `error` leads from the body to its target, `velocity` is relative to
    /// the target, and `disturbance` is the acceleration from all other forces.
    pub fn acceleration(
        &self,
        error: Vec3,
        velocity: Vec3,
        disturbance: Vec3,
        seconds: f32,
    ) -> Vec3 {
        let (direction, distance) = (error.normalize_or_zero(), error.length());
        let fraction = smoothing_factor(self.follow_time, seconds).min(MAX_FRACTION_PER_TICK);
        // Gravity helps to brake a rise, and hinders the braking of a descent.
        let hindrance = disturbance.length() - 2.0 * (-disturbance.dot(direction)).max(0.0);
        let braking = BRAKING_FRACTION * (self.max_acceleration - hindrance.max(0.0));
        let braking = braking.max(0.1 * self.max_acceleration);
        let speed = (distance * fraction / seconds)
            .min((2.0 * braking * distance).sqrt())
            .min(self.max_speed);
        let wanted = (direction * speed - velocity) / seconds;
        // Bearing the weight comes first, or a prop would sag whenever it is swung.
        let bearing = (-disturbance).clamp_length_max(self.max_acceleration);
        let along = wanted.normalize_or_zero();
        let shared = bearing.dot(along);
        let spare = self.max_acceleration * self.max_acceleration - bearing.length_squared();
        let available = (shared * shared + spare.max(0.0)).sqrt() - shared;
        bearing + along * wanted.length().min(available)
    }
}
