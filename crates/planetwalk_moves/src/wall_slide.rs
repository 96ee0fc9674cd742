//! Sliding slowly down a wall.

use bevy::prelude::*;
use planetwalk_collision::SurfaceHit;
use planetwalk_core::settings::{NON_NEGATIVE, slider};
use planetwalk_movement::{WalkMode, WalkerQuery};

use crate::{
    modes,
    walkers::{Active, Planned, PlannedItem},
};

/// It slides down a wall that is within this many metres.
const GRASP: f32 = 0.05;
/// It presses on the wall at this speed, in m/s, and so keeps to one that curves away.
const PRESSING: f32 = 0.5;

/// Slows the fall of a walker that pushes toward a wall. `WalkerMotion::wall` is that wall.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct WallSlide {
    /// How fast it slides down, in m/s. Default: 2.
    #[reflect(@NON_NEGATIVE, @slider(10.0, "m/s"))]
    pub speed: f32,
    /// How hard the wall slows a faster fall, in m/s². Default: 40.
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
    pub const MODE: WalkMode = modes::WALL_SLIDE;

    /// The wall that a walker would slide down.
    pub(crate) fn wall_for(walker: &PlannedItem, query: &WalkerQuery) -> Option<SurfaceHit> {
        let is_idle = walker.plan.movement() == Vec3::ZERO || walker.gravity_up().is_none();
        if is_idle || walker.is_grounded() || walker.plan.jump {
            return None;
        }
        let wall = walker.wall_beside(query, GRASP)?;
        let velocity = walker.velocity_along(&wall, query);
        let is_sliding =
            velocity.dot(walker.state.up()) <= 0.0 && velocity.dot(wall.normal) <= PRESSING;
        (is_sliding && walker.pushes_toward(wall.normal)).then_some(wall)
    }
}

pub(crate) fn slide_down_walls(
    mut walkers: Query<(Planned, &WallSlide), Active>,
    query: WalkerQuery,
) {
    for (mut walker, settings) in &mut walkers {
        let wall = WallSlide::wall_for(&walker, &query);
        let Some(wall) = wall.filter(|_| walker.plan.claim(WallSlide::MODE)) else {
            continue;
        };
        let (up, velocity) = (walker.state.up(), walker.velocity_along(&wall, &query));
        let (falling, leaving) = (-velocity.dot(up), velocity.dot(wall.normal));
        let plan = &mut *walker.plan;
        let pull = plan.local_gravity().length() * plan.seconds;
        let slowed =
            (falling + pull).min(settings.speed).max(falling - settings.braking * plan.seconds);
        plan.velocity += up * (falling - slowed) - wall.normal * (leaving + PRESSING).max(0.0);
        (plan.gravity, plan.leaning) = (false, false);
        plan.ride(wall.body);
    }
}
