//! Ways that are not walked.

use bevy::prelude::*;

/// Joins the ground at this entity to the ground at another, in the same [`NavArea`](crate::NavArea) or not: a
/// ladder, a gap to jump, a launch pad.
///
/// A navigator walks to the start, gets a [`NavLinkReached`](crate::NavLinkReached), and heads for the end. So it
/// takes a ladder by itself, and for anything else the game does what it takes. It goes on from wherever it lands.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_navigation::*};
/// fn join(mut commands: Commands, pad: Entity, landing_site: Entity) {
///     commands.entity(pad).insert(NavLink { cost: Some(20.0), ..NavLink::to(landing_site) });
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component)]
#[require(Transform)]
pub struct NavLink {
    /// The entity at its other end.
    #[entities]
    pub end: Entity,
    /// It counts as this many metres. Default: `None`, for the distance between its ends.
    pub cost: Option<f32>,
    /// Whether it also leads back. Default: false.
    pub is_two_way: bool,
    /// Whether a navigator jumps at its start. Default: false.
    pub jump: bool,
}

impl NavLink {
    /// One way, to where `end` is.
    pub fn to(end: Entity) -> Self {
        Self { end, cost: None, is_two_way: false, jump: false }
    }
}
