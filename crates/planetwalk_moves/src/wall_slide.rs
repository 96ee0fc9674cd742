//! Sliding slowly down a wall.

use bevy::prelude::*;
use planetwalk_collision::SurfaceHit;
use planetwalk_core::settings::{NON_NEGATIVE, slider};
use planetwalk_movement::{WalkMode, WalkerQuery};

use crate::{
    mode_priorities,
    planned_walker::{ActiveWalker, PlannedWalker, PlannedWalkerItem},
};

/// A walker slides down a wall that is within this many metres.
const MAX_WALL_DISTANCE: f32 = 0.05;
/// A sliding walker moves into the wall at this speed in m/s, which keeps it on a wall that curves away.
const WALL_STICK_SPEED: f32 = 0.5;

/// Lets a walker wall slide: pushing toward a wall slows its fall. `WalkerMotion::wall` is that wall.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct WallSlide {
    /// How fast the walker slides down, in m/s. Default: 2.
    #[reflect(@NON_NEGATIVE, @slider(10.0, "m/s"))]
    pub speed: f32,
    /// The deceleration of a walker that falls faster than that speed, in m/s². Default: 40.
    #[reflect(@NON_NEGATIVE, @slider(150.0, "m/s²"))]
    pub braking: f32,
}

impl Default for WallSlide {
    fn default() -> Self {
        Self { speed: 2.0, braking: 40.0 }
    }
}

impl WallSlide {
    /// The mode of a walker that slides down a wall.
    pub const MODE: WalkMode = mode_priorities::WALL_SLIDE;

    /// The wall that the walker would slide down, or `None` if it isn't falling while it pushes toward one.
    pub(crate) fn find_wall(walker: &PlannedWalkerItem, query: &WalkerQuery) -> Option<SurfaceHit> {
        let is_idle = walker.plan.movement() == Vec3::ZERO || walker.gravity_up().is_none();
        if is_idle || walker.is_grounded() || walker.plan.jump {
            return None;
        }
        let wall = walker.nearest_wall(query, MAX_WALL_DISTANCE)?;
        let velocity = walker.velocity_relative_to(&wall, query);
        let is_sliding =
            velocity.dot(walker.state.up()) <= 0.0 && velocity.dot(wall.normal) <= WALL_STICK_SPEED;
        (is_sliding && walker.pushes_toward(wall.normal)).then_some(wall)
    }
}

/// Limits the fall speed of walkers that push toward a wall, and holds them against it.
pub(crate) fn slide_down_walls(
    mut walkers: Query<(PlannedWalker, &WallSlide), ActiveWalker>,
    query: WalkerQuery,
) {
    for (mut walker, settings) in &mut walkers {
        let wall = WallSlide::find_wall(&walker, &query);
        let Some(wall) = wall.filter(|_| walker.plan.claim(WallSlide::MODE)) else {
            continue;
        };
        let (up, velocity) = (walker.state.up(), walker.velocity_relative_to(&wall, &query));
        let (fall_speed, separation_speed) = (-velocity.dot(up), velocity.dot(wall.normal));
        let plan = &mut *walker.plan;
        // Apply gravity here instead of through the plan, so that it can't take the fall past the slide speed.
        let gravity_gain = plan.local_gravity().length() * plan.seconds;
        let new_fall_speed = (fall_speed + gravity_gain)
            .min(settings.speed)
            .max(fall_speed - settings.braking * plan.seconds);
        plan.velocity += up * (fall_speed - new_fall_speed)
            - wall.normal * (separation_speed + WALL_STICK_SPEED).max(0.0);
        (plan.gravity, plan.leaning) = (false, false);
        plan.ride(wall.body);
    }
}
