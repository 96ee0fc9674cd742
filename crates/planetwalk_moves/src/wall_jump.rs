//! Jumping off a wall.

use bevy::prelude::*;
use planetwalk_collision::SurfaceHit;
use planetwalk_core::{
    TickEvents,
    relocation::{Relocate, Relocation},
    settings::{NON_NEGATIVE, slider},
};
use planetwalk_movement::{SavedMove, WalkMode, WalkerQuery};

use crate::{
    events::MoveEventSystems,
    mode_priorities,
    planned_walker::{ActiveWalker, MAX_GRAB_SPEED, PlannedWalker, PlannedWalkerItem},
};

/// Two walls count as the same if the dot product of their normals is above this. Those of a right-angled corner differ.
const SAME_WALL_COSINE: f32 = 0.1;

/// Lets an airborne walker wall jump. The jump is as high as one from the ground.
///
/// One wall can't be climbed this way: the walker jumps off the same wall again only once it has fallen to where it last
/// did.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(WallJumpState)]
pub struct WallJump {
    /// How fast the jump takes the walker away from the wall, in m/s. Default: 5.5.
    #[reflect(@NON_NEGATIVE, @slider(15.0, "m/s"))]
    pub speed: f32,
    /// How far from the wall the walker may be, in metres. Default: 0.25.
    #[reflect(@NON_NEGATIVE, @slider(1.0, "m"))]
    pub reach: f32,
    /// The highest speed at which the walker can push off a wall, in m/s. A faster fall goes on. Default: 10.
    #[reflect(@NON_NEGATIVE, @slider(40.0, "m/s"))]
    pub max_grab_speed: f32,
}

impl Default for WallJump {
    fn default() -> Self {
        Self { speed: 5.5, reach: 0.25, max_grab_speed: MAX_GRAB_SPEED }
    }
}

impl WallJump {
    /// The mode of a walker in the one tick in which it jumps off a wall.
    pub const MODE: WalkMode = mode_priorities::WALL_JUMP;
}

/// Remembers a walker's latest [`WallJump`], until the walker lands or takes hold of something.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct WallJumpState {
    /// The wall's normal in world space, or zero if there has been no jump.
    normal: Vec3,
    /// How far the walker is above where it jumped, in metres.
    height_gained: f32,
    /// The walker's upward speed in the previous tick, in m/s.
    vertical_speed: f32,
}

impl WallJumpState {
    /// The state after the walker's previous tick.
    fn updated(self, walker: &PlannedWalkerItem) -> Self {
        let plan = &walker.plan;
        let has_held =
            [mode_priorities::CLIMB, mode_priorities::SWIM, mode_priorities::FOLLOW_CURVE]
                .into_iter()
                .any(|mode| walker.was_in(mode));
        let is_over = has_held || walker.is_grounded() || plan.was_teleported();
        let Some(up) = walker.gravity_up().filter(|_| !is_over && self.normal != Vec3::ZERO) else {
            return default();
        };
        // Of the two estimates of the speed that the tick began with, the higher never lets a jump start too high.
        let vertical_speed = (plan.coasting() - plan.impulse()).dot(up);
        let before_gravity = vertical_speed + plan.local_gravity().length() * plan.seconds;
        let rise = vertical_speed.midpoint(before_gravity.max(self.vertical_speed)) * plan.seconds;
        Self { height_gained: self.height_gained + rise, vertical_speed, ..self }
    }
}

impl SavedMove for WallJumpState {
    const NAME: &str = "wall jump";

    fn unsaved() -> Option<Self> {
        Some(default())
    }
}

impl Relocate for WallJumpState {
    fn relocate(&mut self, by: &Relocation) {
        self.normal = by.direction(self.normal);
    }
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
    mut walkers: Query<(PlannedWalker, &WallJump, &mut WallJumpState), ActiveWalker>,
    query: WalkerQuery,
    events: Res<TickEvents>,
) {
    for (mut walker, settings, mut state) in &mut walkers {
        state.set_if_neq(state.updated(&walker));
        if !walker.plan.jump_pressed || walker.plan.jump {
            continue;
        }
        let (Some(wall), Some(body)) =
            (walker.nearest_wall(&query, settings.reach), walker.body(&query))
        else {
            continue;
        };
        let would_climb =
            wall.normal.dot(state.normal) > SAME_WALL_COSINE && state.height_gained > 0.0;
        if would_climb || !walker.can_grab(&wall, &query, settings.max_grab_speed) {
            continue;
        }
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
        *state = WallJumpState { normal: wall.normal, ..default() };
        events.push(MoveEventSystems, WallJumped { entity: walker.entity, wall });
    }
}
