//! Finds a way between two places that are known to be joined, a few nodes at a time.
//!
//! The straight way is tried first. Then comes A*, as `pathfinding`'s Dijkstra over costs that include the change of
//! the estimate: that one can be paused.

use std::sync::Arc;

use bevy::{platform::collections::HashMap, prelude::*};
use pathfinding::{directed::dijkstra::DijkstraReachableItem, prelude::dijkstra_reach};
use smallvec::SmallVec;

use crate::{
    atlas::{Atlas, Link, Place},
    graph::NodeId,
    path::{Leg, Waypoint},
};

/// The estimate is this much too high. That spares most of the search, and straightening mends most of the harm.
const HASTE: f32 = 1.15;
/// Half of a great circle is this many times its chord.
const ROUNDEST: f32 = 1.6;
/// Passing a place where the walker was held up costs this many metres.
const SNAG_COST: f32 = 30.0;
/// Costs are counted in these parts of a metre.
const UNITS: f32 = 1000.0;

type Key = (usize, NodeId);

pub(crate) struct Search {
    atlas: Arc<Atlas>,
    ends: [Place; 2],
    /// Places in the graphs of these numbers to keep clear of.
    snags: Vec<(usize, Vec3)>,
    frontier: Option<Box<dyn Iterator<Item = DijkstraReachableItem<Key, i64>> + Send + Sync>>,
    parents: HashMap<Key, Option<Key>>,
    /// The nodes that it has visited, and the discs that it has tried.
    pub effort: u32,
}

pub(crate) enum Found {
    NotYet,
    Way(Vec<Leg>),
    Nothing,
}

fn key(place: Place) -> Key {
    (place.graph, place.spot.node)
}

/// The least that a metre can cost.
fn cheapest(atlas: &Atlas) -> f32 {
    let costs = atlas.graphs.iter().flat_map(|(_, graph)| &graph.0.site.costs);
    costs.map(|region| region.factor).fold(1.0, f32::min)
}

/// Whether a link can beat walking.
fn is_shortcut(link: &Link) -> bool {
    link.from.graph != link.to.graph
        || link.cost < 0.99 * link.from.spot.point.distance(link.to.spot.point)
}

/// Whether the way between two points passes within a walker's radius of a snag.
fn is_snagged(atlas: &Atlas, snags: &[(usize, Vec3)], graph: usize, [from, to]: [Vec3; 2]) -> bool {
    let radius = atlas.graphs[graph].1.0.site.body.radius();
    snags.iter().any(|&(own, snag)| {
        own == graph && Segment3d::new(from, to).closest_point(snag).distance(snag) < radius
    })
}

impl Search {
    pub fn new(atlas: Arc<Atlas>, from: Place, to: Place, snags: Vec<(usize, Vec3)>) -> Self {
        Self { atlas, ends: [from, to], snags, frontier: None, parents: default(), effort: 0 }
    }

    pub fn revision(&self) -> u32 {
        self.atlas.revision
    }

    /// Goes on until its effort is at least `effort`.
    pub fn advance(&mut self, effort: u32) -> Found {
        if self.frontier.is_none()
            && let Some(leg) = self.straight()
        {
            return Found::Way(measured(vec![(leg, 0.0)]));
        }
        let [from, to] = self.ends;
        let frontier = self.frontier.get_or_insert_with(|| {
            Box::new(frontier(self.atlas.clone(), from, to, self.snags.clone()))
        });
        while self.effort < effort {
            self.effort += 1;
            let Some(reached) = frontier.next() else {
                return Found::Nothing;
            };
            self.parents.insert(reached.node, reached.parent);
            if reached.node == key(to) {
                return Found::Way(self.legs());
            }
        }
        Found::NotYet
    }

    fn straight(&mut self) -> Option<Leg> {
        let ([from, to], atlas) = (self.ends, &self.atlas);
        let (graph, chord) = (atlas.graph(from), from.spot.point.distance(to.spot.point));
        let start = (from.spot.node, from.spot.point);
        let could_be_beaten = cheapest(atlas) < 1.0
            || atlas.links.iter().any(|it| is_shortcut(it) && it.cost < ROUNDEST * chord);
        if from.graph != to.graph || could_be_beaten || !self.snags.is_empty() {
            return None;
        }
        let mut points = vec![(start.0, graph.chunks[start.0].waypoint(start.1))];
        graph.go_straight(
            start,
            to.spot.point,
            ROUNDEST * chord + 0.01,
            (&mut points, &mut self.effort),
        )?;
        let is_plain = points.iter().all(|(node, _)| graph.chunks[*node].cost <= 1.0);
        let points = points.into_iter().map(|(_, point)| point).collect();
        is_plain.then(|| Leg { area: atlas.graphs[from.graph].0, points, link: None, jump: false })
    }

