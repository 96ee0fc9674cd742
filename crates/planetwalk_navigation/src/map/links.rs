//! The links of a [`GraphSet`], and the projection of a game's [`NavLink`]s onto the graphs.

use std::hash::{BuildHasher, Hash, Hasher};

use avian3d::prelude::*;
use bevy::{
    ecs::system::SystemParam,
    platform::{collections::HashMap, hash::FixedHasher},
    prelude::*,
};
use planetwalk_core::Lineage;
use planetwalk_movement::WalkerQuery;
use planetwalk_moves::Climbable;
use smallvec::SmallVec;

use super::{
    abilities::Requirement,
    graph_set::{GraphSet, Location, NodeKey},
    nav_map::{AreaPoint, NavMap},
    reachability::{Exits, Island},
};
use crate::{
    NavLink,
    graph::{BakedLink, Chunks, Medium, Node, Traversal},
};

/// A link is projected onto the graphs again once one of its ends has moved this many metres within its area.
const LINK_MOVE_TOLERANCE: f32 = 0.01;
/// The upper limit of a link's finite cost, in metres.
const MAX_LINK_COST: f32 = 1e6;
/// A link leads along a ladder if its middle is within this many agent radii of one.
const LADDER_REACH: f32 = 3.0;

/// Where a link comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LinkKind {
    /// A game's [`NavLink`].
    Authored { entity: Entity, layers: LayerMask },
    /// A drop, a jump or the like that the bake has found.
    Baked,
    /// Plain ground, on which one area ends and another begins.
    Join,
}

/// A one-way connection between two positions that no edge joins.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    pub kind: LinkKind,
    pub from: Location,
    pub to: Location,
    pub traversal: Traversal,
    /// The cost in metres.
    pub cost: f32,
}

impl Link {
    pub(super) fn baked(graph: usize, chunks: &Chunks, link: &BakedLink) -> Self {
        let [from, to] = [link.from, link.to]
            .map(|node| Location::new(NodeKey { graph, node }, chunks[node].ground));
        Self { kind: LinkKind::Baked, from, to, traversal: link.traversal, cost: link.cost }
    }

    pub fn entity(&self) -> Option<Entity> {
        match self.kind {
            LinkKind::Authored { entity, .. } => Some(entity),
            _ => None,
        }
    }

    pub(super) fn requirement(&self, graph_set: &GraphSet) -> Requirement {
        match self.kind {
            // The game may carry an agent across that lacks the move.
            LinkKind::Authored { layers, .. } => Requirement::Layers(layers),
            _ => Requirement::Move {
                traversal: self.traversal,
                ends: [self.from, self.to].map(|end| graph_set.node(end.key()).medium),
            },
        }
    }
}

/// Links, indexed by the node and by the island at which they start.
#[derive(Default)]
pub(crate) struct LinkTable {
    pub links: Vec<Link>,
    /// The pairs of graphs that the links connect.
    pub graph_pairs: Vec<[usize; 2]>,
    by_start: HashMap<NodeKey, SmallVec<[u32; 2]>>,
    pub(super) exits: Exits<Island>,
    /// See [`GraphSet::connections`].
    pub(super) connections: u32,
}

impl LinkTable {
    pub(super) fn new(links: Vec<Link>, graph_set: &GraphSet) -> Self {
        let (mut table, mut hasher) = (Self::default(), FixedHasher.build_hasher());
        for (link, index) in links.iter().zip(0..) {
            let [from, to] = [link.from, link.to].map(|end| graph_set.island(end.key()));
            table.by_start.entry(link.from.key()).or_default().push(index);
            table.exits.add(from, to, link.requirement(graph_set));
            if !table.graph_pairs.contains(&[from.graph, to.graph]) {
                table.graph_pairs.push([from.graph, to.graph]);
            }
            (from, to).hash(&mut hasher);
            if let LinkKind::Authored { layers, .. } = link.kind {
                layers.0.hash(&mut hasher);
            }
        }
        let connections = if links.is_empty() { 0 } else { hasher.finish() as u32 };
        Self { links, connections, ..table }
    }

    pub(super) fn starting_at(&self, key: NodeKey) -> impl Iterator<Item = Link> {
        self.by_start.get(&key).into_iter().flatten().map(|index| self.links[*index as usize])
    }

