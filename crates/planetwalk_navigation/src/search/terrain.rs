//! What the ground and the links cost one agent.
//!
//! The bake stores the costs that apply to everyone in the nodes. On top of those come the agent's abilities, the cost
//! regions that are for some agents only or forbid, and the places where this agent has been held up.

use std::sync::Arc;

use bevy::{ecs::entity::MapEntities, prelude::*};

use crate::{
    graph::{CostRegion, Edge, Graph, Node, Traversal},
    map::{Abilities, AreaPoint, GraphSet, Link, LinkKind, NavMap},
};

/// A point counts as in a forbidden region within this many metres of it, so a region may stand exactly on a floor.
const FORBIDDEN_MARGIN: f32 = 0.02;
/// The extra cost in metres of an edge on which the agent's body would touch a forbidden region.
const SKIMMING_COST: f32 = 2.0;
/// The cost factor inside a forbidden region, for an agent that is in it already and must get out.
const ESCAPE_FACTOR: f32 = 30.0;
/// The extra cost in metres of a game's link whose move the agent lacks. The game may still carry the agent across.
const DOUBTFUL_LINK_COST: f32 = 200.0;

/// A place where an agent has been held up, which its next paths avoid if that isn't too costly.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Hindrance {
    #[entities]
    pub at: AreaPoint,
    pub radius: f32,
    /// The extra cost in metres.
    pub cost: f32,
    /// Whether the cost is for the links that start here, rather than for the ground.
    pub is_link: bool,
    /// The seconds until the agent forgets it.
    pub seconds_left: f32,
}

/// One graph, as one agent sees it. Everything is in the graph's local space.
pub(crate) struct Terrain {
    pub graph: Arc<Graph>,
    pub abilities: Abilities,
    /// The cost regions that apply to the agent and aren't part of the nodes' costs, with their finite factors.
    costly: Vec<CostRegion>,
    forbidden: Vec<CostRegion>,
    hindrances: Vec<Hindrance>,
}

/// The cost regions of `graph` that each search must apply for itself, with the factors that they have for an agent.
fn unbaked_regions(graph: &Graph, abilities: Abilities) -> impl Iterator<Item = CostRegion> {
    graph.scene.cost_regions.iter().filter_map(move |region| {
        let (layers, factor) = region.unbaked?;
        abilities.is_on(layers).then_some(CostRegion { factor, ..*region })
    })
}

/// Whether a point in the local space of `graph` is forbidden to an agent.
pub(crate) fn is_forbidden_at(graph: &Graph, abilities: Abilities, point: Vec3) -> bool {
    unbaked_regions(graph, abilities)
        .any(|it| it.factor.is_infinite() && it.depth(point) >= -FORBIDDEN_MARGIN)
}

/// Whether a segment comes within `margin` metres of a region, by sphere tracing.
fn touches(region: &CostRegion, from: Vec3, to: Vec3, margin: f32) -> bool {
    let (length, mut travelled) = (from.distance(to), 0.0_f32);
    loop {
        let gap = -region.depth(from.move_towards(to, travelled)) - margin;
        if gap <= 0.0 || travelled >= length || !(gap + length).is_finite() {
            return gap <= 0.0;
        }
        travelled += gap.max(FORBIDDEN_MARGIN).max(1e-4 * length);
    }
}

impl Terrain {
    pub fn new(graph: &Arc<Graph>, abilities: Abilities) -> Self {
        let (forbidden, costly) =
            unbaked_regions(graph, abilities).partition(|it| it.factor.is_infinite());
        Self { graph: graph.clone(), abilities, costly, forbidden, hindrances: Vec::new() }
    }

    /// The terrain of each graph of the map.
    pub fn of_map(map: &NavMap, abilities: Abilities, hindrances: &[Hindrance]) -> Vec<Self> {
        Vec::from_iter(map.graph_set.graphs.iter().map(|it| {
            let local = |hindrance: &Hindrance| {
                let at = AreaPoint { area: it.area, point: map.to_area(hindrance.at, it.area)? };
                Some(Hindrance { at, ..*hindrance })
            };
            let hindrances = hindrances.iter().filter_map(local).collect();
            Self { hindrances, ..Self::new(&it.graph, abilities) }
        }))
    }

    pub fn allows(&self, node: &Node) -> bool {
        self.abilities.can_enter(node.medium)
    }

