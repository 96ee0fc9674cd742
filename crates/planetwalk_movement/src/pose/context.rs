//! The inputs that lean, gaze and gait are computed from.

use bevy::prelude::*;
use planetwalk_collision::{Solids, SolidsFilter, SurfaceHit};

use crate::{Facing, Look, WalkerState, stance::shape::BodyShape};

/// A walker after its move, and the world around it.
#[derive(Clone, Copy)]
pub(super) struct PoseContext<'p, 'w, 's> {
    pub facing: Facing,
    pub walk_speed: f32,
    pub run_speed: f32,
    pub state: &'p WalkerState,
    pub shape: &'p BodyShape,
    pub look: &'p Look,
    /// The yaw in the walker's frame that defines its left and right.
    pub yaw: f32,
    /// The upright world-space rotation with that yaw.
    pub heading: Quat,
    /// The ground in world space, if the walker moved on open ground. Its normal is then that of the contact itself.
    pub open_ground: Option<SurfaceHit>,
    pub is_suspended: bool,
    /// Whether the plan forbids leaning.
    pub is_lean_disabled: bool,
    /// Selects the colliders that the walker collides with.
    pub filter: SolidsFilter,
    /// Like `filter`, but without the layers that only walkers are on.
    pub obstacles: SolidsFilter,
    pub solids: &'p Solids<'w, 's>,
    pub is_walker: &'p (dyn Fn(Entity) -> bool + Sync),
    pub seconds: f32,
}
