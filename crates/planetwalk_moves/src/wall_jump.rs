//! Jumping off a wall.

use bevy::prelude::*;
use planetwalk_collision::SurfaceHit;
use planetwalk_core::{
    TickEvents,
    settings::{NON_NEGATIVE, slider},
};
use planetwalk_movement::{WalkMode, WalkerQuery};

use crate::{
    events::MoveEventSystems,
    mode_priorities,
    planned_walker::{ActiveWalker, PlannedWalker},
};

/// Lets an airborne walker wall jump. The jump is as high as one from the ground.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct WallJump {
    /// How fast the jump takes the walker away from the wall, in m/s. Default: 5.5.
    #[reflect(@NON_NEGATIVE, @slider(15.0, "m/s"))]
    pub speed: f32,
    /// How far from the wall the walker may be, in metres. Default: 0.25.
    #[reflect(@NON_NEGATIVE, @slider(1.0, "m"))]
    pub reach: f32,
}

impl Default for WallJump {
    fn default() -> Self {
        Self { speed: 5.5, reach: 0.25 }
    }
}

impl WallJump {
    /// The mode of a walker in the one tick in which it jumps off a wall.
    pub const MODE: WalkMode = mode_priorities::WALL_JUMP;
}

/// Triggered on a walker that jumps off a wall, after its `Jumped` event.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WallJumped {
    /// The walker.
    pub entity: Entity,
    /// The point on the wall that the walker pushed off from.
    pub wall: SurfaceHit,
}

/// Starts a wall jump if jump is pressed, the walker can't jump from the ground, and a wall is near.
pub(crate) fn jump_off_walls(
    mut walkers: Query<(PlannedWalker, &WallJump), ActiveWalker>,
    query: WalkerQuery,
    events: Res<TickEvents>,
) {
    for (mut walker, settings) in &mut walkers {
        if !walker.plan.jump_pressed || walker.plan.jump {
            continue;
        }
        let (Some(wall), Some(body)) =
            (walker.nearest_wall(&query, settings.reach), walker.body(&query))
        else {
            continue;
        };
        // If the walker is about to land, don't wall jump. The jump press stays buffered for a jump from the ground.
        let is_landing = query.footing(&body, body.step_height()).is_some();
        if is_landing || !walker.plan.claim(WallJump::MODE) {
            continue;
        }
        let (up, velocity) = (body.up(), walker.velocity_relative_to(&wall, &query));
        let away = wall.normal.reject_from_normalized(up).normalize_or_zero();
        let kick = away * (settings.speed - velocity.dot(away)).max(0.0);
        let plan = &mut *walker.plan;
        (plan.jump, plan.velocity) = (true, plan.coasting() + kick);
        plan.ride(wall.body);
        events.push(MoveEventSystems, WallJumped { entity: walker.entity, wall });
    }
}
