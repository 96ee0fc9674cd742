//! Off-mesh links: connections that an agent crosses by other means than walking.

use avian3d::prelude::*;
use bevy::prelude::*;

use super::cost::all_layers;

/// An off-mesh link, such as a ladder, a gap to jump or a launch pad. It joins the ground at this entity to the ground
/// at another, which may be in a different [`NavArea`](crate::NavArea).
///
/// A navigator walks to the start, gets a [`NavLinkReached`](crate::NavLinkReached) event, and heads for the end. That
/// is enough for a drop, a jump or a ladder. For anything else, observe the event and move the walker as needed. The
/// navigator finds a new path from wherever it lands, and looks for another way if it doesn't get across.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_navigation::*};
/// fn join(mut commands: Commands, pad: Entity, landing_site: Entity) {
///     commands.entity(pad).insert(NavLink { cost: Some(20.0), ..NavLink::to(landing_site) });
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_navigation::link"]
#[reflect(Component)]
#[require(Transform)]
#[doc(alias("off-mesh link", "OffMeshLink", "off-mesh connection"))]
pub struct NavLink {
    /// The entity at the link's other end.
    #[entities]
    pub end: Entity,
    /// The pathfinding cost of crossing, in metres. Infinity closes the link. Default: `None`, for the distance between the ends.
    pub cost: Option<f32>,
    /// Whether the link can also be crossed from its end to its start. Default: false.
    pub is_two_way: bool,
    /// Whether a navigator jumps when it starts to cross. Default: false.
    pub jump: bool,
    /// The link is for the navigators that share one of these [layers](crate::NavigatorSettings::layers). Default: all.
    #[reflect(default = "all_layers")]
    pub layers: LayerMask,
}

impl NavLink {
    /// A one-way link to the position of `end`.
    pub fn to(end: Entity) -> Self {
        Self { end, cost: None, is_two_way: false, jump: false, layers: LayerMask::ALL }
    }
}
