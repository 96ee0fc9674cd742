//! Joins areas that touch or overlap, so that a path leads from one to the other.
//!
//! For each such pair that is at rest relative to one another:
//!
//! 1. List the nodes of each graph that are near the boundary of its own area, and in or near the other area.
//! 2. Find the other graph's nearest nodes on the same floor.
//! 3. Join two discs that overlap without a test. Otherwise run a test walk in both directions.

use std::sync::Arc;

use bevy::prelude::*;
use planetwalk_core::math::angle_of;
use planetwalk_movement::WalkerQuery;
use smallvec::SmallVec;

use super::{
    graph_set::GraphSet,
    links::{Link, LinkKind},
    location::{Location, NodeKey},
    placed_area::PlacedArea,
};
use crate::graph::{Graph, Node, Traversal};

/// The widest gap between two discs that is tested, in cells.
const MAX_GAP: f32 = 3.0;
/// The most nodes of the other graph that one node is joined to. More joins give straighter paths.
const MAX_JOINS: usize = 4;
/// The most nodes of the other graph that are tested for one node.
const MAX_TESTS: usize = 2;
/// Two areas have moved apart once a point of the smaller one has moved this many agent radii relative to the other.
const MOVE_TOLERANCE: f32 = 0.5;
/// Two areas are joined once they have not moved apart for this many updates of the map, of which a tick has two.
const SETTLING_UPDATES: u32 = 32;

/// Two areas that are near one another, and their joins.
pub(super) struct AreaPair {
    areas: [Entity; 2],
    /// The pose of the first area in the space of the second, when it last moved.
    relative_pose: Isometry3d,
    state: PairState,
}

enum PairState {
    Settling { updates: u32 },
    Joined { graphs: [Arc<Graph>; 2], indices: [usize; 2], links: Vec<Link> },
}

impl AreaPair {
    pub fn links(&self) -> &[Link] {
        match &self.state {
            PairState::Joined { links, .. } => links,
            PairState::Settling { .. } => &[],
        }
    }
}

/// Brings `pairs` up to date with `areas`, which come smallest first. Returns whether any joins have changed.
pub(super) fn update_joins(
    pairs: &mut Vec<AreaPair>,
    areas: &[PlacedArea],
    graph_set: &GraphSet,
    walkers: &WalkerQuery,
) -> bool {
    let (mut old, mut has_changed) = (std::mem::take(pairs), false);
    for (index, small) in areas.iter().enumerate() {
        for large in &areas[index + 1..] {
            let (Some(small_graph), Some(large_graph)) = (small.graph, large.graph) else {
                continue;
            };
            let (size, tolerance) =
                (small.shape.half_size().length(), MOVE_TOLERANCE * small.agent_radius);
            let mut relative_pose = large.pose.inverse_mul(small.pose);
            let center = small.shape.bounds(relative_pose).center();
            let reach = size + MAX_GAP * graph_set.graph(small_graph).scene.cell_size();
            if large.depth(center) < -reach {
                continue;
            }
            let (entities, indices) = ([small.entity, large.entity], [small_graph, large_graph]);
            let graphs = indices.map(|index| &graph_set.graphs[index].graph);
            let known =
                old.iter().position(|it| it.areas == entities).map(|it| old.swap_remove(it));
            let had_links = known.as_ref().is_some_and(|it| !it.links().is_empty());
            let mut state = PairState::Settling { updates: SETTLING_UPDATES };
            if let Some(known) = known {
                let moved = known.relative_pose.inverse_mul(relative_pose);
                if moved.translation.length() + angle_of(moved.rotation) * size < tolerance {
                    (state, relative_pose) = (known.state, known.relative_pose);
                } else {
                    (state, has_changed) =
                        (PairState::Settling { updates: 0 }, has_changed || had_links);
                }
            }
            match &mut state {
                PairState::Settling { updates } if *updates < SETTLING_UPDATES => *updates += 1,
                PairState::Joined { graphs: old, indices: old_indices, .. }
                    if *old_indices == indices
                        && old.iter().zip(graphs).all(|(a, b)| Arc::ptr_eq(a, b)) => {}
                _ => {
                    let mut links = Vec::new();
                    // Areas for two sizes of agent cover the same ground, and are no way into one another.
                    if has_same_agent(small, large) {
                        let sides = [(small, small_graph), (large, large_graph)];
                        let [a, b] = sides.map(|(area, index)| Side::new(area, index, graph_set));
                        join_boundary(&a, &b, small.body != large.body, walkers, &mut links);
                        join_boundary(&b, &a, false, walkers, &mut links);
                    }
                    has_changed |= had_links || !links.is_empty();
                    state = PairState::Joined { graphs: graphs.map(Arc::clone), indices, links };
                }
            }
            pairs.push(AreaPair { areas: entities, relative_pose, state });
        }
    }
    has_changed || old.iter().any(|it| !it.links().is_empty())
}

fn has_same_agent(a: &PlacedArea, b: &PlacedArea) -> bool {
    (a.agent_radius - b.agent_radius).abs() <= 0.01 * a.agent_radius
}

/// One of two areas that are being joined.
struct Side<'a> {
    area: &'a PlacedArea,
    index: usize,
    graph: &'a Graph,
}

