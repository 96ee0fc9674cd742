//! What the parts of a pose are worked out from.

use bevy::prelude::*;
use planetwalk_collision::{Solids, SolidsFilter};

use crate::{Facing, Look, WalkerState, shape::BodyShape};

/// A walker that has made its move.
#[derive(Clone, Copy)]
pub(super) struct Posed<'p, 'w, 's> {
    pub facing: Facing,
    pub walk_speed: f32,
    pub run_speed: f32,
    pub state: &'p WalkerState,
    pub shape: &'p BodyShape,
    pub look: &'p Look,
    /// The yaw in its frame that its left and right are taken from, and that as a world rotation.
    pub yaw: f32,
    pub heading: Quat,
    pub is_suspended: bool,
    /// Its plan allows no lean.
    pub holds_spine: bool,
    pub filter: SolidsFilter,
    /// The same for queries that ignore walkers.
    pub obstacles: SolidsFilter,
    pub solids: &'p Solids<'w, 's>,
    pub is_walker: &'p (dyn Fn(Entity) -> bool + Sync),
    pub seconds: f32,
}