    fn legs(&mut self) -> Vec<Leg> {
        let ([mut from, to], atlas) = (self.ends, &self.atlas);
        let mut keys =
            Vec::from_iter(std::iter::successors(Some(key(to)), |it| *self.parents.get(it)?));
        keys.reverse();
        let (mut legs, mut nodes) = (Vec::new(), Vec::new());
        for (index, &(graph, node)) in keys.iter().enumerate() {
            nodes.push(node);
            let next = keys.get(index + 1);
            let edges = atlas.graphs[graph].1.0.chunks.edges(node).iter();
            let walk = edges
                .filter(|edge| Some(&(graph, edge.to)) == next)
                .map(|edge| edge.cost)
                .fold(f32::MAX, f32::min);
            let links =
                atlas.exits.get(&(graph, node)).into_iter().flatten().map(|it| &atlas.links[*it]);
            let link = links
                .filter(|it| Some(&key(it.to)) == next && it.cost < walk)
                .min_by(|a, b| a.cost.total_cmp(&b.cost));
            if link.is_some() || next.is_none() {
                let end = link.map_or(to, |link| link.from);
                // Near a snag it keeps to the edges, which were walked when they were baked.
                let may_cut = |from: Vec3, to: &Waypoint| {
                    let is_near = |(own, snag): &(usize, Vec3)| {
                        *own == graph
                            && snag.distance(to.ground) < atlas.graphs[graph].1.0.site.chunk_side()
                    };
                    !(to.is_tight && self.snags.iter().any(is_near)
                        || is_snagged(atlas, &self.snags, graph, [from, to.ground]))
                };
                let points = atlas.graph(from).straighten(
                    [from.spot, end.spot],
                    &nodes,
                    &may_cut,
                    &mut self.effort,
                );
                let (area, jump) = (atlas.graphs[graph].0, link.is_some_and(|link| link.jump));
                legs.push((
                    Leg { area, points, link: link.map(|it| it.entity), jump },
                    link.map_or(0.0, |it| it.cost),
                ));
                from = link.map_or(to, |link| link.to);
                nodes.clear();
            }
        }
        measured(legs)
    }
}

fn frontier(
    atlas: Arc<Atlas>,
    from: Place,
    to: Place,
    snags: Vec<(usize, Vec3)>,
) -> impl Iterator<Item = DijkstraReachableItem<Key, i64>> + Send + Sync {
    let (goal, rate) = (to.spot.point, HASTE * cheapest(&atlas));
    let shortcuts = || atlas.links.iter().filter(|link| is_shortcut(link));
    let landings = shortcuts().filter(|link| link.to.graph == to.graph);
    let last_walk = landings.map(|link| link.to.spot.point.distance(goal)).reduce(f32::min);
    // Each is a place to head for, and the least that is left from there.
    let mut lures = vec![(to.graph, goal, 0.0)];
    lures.extend(
        shortcuts().filter_map(|it| {
            Some((it.from.graph, it.from.spot.point, it.cost + rate * last_walk?))
        }),
    );
    dijkstra_reach(&key(from), move |&(graph, node): &Key| {
        let estimate = |(graph, node): Key| {
            let (point, here) = (
                atlas.graphs[graph].1.0.chunks[node].ground,
                lures.iter().filter(|it| it.0 == graph),
            );
            here.map(|(_, lure, left)| rate * point.distance(*lure) + left)
                .reduce(f32::min)
                .unwrap_or(0.0)
        };
        let chunks = &atlas.graphs[graph].1.0.chunks;
        let walks = chunks.edges(node).iter().map(|edge| {
            let is_snagged =
                is_snagged(&atlas, &snags, graph, [chunks[node].ground, chunks[edge.to].ground]);
            ((graph, edge.to), edge.cost + f32::from(is_snagged) * SNAG_COST)
        });
        let links =
            atlas.exits.get(&(graph, node)).into_iter().flatten().map(|it| &atlas.links[*it]);
        let (ways, before) =
            (walks.chain(links.map(|link| (key(link.to), link.cost))), estimate((graph, node)));
        SmallVec::<[(Key, i64); 24]>::from_iter(
            ways.map(|(next, cost)| (next, ((cost + estimate(next) - before) * UNITS) as i64)),
        )
    })
}

/// Notes at each point how far it is to the end. Each leg comes with the cost of its link.
fn measured(mut legs: Vec<(Leg, f32)>) -> Vec<Leg> {
    let mut left = 0.0;
    for (leg, link_cost) in legs.iter_mut().rev() {
        let mut next = None;
        left += *link_cost;
        for point in leg.points.iter_mut().rev() {
            left += next.replace(point.ground).map_or(0.0, |next| point.ground.distance(next));
            point.left = left;
        }
    }
    legs.into_iter().map(|(leg, _)| leg).collect()
}