    /// Whether the agent may step from `point` to a node. The nearest node may be beyond a thin forbidden region.
    pub fn allows_from(&self, point: Vec3, node: &Node) -> bool {
        self.allows(node) && self.surcharge(point, node.ground).is_some()
    }

    /// The cost of one metre at a node.
    pub fn factor(&self, node: &Node) -> f32 {
        let regions = self.costly.iter().filter(|region| region.depth(node.ground) >= 0.0);
        regions.fold(node.cost_factor, |factor, region| factor * region.factor)
    }

    /// The lowest cost factor of any region, or 1 if none is lower.
    pub fn min_factor(&self) -> f32 {
        let regions = self.graph.scene.cost_regions.iter().chain(&self.costly);
        regions.map(|region| region.factor).fold(1.0, f32::min)
    }

    pub fn is_forbidden(&self, point: Vec3) -> bool {
        self.forbidden.iter().any(|region| region.depth(point) >= -FORBIDDEN_MARGIN)
    }

    /// The extra cost in metres of going straight between two points, or `None` if that enters a forbidden region.
    pub fn surcharge(&self, from: Vec3, to: Vec3) -> Option<f32> {
        let mut cost = 0.0;
        for region in &self.forbidden {
            if region.depth(from) >= -FORBIDDEN_MARGIN {
                cost += ESCAPE_FACTOR * from.distance(to);
            } else if touches(region, from, to, self.graph.scene.body.radius()) {
                cost += (!touches(region, from, to, FORBIDDEN_MARGIN)).then_some(SKIMMING_COST)?;
            }
        }
        let hindrances = self.hindrances.iter().filter(|it| {
            let nearest = Segment3d::new(from, to).closest_point(it.at.point);
            // Going away from a hindrance costs nothing, even from within it.
            !it.is_link && nearest != from && nearest.distance(it.at.point) < it.radius
        });
        Some(hindrances.fold(cost, |cost, it| cost + it.cost))
    }

    /// Whether the agent has been held up on the ground within a disc's radius of `point`.
    pub fn is_near_hindrance(&self, point: Vec3) -> bool {
        let range = self.graph.scene.max_disc_radius();
        self.hindrances.iter().any(|it| !it.is_link && it.at.point.distance(point) < range)
    }

    /// The cost in metres of an edge that starts at `from`, or `None` if the agent can't use it.
    #[inline]
    pub fn edge_cost(&self, from: &Node, to: &Node, edge: &Edge) -> Option<f32> {
        if !self.allows(to) {
            return None;
        } else if self.costly.is_empty() && self.forbidden.is_empty() && self.hindrances.is_empty()
        {
            return Some(edge.cost);
        }
        let scale = (self.factor(from) + self.factor(to)) / (from.cost_factor + to.cost_factor);
        Some(edge.cost * scale + self.surcharge(from.ground, to.ground)?)
    }

    /// The cost in metres of a link that starts in this graph and ends in `far_side`, or `None` if the agent can't use
    /// it.
    pub fn link_cost(&self, link: &Link, far_side: &Self, graph_set: &GraphSet) -> Option<f32> {
        let (from, to) = (link.from.at.point, link.to.at.point);
        if !self.abilities.can_cross(link, graph_set) || far_side.is_forbidden(to) {
            return None;
        }
        let [start, end] = [link.from, link.to].map(|it| graph_set.node(it.key()));
        let on_the_way = match link.kind {
            LinkKind::Join => {
                self.surcharge(start.ground, from)? + far_side.surcharge(to, end.ground)?
            }
            // A jump is no way round costly ground.
            LinkKind::Baked => {
                let scale = self.factor(start).midpoint(self.factor(end));
                let to_and_from_nodes = start.ground.distance(from) + to.distance(end.ground);
                self.surcharge(from, to)? + link.cost * (scale - 1.0).max(0.0) + to_and_from_nodes
            }
            LinkKind::Authored { .. } => {
                let lacks_move = link.traversal == Traversal::Climb
                    && !self.abilities.climbs
                    && (to - from).dot(*start.up) > 0.0;
                f32::from(lacks_move) * DOUBTFUL_LINK_COST
            }
        };
        let failures = self.hindrances.iter().filter(|it| {
            it.is_link && link.kind != LinkKind::Join && it.at.point.distance(from) < it.radius
        });
        Some(failures.fold(link.cost + on_the_way, |cost, it| cost + it.cost))
    }
}