impl<'a> Side<'a> {
    fn new(area: &'a PlacedArea, index: usize, graph_set: &'a GraphSet) -> Self {
        Self { area, index, graph: graph_set.graph(index) }
    }
}

/// Adds links in both directions between the nodes at the boundary of `own` and the graph of `other`.
///
/// With `has_rim`, the ground may end well inside the boundary, as the deck of a ferry does that is too restless to have
/// the pier in its bake. Then the edges of that ground count too.
fn join_boundary(
    own: &Side,
    other: &Side,
    has_rim: bool,
    walkers: &WalkerQuery,
    links: &mut Vec<Link>,
) {
    let (scene, chunks) = (&own.graph.scene, &own.graph.chunks);
    let (to_other, max_gap) =
        (other.area.pose.inverse_mul(own.area.pose), MAX_GAP * scene.cell_size());
    let is_at_boundary = |point: Vec3, reach: f32| {
        own.area.depth(point) <= reach && other.area.depth(to_other * point) >= -reach - max_gap
    };
    let near = (0..chunks.list.len() as u32).filter(|chunk| {
        let center = scene.chunk_center(chunks.list[*chunk as usize].coord);
        let reach = 1.5 * scene.chunk_size();
        is_at_boundary(center, reach) || has_rim && other.area.depth(to_other * center) >= -reach
    });
    for (id, node) in near.flat_map(|chunk| chunks.nodes_of(chunk)) {
        let center = to_other * node.ground;
        let is_rim = || has_rim && !node.is_open && !other.graph.is_walkable_at(center);
        if !is_at_boundary(node.ground, node.free_radius + max_gap) && !is_rim() {
            continue;
        }
        let nearby =
            other.graph.nodes_near(center, node.free_radius + scene.max_disc_radius() + max_gap);
        let candidates = nearby.filter_map(|(other_id, other_node)| {
            let (offset, height) =
                (other_node.horizontal_offset(center), other_node.height_of(center));
            let gap = offset.length() - node.free_radius - other_node.free_radius;
            let is_near =
                gap <= max_gap && height.abs() <= offset.length() + scene.body.step_height();
            (is_near && node.medium == other_node.medium).then(|| {
                (gap.max(0.0) + 0.1 * offset.length() + height.abs(), other_id, other_node)
            })
        });
        let mut candidates = SmallVec::<[_; 32]>::from_iter(candidates);
        candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut is_joined = false;
        let joins = candidates.iter().take(MAX_JOINS).enumerate().filter_map(
            |(rank, &(_, other_id, other_node))| {
                let far_center = to_other.inverse() * other_node.ground;
                let (direction, distance) =
                    node.horizontal_offset(far_center).normalize_and_length();
                let direction = if distance > 1e-4 { direction } else { Vec3::ZERO };
                // The two ends meet in the middle of the overlap, or else are where the discs are nearest.
                let radii = node.free_radius + other_node.free_radius;
                let fraction = (distance / radii.max(1e-6)).min(1.0);
                let from =
                    node.project_to_plane(node.ground + direction * (node.free_radius * fraction));
                let to = far_center - direction * (other_node.free_radius * fraction);
                let to = other_node.project_to_plane(to_other * to);
                let end = to_other.inverse() * to;
                let is_one_floor =
                    distance <= radii && from.distance(end) <= scene.body.step_height();
                let may_test = !is_joined && rank < MAX_TESTS;
                let can_cross =
                    is_one_floor || may_test && can_walk_between(own, node, [from, end], walkers);
                is_joined |= can_cross;
                can_cross.then(|| Link {
                    kind: LinkKind::Join,
                    from: Location::new(NodeKey { graph: own.index, node: id }, from),
                    to: Location::new(NodeKey { graph: other.index, node: other_id }, to),
                    traversal: Traversal::Walk,
                    cost: node.ground.distance(far_center)
                        * node.cost_factor.midpoint(other_node.cost_factor),
                })
            },
        );
        links.extend(joins.flat_map(|it| [it, Link { from: it.to, to: it.from, ..it }]));
    }
}

/// Whether the agent can walk both ways between two points near `node`, in the local space of `side`.
fn can_walk_between(side: &Side, node: &Node, ends: [Vec3; 2], walkers: &WalkerQuery) -> bool {
    let (scene, pose) = (&side.graph.scene, side.area.pose);
    let origins = ends.map(|end| end + node.up * node.origin_height);
    let both_ways = [(origins[0], origins[1]), (origins[1], origins[0])];
    let walks_in_bake = |&(from, to): &(Vec3, Vec3)| {
        scene.walk(&scene.body.with_up(node.up).at(from), to, false).is_some()
    };
    // A ferry that bobs or has only just docked is missing from the copy that the pier's graph was baked from.
    let walks_in_world = |&(from, to): &(Vec3, Vec3)| {
        let (body, up) = (scene.body.with_layers(scene.area.layers), pose.rotation * node.up);
        let (to, step) = (pose * to, body.step_height());
        let start = walkers.footing(&body.with_up(up).at(pose * from + up * step), 2.0 * step);
        start.is_some_and(|start| {
            let end = walkers.walk_on(&start, to - start.body.position());
            end.body.position().distance(to) < 0.5 * body.radius()
        })
    };
    both_ways.iter().all(walks_in_bake) || both_ways.iter().all(walks_in_world)
}
