//! The result of a path search.

use bevy::{ecs::entity::MapEntities, prelude::*};

use crate::graph::{Node, Traversal};

/// A path over the ground, as a list of waypoints.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct NavPath {
    /// The waypoints on the ground from start to end, at most a few metres apart.
    pub points: Vec<Vec3>,
    /// Each [`NavLink`](crate::NavLink) that the path crosses: the index in `points` at which the crossing starts, and
    /// the link's entity. The drops and jumps that a bake finds have no entity, and aren't listed.
    pub links: Vec<(usize, Entity)>,
    /// The length of the path in metres. A link counts as its cost.
    pub length: f32,
}

/// One point of a [`PathSection`], in its area's local space.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Waypoint {
    pub ground: Vec3,
    pub up: Vec3,
    /// Whether the point is near something that an agent could bump into or fall off.
    pub is_tight: bool,
    /// The distance in metres from here to the end of the whole path.
    pub remaining: f32,
}

impl Waypoint {
    /// A waypoint at `ground`, which is on or near `node`. Its remaining distance is filled in later.
    pub fn on_node(node: &Node, ground: Vec3) -> Self {
        Self { ground, up: *node.up, is_tight: !node.is_open, remaining: 0.0 }
    }
}

/// A part of a path that is walked, up to an off-mesh link or the end. Its points are in the space of its first area.
#[derive(Clone, Debug, PartialEq, Reflect, MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct PathSection {
    #[entities]
    pub area: Entity,
    /// The section's waypoints, of which there are at least two.
    pub points: Vec<Waypoint>,
    /// The entity of the link that leads to the next section, unless the bake found that link.
    #[entities]
    pub link: Option<Entity>,
    /// How the agent gets to the next section.
    #[reflect(default = "walk")]
    pub traversal: Traversal,
    /// Whether the section leads on into another area.
    #[reflect(default)]
    pub is_joined: bool,
}

fn walk() -> Traversal {
    Traversal::Walk
}

impl NavPath {
    /// Joins `sections` into one path. `convert` is given an area and one of its waypoints, and returns the point to
    /// store.
    pub(crate) fn from_sections(
        sections: &[PathSection],
        convert: impl Fn(Entity, &Waypoint) -> Vec3,
    ) -> Self {
        let mut path = Self::default();
        for section in sections {
            path.points.extend(section.points.iter().map(|point| convert(section.area, point)));
            path.links.extend(section.link.map(|link| (path.points.len() - 1, link)));
        }
        let first = sections.first().and_then(|section| section.points.first());
        Self { length: first.map_or(0.0, |first| first.remaining), ..path }
    }
}
