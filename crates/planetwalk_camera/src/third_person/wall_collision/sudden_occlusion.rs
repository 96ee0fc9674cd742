//! Flies the camera in when a wall has cut the spring arm with no warning, so that the picture doesn't jump.
//!
//! The previous frame's arm was clear of walls. So the camera takes a detour along that arm, at a speed that the eye
//! can follow, until it has a clear path to its new position. If the old arm is blocked too, the camera cuts: it
//! teleports to the new position.

use bevy::prelude::*;
use planetwalk_core::math::angle_between;

use super::{spring_arm::SpringArm, wall_query::Walls};

/// The speed in m/s at which the camera flies around a wall that has suddenly blocked the spring arm. Such a detour
/// starts when a wall shortens the arm faster than this.
pub(crate) const DETOUR_SPEED: f32 = 26.0;
/// Once a detour has lasted this many seconds, the camera gives up and teleports to its goal.
const MAX_DETOUR_TIME: f32 = 0.6;
/// The camera abandons a detour and teleports to its goal once the player has turned the spring arm this many radians
/// away from the camera, unless the camera is within [`MIN_CUT_DISTANCE`] of the pivot.
const MAX_ANGLE_FROM_ARM: f32 = 1.0;
/// Within this many metres of the pivot, the detour continues however far the player has turned the arm.
const MIN_CUT_DISTANCE: f32 = 1.5;
/// The factor on the camera's radius during a detour. The detour starts right at the wall's edge, which a sphere of
/// full size would already touch.
const DETOUR_RADIUS_SCALE: f32 = 0.8;

/// The camera's flight around a wall that has suddenly come between it and its target.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Detour {
    /// The pivot of the last arm that was clear. The camera heads here while a wall blocks its direct path.
    pub clear_pivot: Vec3,
    /// The seconds since the detour began.
    age: f32,
}

impl Detour {
    pub fn new(clear_pivot: Vec3) -> Self {
        Self { clear_pivot, age: 0.0 }
    }

    /// The camera's next position on its path from `position` to `goal`. Returns `None` once the detour is over, either
    /// because the camera has arrived or because it has to cut.
    pub fn advance(
        &mut self,
        arm: &SpringArm,
        position: Vec3,
        goal: Vec3,
        walls: &Walls,
        delta_secs: f32,
    ) -> Option<Vec3> {
        self.age += delta_secs;
        let step = DETOUR_SPEED * delta_secs;
        let walls = walls.with_radius_scale(DETOUR_RADIUS_SCALE);
        let from_pivot = position - arm.pivot;
        let has_turned_away = angle_between(from_pivot, arm.offset) > MAX_ANGLE_FROM_ARM
            && from_pivot.length() > MIN_CUT_DISTANCE;
        if position.distance(goal) <= step
            || self.age > MAX_DETOUR_TIME
            || has_turned_away
            || !walls.is_clear(position)
        {
            return None;
        }
        let is_reachable = |point: &Vec3| walls.free_fraction(position, *point - position) == 1.0;
        let waypoint = [goal, self.clear_pivot].into_iter().find(is_reachable);
        waypoint.map(|waypoint| position.move_towards(waypoint, step))
    }
}
