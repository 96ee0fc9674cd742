//! A way that has been found.

use bevy::{ecs::entity::MapEntities, prelude::*};

/// A path over the ground.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct NavPath {
    /// Points on the ground from start to end, at most a few metres apart.
    pub points: Vec<Vec3>,
    /// Each [`NavLink`](crate::NavLink) that it takes, with the number of the point at which it does.
    pub links: Vec<(usize, Entity)>,
    /// In metres. A link counts as its cost.
    pub length: f32,
}

/// One point of a [`Leg`], in its area's frame.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Waypoint {
    pub ground: Vec3,
    pub up: Vec3,
    /// Something is near that a walker could bump into or fall off.
    pub is_tight: bool,
    /// The metres from here to the end of the whole path.
    pub left: f32,
}

/// The part of a path that is walked in one area.
#[derive(Clone, Debug, PartialEq, Reflect, MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Leg {
    #[entities]
    pub area: Entity,
    /// There are at least two.
    pub points: Vec<Waypoint>,
    /// What leads on to the next leg, and whether that takes a jump.
    #[entities]
    pub link: Option<Entity>,
    pub jump: bool,
}

impl NavPath {
    /// `place` takes a waypoint of an area to where it is wanted.
    pub(crate) fn along(legs: &[Leg], place: impl Fn(Entity, &Waypoint) -> Vec3) -> Self {
        let mut path = Self::default();
        for leg in legs {
            path.points.extend(leg.points.iter().map(|point| place(leg.area, point)));
            path.links.extend(leg.link.map(|link| (path.points.len() - 1, link)));
        }
        let first = legs.first().and_then(|leg| leg.points.first());
        Self { length: first.map_or(0.0, |first| first.left), ..path }
    }
}
