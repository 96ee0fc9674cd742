//! An immutable snapshot of all graphs and the links among them.

use std::sync::{Arc, OnceLock};

use avian3d::prelude::*;
use bevy::prelude::*;

use super::{
    link_table::{Exits, LinkTable},
    links::{Link, LinkKind, Requirement},
    location::{Island, Location, NodeKey},
};
use crate::graph::{Graph, Node};

/// A point counts as on a graph if it is within this many agent heights of it.
const MAX_LOCATE_DISTANCE: f32 = 1.1;
/// A point may be near several islands (disconnected parts of a graph). A position on another island is accepted for
/// it if that is at most this many agent heights further away than the nearest position.
const ALTERNATIVE_ISLAND_TOLERANCE: f32 = 0.55;
/// A point within this many agent heights of an island is on it, and the tolerance is only this much.
const ON_ISLAND_DISTANCE: f32 = 0.2;

/// The graphs and links that searches run on. A set never changes, so a search can continue on it after a newer set has
/// replaced it.
#[derive(Clone, Default)]
pub(crate) struct GraphSet {
    pub graphs: Vec<AreaGraph>,
    /// The game's [`NavLink`](crate::NavLink)s, sorted by entity.
    pub authored: Arc<LinkTable>,
    /// The steps from the ground of one area to that of another.
    pub joins: Arc<LinkTable>,
    /// Increases by one whenever the graphs change, and wraps around.
    pub revision: u32,
    /// The indices of the graphs that were rebaked since the previous revision, or `None` if the areas changed.
    pub rebaked: Option<Vec<usize>>,
}

/// An area's entity and its graph.
#[derive(Clone)]
pub(crate) struct AreaGraph {
    pub area: Entity,
    pub graph: Arc<Graph>,
    /// An index of the graph's baked links, built when it is first needed.
    pub(super) exits: Arc<OnceLock<Exits<u32>>>,
}

impl AreaGraph {
    pub fn new(area: Entity, graph: Arc<Graph>) -> Self {
        Self { area, graph, exits: default() }
    }
}

impl GraphSet {
    pub fn graph(&self, index: usize) -> &Graph {
        &self.graphs[index].graph
    }

    pub fn node(&self, key: NodeKey) -> &Node {
        &self.graph(key.graph).chunks[key.node]
    }

    pub fn island(&self, key: NodeKey) -> Island {
        Island { graph: key.graph, number: self.graph(key.graph).island(key.node) }
    }

    pub(super) fn requirement(&self, link: &Link) -> Requirement {
        match link.kind {
            // The game may carry an agent across that lacks the move.
            LinkKind::Authored { layers, .. } => Requirement::Layers(layers),
            _ => Requirement::Move {
                traversal: link.traversal,
                ends: [link.from, link.to].map(|end| self.node(end.key()).medium),
            },
        }
    }

    pub(super) fn index(&self, links: Vec<Link>) -> Arc<LinkTable> {
        Arc::new(LinkTable::new(links, |key| self.island(key), |link| self.requirement(link)))
    }

    /// The links of every kind that start at a node.
    pub fn links_from(&self, key: NodeKey) -> impl Iterator<Item = Link> {
        let chunks = &self.graph(key.graph).chunks;
        let baked = chunks.links(key.node).map(move |it| Link::baked(key.graph, it));
        baked.chain(self.authored.starting_at(key)).chain(self.joins.starting_at(key))
    }

    /// A hash of which islands the game's links and the joins connect. It stays the same while a link moves about on
    /// its islands.
    pub fn connections(&self) -> u32 {
        self.authored.connections ^ self.joins.connections.rotate_left(16)
    }

    /// Whether the ground may have changed since `revision`, at any of the points that `points_in` gives for an area.
    /// Only the latest rebake is known in detail, so any other difference in revision counts as a change everywhere.
    pub fn has_changed_at<P: Iterator<Item = Vec3>>(
        &self,
        revision: u32,
        points_in: impl Fn(Entity) -> P,
    ) -> bool {
        let Some(rebaked) =
            self.rebaked.as_ref().filter(|_| revision.wrapping_add(1) == self.revision)
        else {
            return revision != self.revision;
        };
        rebaked.iter().map(|index| &self.graphs[*index]).any(|AreaGraph { area, graph, .. }| {
            points_in(*area).any(|point| graph.has_changed_in(ColliderAabb::new(point, Vec3::ZERO)))
        })
    }

    /// The acceptable positions on one graph for a point in that graph's local space, nearest first.
    pub fn locate<F: Fn(&Node) -> bool>(
        &self,
        graph: usize,
        point: Vec3,
        allows: F,
    ) -> impl Iterator<Item = Location> + use<F> {
        let height = self.graph(graph).scene.body.height();
        let found = self.graph(graph).locate(point, MAX_LOCATE_DISTANCE * height, allows);
        // A point that is on one island, such as a stepping stone, isn't also on the next.
        let tolerance = |distance: f32| match distance <= ON_ISLAND_DISTANCE * height {
            true => ON_ISLAND_DISTANCE,
            false => ALTERNATIVE_ISLAND_TOLERANCE,
        };
        let max_distance = found
            .first()
            .map_or(0.0, |nearest| nearest.distance + tolerance(nearest.distance) * height);
        found
            .into_iter()
            .filter(move |at| at.distance <= max_distance)
            .map(move |at| Location { graph, at })
    }
}
