//! What navigators tell a game.

use bevy::prelude::*;

/// Triggered on a navigator when it gets to its goal.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavArrived {
    /// The navigator.
    pub entity: Entity,
}

/// Triggered on a navigator that has no path to its goal. It stands still, and tries again when its goal moves or the
/// ground changes.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavFailed {
    /// The navigator.
    pub entity: Entity,
    /// Why.
    pub reason: NavFailure,
}

/// Why a navigator has no path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum NavFailure {
    /// It isn't on the ground of any [`NavArea`](crate::NavArea).
    OffGraph,
    /// Its goal isn't, or is an entity that is gone.
    GoalOffGraph,
    /// Nothing joins the two.
    Sealed,
    /// There is a path, but something has held it up for too long.
    Stuck,
}

/// Triggered on a navigator at the start of a [`NavLink`](crate::NavLink), or at its end on the way back.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavLinkReached {
    /// The navigator.
    pub entity: Entity,
    /// The entity with the link.
    pub link: Entity,
    /// The place on the ground that it is to get to, in the world.
    pub end: Vec3,
}
