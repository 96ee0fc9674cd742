//! Rolling resistance, which slows a rolling ball and holds a stopped one on a gentle slope.

use bevy::prelude::*;

use crate::{
    ball::{motion::BallMotion, properties::BallProperties},
    contact::point::BallContact,
};

/// Above this speed, in m/s, a rolling ball skips over soft ground, and each skip brakes it.
const MIN_SKIP_SPEED: f32 = 3.0;
/// Scales the extra rolling resistance of a fast ball that skips over soft ground. The value is chosen so that a golf
/// drive rolls as far as golfers expect.
const SKIP_RESISTANCE_FACTOR: f32 = 25.0;
/// A stopped ball stays at rest on a slope up to this gradient even if it has no rolling resistance, because rounding
/// error tilts level ground a little.
const LEVEL_SLOPE_TOLERANCE: f32 = 1e-4;

impl BallContact {
    /// Whether rolling resistance keeps a stopped ball at rest on this surface under `acceleration`.
    pub fn holds_at_rest(&self, ball: &BallProperties, acceleration: Vec3) -> bool {
        let into_surface = -acceleration.dot(self.normal);
        let downhill = acceleration.reject_from_normalized(self.normal);
        let resistance = (self.material.rolling_resistance + LEVEL_SLOPE_TOLERANCE) * into_surface;
        (downhill * ball.free_axes.linear).length() <= resistance * ball.rolling_inertia_factor()
    }

    /// Slows a rolling ball's velocity and spin relative to the surface.
    ///
    /// `normal_speed_change` is the surface's normal impulse divided by the ball's mass, in m/s. `expected_gain` is
    /// the velocity that the ball is about to gain. That gain is resisted too, so that the ball can rest on a slope.
    pub fn apply_rolling_resistance(
        &self,
        ball: &BallProperties,
        motion: &mut BallMotion,
        normal_speed_change: f32,
        expected_gain: Vec3,
    ) {
        let rolling_velocity = (motion.velocity + expected_gain - self.surface_velocity())
            .reject_from_normalized(self.normal);
        let skip_resistance = SKIP_RESISTANCE_FACTOR
            * self.material.ploughing
            * (rolling_velocity.length() - MIN_SKIP_SPEED).max(0.0);
        let max_braking = self.material.rolling_resistance
            * (1.0 + skip_resistance)
            * normal_speed_change.max(0.0);
        let relative_spin =
            motion.spin - self.angular_velocity + self.normal.cross(expected_gain) / ball.radius;
        motion.velocity -= (rolling_velocity * ball.free_axes.linear).clamp_length_max(max_braking);
        motion.spin -=
            (relative_spin * ball.free_axes.angular).clamp_length_max(max_braking / ball.radius);
    }
}
