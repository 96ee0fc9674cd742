//! The inputs that lean, gaze and gait are computed from.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{CollisionCache, SolidBatch, SolidsFilter, SurfaceHit};

use crate::{Facing, Look, WalkerState, stance::shape::BodyShape};

/// A walker after its move, and the world around it.
#[derive(Clone, Copy)]
pub(super) struct PoseContext<'p> {
    pub facing: Facing,
    pub walk_speed: f32,
    pub run_speed: f32,
    pub state: &'p WalkerState,
    pub shape: &'p BodyShape,
    pub collider: Option<&'p Collider>,
    pub look: &'p Look,
    pub up: Vec3,
    /// The yaw in the walker's frame that defines its left and right.
    pub yaw: f32,
    /// The upright world-space rotation with that yaw.
    pub heading: Quat,
    /// The movement that the intent asked for in this tick, in world space.
    pub movement: Vec3,
    /// The ground in world space, if the walker moved by the fast path. Its normal is then that of the contact itself.
    pub open_ground: Option<SurfaceHit>,
    pub is_suspended: bool,
    /// Whether the plan forbids leaning.
    pub is_lean_disabled: bool,
    /// Whether the plan says that the walker takes no steps.
    pub is_gait_silent: bool,
    /// Selects the colliders that the walker collides with.
    pub filter: SolidsFilter,
    pub is_walker: &'p (dyn Fn(Entity) -> bool + Sync),
    pub seconds: f32,
}

/// Searches for the colliders around a walker's head and shoulders.
pub(super) struct PoseProbes<'p, 'a, 'w, 's> {
    /// Finds all colliders.
    pub solids: &'p mut SolidBatch<'a, 'w, 's>,
    /// Finds all colliders but walkers, and maybe those too.
    pub obstacles: &'p mut SolidBatch<'a, 'w, 's>,
    pub cache: &'p mut CollisionCache,
}
