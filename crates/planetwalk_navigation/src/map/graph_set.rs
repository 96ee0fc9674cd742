//! All graphs, and the links among them.

use avian3d::prelude::*;
use bevy::{platform::collections::HashMap, prelude::*};
use pathfinding::prelude::bfs_reach;
use smallvec::SmallVec;

use crate::{
    NavGraph,
    graph::{Graph, NodeId, Spot},
};

/// A point is on a graph within this many of its walker's heights.
const REACH: f32 = 1.1;
/// Another island will do for a goal if it is at most this many heights further from it than the nearest.
const AS_NEAR: f32 = 0.55;

/// What searches run on. It never changes, so one can go on while a newer one is made.
#[derive(Default)]
pub(crate) struct Atlas {
    pub graphs: Vec<(Entity, NavGraph)>,
    pub links: Vec<Link>,
    /// The links that start at each node.
    pub exits: HashMap<(usize, NodeId), SmallVec<[usize; 1]>>,
    pub revision: u32,
    /// The graphs that were baked again since the revision before, if nothing else has changed.
    pub rebaked: Option<Vec<usize>>,
}

/// A spot in one of the atlas's graphs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Place {
    pub graph: usize,
    pub spot: Spot,
}

pub(crate) struct Link {
    pub entity: Entity,
    pub from: Place,
    pub to: Place,
    pub cost: f32,
    pub jump: bool,
}

/// A point that goes with an area.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, bevy::ecs::entity::MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Anchored {
    #[entities]
    pub area: Entity,
    pub point: Vec3,
}

impl Atlas {
    pub fn graph(&self, place: Place) -> &Graph {
        &self.graphs[place.graph].1.0
    }

    /// Whether the ground may have changed at any of these points since a `revision`.
    pub fn has_changed_at(
        &self,
        revision: u32,
        mut points: impl Iterator<Item = Anchored>,
    ) -> bool {
        let Some(rebaked) =
            self.rebaked.as_ref().filter(|_| revision.wrapping_add(1) == self.revision)
        else {
            return revision != self.revision;
        };
        points.any(|Anchored { area, point }| {
            let mut graphs = rebaked.iter().map(|index| &self.graphs[*index]);
            graphs.any(|(own, graph)| {
                *own == area && graph.0.has_changed_in(ColliderAabb::new(point, Vec3::ZERO))
            })
        })
    }

    /// The first start and goal between which there is a path.
    pub fn first_joined(&self, starts: &[Place], goals: &[Place]) -> Option<(Place, Place)> {
        // A walker is only where it stands, though that may be in several areas.
        let nearest = starts
            .iter()
            .filter(|start| starts.iter().find(|it| it.graph == start.graph) == Some(start));
        let mut pairs = nearest.flat_map(|from| goals.iter().map(move |to| (*from, *to)));
        pairs.find(|(from, to)| self.joins(*from, *to))
    }

    fn joins(&self, from: Place, to: Place) -> bool {
        let island = |place: Place| (place.graph, self.graph(place).island(place.spot.node));
        let onward = |from: &(usize, u32)| {
            Vec::from_iter(
                self.links.iter().filter(|it| island(it.from) == *from).map(|it| island(it.to)),
            )
        };
        island(from) == island(to)
            || bfs_reach(island(from), onward).any(|reached| reached == island(to))
    }

    /// The places in one graph that would do for a point in its frame, the best first.
    pub fn locate(&self, graph: usize, point: Vec3) -> impl Iterator<Item = Place> {
        let height = self.graphs[graph].1.0.site.body.height();
        let spots = self.graphs[graph].1.0.locate(point, REACH * height);
        let furthest = spots.first().map_or(0.0, |nearest| nearest.gap + AS_NEAR * height);
        spots
            .into_iter()
            .filter(move |spot| spot.gap <= furthest)
            .map(move |spot| Place { graph, spot })
    }
}
