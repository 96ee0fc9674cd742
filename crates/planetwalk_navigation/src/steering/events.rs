//! The events that are triggered on navigators, at the end of `NavigationSystems::Steer`.

use bevy::prelude::*;

/// Triggered on a navigator when it arrives at its goal.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavArrived {
    /// The navigator.
    pub entity: Entity,
}

/// Triggered on a navigator when it finds that it can't get to its goal, once until that changes. The navigator goes as
/// near as it can, and goes on when a way opens. To make it stand still instead, clear its goal.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavFailed {
    /// The navigator.
    pub entity: Entity,
    /// Why the navigator has no path.
    pub reason: NavFailure,
}

/// Why a navigator has no path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[type_path = "planetwalk_navigation::steer::events"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum NavFailure {
    /// The navigator isn't on the ground of any [`NavArea`](crate::NavArea).
    OffGraph,
    /// The goal isn't on the ground of any area, or is an entity that no longer exists.
    GoalOffGraph,
    /// No walkable ground or off-mesh link leads from the navigator to its goal.
    Sealed,
    /// A path exists, but something has blocked the navigator for too long. It tries again now and then.
    Stuck,
}

/// Triggered on a navigator when it is about to cross an off-mesh link: at the start of a
/// [`NavLink`](crate::NavLink), or at the end of a two-way link that it crosses backwards.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavLinkReached {
    /// The navigator.
    pub entity: Entity,
    /// The entity with the link.
    pub link: Entity,
    /// The point on the ground that the navigator must get to, in world space.
    pub end: Vec3,
}