    /// The directions and agent sizes of the [`NavLink`] on `entity`, in a table that is sorted by entity.
    pub fn of_entity(&self, entity: Entity) -> impl Iterator<Item = &Link> {
        let first = self.links.partition_point(|link| link.entity() < Some(entity));
        self.links[first..].iter().take_while(move |link| link.entity() == Some(entity))
    }
}

/// A [`NavLink`] as it was read from the world.
#[derive(Clone, Copy)]
pub(super) struct LinkSource {
    pub entity: Entity,
    pub link: NavLink,
    /// The link's start and end. Each is `None` if its entity is missing or in no area.
    pub ends: [Option<AreaPoint>; 2],
}

impl LinkSource {
    /// Whether the link has the same settings as `other`, and neither of its ends has moved noticeably.
    pub fn is_same_as(&self, other: &Self) -> bool {
        // Costs are compared as bits, or a NaN cost would count as a change in every tick.
        let settings =
            |link: NavLink| (NavLink { cost: None, ..link }, link.cost.map(f32::to_bits));
        let is_unmoved = |(old, new): (&Option<AreaPoint>, &Option<AreaPoint>)| match old.zip(*new)
        {
            Some((old, new)) => {
                old.area == new.area && old.point.distance(new.point) < LINK_MOVE_TOLERANCE
            }
            None => old == new,
        };
        (self.entity, settings(self.link)) == (other.entity, settings(other.link))
            && self.ends.iter().zip(&other.ends).all(is_unmoved)
    }

    /// Projects the link onto the map's graphs, once for each direction and for each agent size at its start.
    pub fn resolve(&self, map: &NavMap, ladders: &Ladders) -> Vec<Link> {
        let (Self { entity, link, .. }, mut links) = (*self, Vec::new());
        let [Some(start), Some(end)] = self.ends else { return links };
        let [Some(from), Some(to)] = [start, end].map(|it| map.to_world(it)) else { return links };
        let cost = link.cost.filter(|cost| *cost >= 0.0).unwrap_or(from.distance(to));
        if cost == f32::INFINITY {
            return links;
        }
        let (cost, kind) =
            (cost.min(MAX_LINK_COST), LinkKind::Authored { entity, layers: link.layers });
        let mut radii = Vec::from_iter(map.areas_at(from).map(|area| area.agent_radius));
        radii.sort_by(f32::total_cmp);
        radii.dedup();
        for radius in radii {
            let mut previous = None;
            // An end in deep water is at the surface for swimmers, and on the bed for the others.
            for shunned in [Medium::Surface, Medium::Submerged] {
                let allows = |_: usize, node: &Node| node.medium != shunned;
                let ends = [start, end].map(|it| map.locate(it, radius, allows).first().copied());
                let [Some(from), Some(to)] = ends else { continue };
                if previous.replace(ends) == Some(ends) {
                    continue;
                }
                let traversal = match link.jump {
                    true => Traversal::Jump,
                    false if ladders.lead_between(map, from, to) => Traversal::Climb,
                    false => Traversal::Walk,
                };
                let forward = Link { kind, from, to, traversal, cost };
                links.push(forward);
                links.extend(link.is_two_way.then_some(Link { from: to, to: from, ..forward }));
            }
        }
        links
    }
}

/// Finds the ladders in the live world.
#[derive(SystemParam)]
pub(crate) struct Ladders<'w, 's> {
    pub walkers: WalkerQuery<'w, 's>,
    marked: Query<'w, 's, (), With<Climbable>>,
    parents: Query<'w, 's, &'static ChildOf, Without<RigidBody>>,
}

impl Ladders<'_, '_> {
    pub fn is_climbable(&self, collider: Entity) -> bool {
        self.parents.lineage(collider).any(|entity| self.marked.contains(entity))
    }

    /// Whether two positions are at the bottom and the top of a ladder.
    fn lead_between(&self, map: &NavMap, from: Location, to: Location) -> bool {
        let scene = &map.graph_set.graph(from.graph).scene;
        let up = map.pose_of(from.graph).rotation * map.graph_set.node(from.key()).up;
        let [from, to] = [from, to].map(|end| map.pose_of(end.graph) * end.at.point);
        let (rise, run) = ((to - from).dot(*up), (to - from).reject_from_normalized(*up).length());
        let body = scene.body.with_up(up).at(from.midpoint(to));
        let reach = LADDER_REACH * body.radius();
        !self.marked.is_empty()
            && rise.abs() > (0.5 * run).max(2.0 * body.step_height())
            && !self.walkers.surfaces(&body, reach, |it| self.is_climbable(it)).is_empty()
    }
}
