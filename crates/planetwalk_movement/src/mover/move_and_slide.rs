//! The mover's entry point: applies gravity, and divides a tick's move into substeps.

use bevy::prelude::*;

use super::{
    body::slope_rise, nearby_geometry::expected_distance, state::Mover, tolerances::MAX_SUBSTEPS,
};

/// The achieved speed may exceed the capsule's own by this factor, so that rounding alone never clamps it.
const ACHIEVED_SPEED_TOLERANCE: f32 = 1.001;

impl Mover<'_, '_> {
    /// Moves the capsule through the whole tick. While it is airborne, it accelerates by `gravity`.
    ///
    /// Returns the velocity achieved. On the ground, that includes the vertical speed of following the slope, and
    /// leaves out whatever a wall prevented.
    pub fn move_and_slide(&mut self, gravity: Vec3) -> Vec3 {
        let (up, seconds) = (self.body.up, self.nearby.tick_seconds);
        self.nearby.expected_distance = expected_distance(self.velocity, seconds);
        self.separate_from_walkers();
        let half_gravity = half_of_tick(self.freedom.project(gravity), seconds);
        self.velocity = self.freedom.project(self.velocity);
        if self.ground.is_none() {
            self.velocity += half_gravity;
        }
        self.pending_gravity = half_gravity;
        let (start, start_velocity) = (self.offset, self.velocity);

        let distance =
            self.nearby.max_relative_distance(&self.body, start, self.velocity * seconds);
        let substeps = (distance / self.body.max_substep_length()).ceil().max(1.0);
        self.substep_length = distance / substeps;
        for substep in 1..=substeps.min(MAX_SUBSTEPS) as u16 {
            self.nearby.tick_fraction = f32::from(substep) / substeps;
            self.substep(seconds / substeps);
            // Escaping is only for overlaps that the tick began with.
            self.can_escape = false;
        }
        self.measure_crush();

        // The achieved speed is capped at the capsule's own, so that being squeezed out of a gap doesn't count as
        // speed.
        let max_speed = start_velocity.length_squared().max(self.velocity.length_squared()).sqrt();
        let average_velocity = (self.offset - start) / seconds;
        if let Some(ground) = self.ground {
            // Unless the capsule hit a wall, `average_velocity` and `self.velocity` differ only by rounding, and
            // `self.velocity` is the more exact.
            let achieved = if self.wall.is_some() { average_velocity } else { self.velocity };
            return velocity_on_ground(
                achieved,
                max_speed,
                ground.normal,
                self.ground_velocity,
                up,
            );
        }
        self.velocity += half_gravity;
        self.project_onto_slide_planes();
        self.velocity
    }
}

/// The velocity that `gravity` adds in half of a tick. Adding that before a move and again after it (velocity Verlet)
/// gives an exact parabola at any tick rate.
#[inline]
pub(crate) fn half_of_tick(gravity: Vec3, seconds: f32) -> Vec3 {
    gravity * (0.5 * seconds)
}

/// The velocity of a capsule that moves horizontally as `velocity` does, but no faster than `max_speed`, and follows
/// ground that has this `normal` and moves at `ground_velocity`.
#[inline]
pub(super) fn velocity_on_ground(
    velocity: Vec3,
    max_speed: f32,
    normal: Vec3,
    ground_velocity: Vec3,
    up: Vec3,
) -> Vec3 {
    let horizontal =
        velocity.reject_from_normalized(up).clamp_length_max(ACHIEVED_SPEED_TOLERANCE * max_speed);
    let over_ground = (horizontal - ground_velocity).reject_from_normalized(up);
    horizontal + up * (slope_rise(over_ground, normal, up) + ground_velocity.dot(up))
}
