//! Builds the edges from the nodes of one chunk to their neighbours.
//!
//! For each node:
//!
//! 1. Gather its neighbours from this chunk and the 26 around it.
//! 2. Where two open discs overlap on one floor, add an edge without further tests.
//! 3. Between two nodes of the finest size, run a test walk with the character controller, unless a third node lies
//!    between them. Add an edge if the agent gets across.
//! 4. Give a node without a disc a small one if it has clear edges all around, so that paths over stairs or tiles can
//!    be smoothed too.

use std::f32::consts::TAU;

use bevy::{math::FloatPow, platform::collections::HashMap, prelude::*};
use smallvec::SmallVec;

use crate::graph::{BakeScene, Chunk, Chunks, Edge, FULL_SUBSTEP_SCALE, Node, NodeId};

/// The greatest horizontal distance between neighbours, as a multiple of the sum of their cell sizes.
const NEIGHBOUR_RANGE: f32 = 0.9;

/// An edge's cost is multiplied by this if either of its nodes isn't on open ground, as beside a wall or a drop.
const TIGHT_COST_FACTOR: f32 = 1.3;
/// The cost factor of an edge along which the agent slides on a wall.
const SLIDING_COST_FACTOR: f32 = 2.5;

/// A node counts as surrounded if its unobstructed edges fan out all around it, with no angle between two adjacent
/// ones above this many radians.
const MAX_SURROUNDED_GAP: f32 = 2.4;
/// A node that has no disc, but is surrounded by unobstructed edges, gets a disc of this radius, as a fraction of its
/// cell size.
const SURROUNDED_DISC_RADIUS: f32 = 0.85;

/// The work units that a bake counts for one test walk with full-length substeps.
const WALK_WORK: u64 = 10;
/// The work units that a bake counts for one careful test walk, which takes shorter substeps.
const CAREFUL_WALK_WORK: u64 = 40;

/// How well the agent gets from one node to another, ordered from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Traversability {
    Clear,
    /// The agent gets there, but touches an obstacle.
    Sliding,
    Blocked,
}

/// Returns a copy of the chunk at `index` with its edges and its final disc radii.
pub(super) fn connect_chunk(
    scene: &BakeScene,
    chunks: &Chunks,
    index: u32,
    work_units: &mut u64,
) -> Chunk {
    let chunk = &chunks.list[index as usize];
    let nearby = chunks.in_box(chunk.coord - 1, chunk.coord + 1).flat_map(|it| chunks.nodes_of(it));
    let nearby = Vec::from_iter(nearby.take_while(|_| !chunk.nodes.is_empty()));
    *work_units += 1 + (nearby.len() * chunk.nodes.len()) as u64 / 400;
    let (mut nodes, mut edges, mut walk_results) = (Vec::new(), Vec::new(), HashMap::new());
    for (id, node) in chunks.nodes_of(index) {
        let neighbours = nearby
            .iter()
            .filter(|(other_id, other)| *other_id != id && are_neighbours(scene, node, other));
        let neighbours = SmallVec::<[(NodeId, &Node); 32]>::from_iter(neighbours.copied());
        let (first_edge, mut is_obstructed) = (edges.len(), false);
        let mut edge_angles = SmallVec::<[f32; 16]>::new();
        let (right, forward) = node.up.any_orthonormal_pair();
        for &(other_id, other) in &neighbours {
            // Order the pair by position, so that both nodes run the same test and agree on the edge.
            let is_first = node.ground.to_array() <= other.ground.to_array();
            let (pair, [a, b]) = if is_first {
                ([id, other_id], [node, other])
            } else {
                ([other_id, id], [other, node])
            };
            let traversability = if discs_overlap(scene, a, b) {
                Traversability::Clear
            } else if a.cell_size.max(b.cell_size) > scene.cell_size()
                || neighbours.iter().any(|(_, third)| is_between(scene, a, third, b))
            {
                continue;
            } else {
                *walk_results.entry(pair).or_insert_with(|| test_walk(scene, a, b, work_units))
            };
            is_obstructed |= traversability != Traversability::Clear;
            if traversability != Traversability::Blocked && edges.len() < u16::MAX.into() {
                edges.push(Edge { to: other_id, cost: edge_cost(a, b, traversability) });
                let to_other = other.ground - node.ground;
                edge_angles.push(ops::atan2(to_other.dot(right), to_other.dot(forward)));
            }
        }
        let disc_radius = if node.is_open {
            node.disc_radius
        } else {
            let is_surrounded = !is_obstructed && widest_gap(edge_angles) <= MAX_SURROUNDED_GAP;
            f32::from(is_surrounded) * SURROUNDED_DISC_RADIUS * node.cell_size
        };
        let edge_range = (first_edge as u16, edges.len() as u16);
        nodes.push(Node { disc_radius, edge_range, ..*node });
    }
    Chunk {
        coord: chunk.coord,
        up: chunk.up,
        nodes: nodes.into(),
        edges: edges.into(),
        links: default(),
    }
}

fn edge_cost(a: &Node, b: &Node, traversability: Traversability) -> f32 {
    let penalty = match traversability {
        Traversability::Sliding => SLIDING_COST_FACTOR,
        _ if a.is_open && b.is_open => 1.0,
        _ => TIGHT_COST_FACTOR,
    };
    let factor = penalty * a.cost_factor.midpoint(b.cost_factor);
    // When an agent rounds the edge of a cube planet, its feet hardly move but its body swings over. Count the body's
    // movement too, so that such a crossing isn't free.
    let length = a.ground.distance(b.ground).max(0.5 * a.origin().distance(b.origin()));
    length * factor
}

/// The horizontal and the vertical distance between two nodes, relative to their mean up direction.
fn separation(a: &Node, b: &Node) -> (f32, f32) {
    let (offset, up) = (b.ground - a.ground, (*a.up + *b.up).normalize_or(*a.up));
    (offset.reject_from_normalized(up).length(), offset.dot(up).abs())
}

/// Whether two nodes are close enough for an edge, and no further apart in height than a slope and a step allow.
fn are_neighbours(scene: &BakeScene, a: &Node, b: &Node) -> bool {
    let (range, step) = (NEIGHBOUR_RANGE * (a.cell_size + b.cell_size), scene.body.step_height());
    if a.ground.distance_squared(b.ground) > (2.0 * range + step).squared() {
        return false;
    }
    let (horizontal, vertical) = separation(a, b);
    horizontal <= range && vertical <= horizontal * ops::tan(scene.area.walker.max_slope) + step
}

/// Whether open discs cover the whole line between two nodes, and meet at the same height, so that they are one floor.
fn discs_overlap(scene: &BakeScene, a: &Node, b: &Node) -> bool {
    let [radius_a, radius_b] = [a, b].map(|node| if node.is_open { node.disc_radius } else { 0.0 });
    let meeting = a.ground.lerp(b.ground, radius_a / (radius_a + radius_b));
    let (horizontal, _) = separation(a, b);
    horizontal < radius_a + radius_b
        && (a.height_of(meeting) - b.height_of(meeting)).abs() <= 2.0 * scene.max_roughness()
}

/// Whether a path from `a` to `b` could just as well pass through `third`, which makes a direct edge redundant.
fn is_between(scene: &BakeScene, a: &Node, third: &Node, b: &Node) -> bool {
    let (to_a, to_b) = (a.ground - third.ground, b.ground - third.ground);
    let is_neighbour = |end: &Node| are_neighbours(scene, end, third);
    // At the edge of a cube planet, nodes differ more in up vector than in position. So the third node's up vector
    // must also lie between those of `a` and `b`.
    let is_up_between = a.up.dot(*third.up).min(b.up.dot(*third.up)) >= a.up.dot(*b.up) - 0.01;
    to_a.dot(to_b) < -0.2 * to_a.length() * to_b.length()
        && is_up_between
        && is_neighbour(a)
        && is_neighbour(b)
}

/// Walks the agent from `a` to `b`. Unless the ground is level and clear, walks it carefully in both directions too.
fn test_walk(scene: &BakeScene, a: &Node, b: &Node, work_units: &mut u64) -> Traversability {
    let mut walk = |from: &Node, to: &Node, is_careful: bool| {
        let body = scene.body.with_up(from.up).at(from.origin());
        *work_units += if is_careful { CAREFUL_WALK_WORK } else { WALK_WORK };
        let end = match is_careful {
            true => scene.walk_carefully(&body, to.origin())?,
            false => scene.walk(&body, to.origin(), FULL_SUBSTEP_SCALE)?,
        };
        Some(if end.obstacle.is_some() { Traversability::Sliding } else { Traversability::Clear })
    };
    let off_plane = a.height_of(b.ground).abs().max(b.height_of(a.ground).abs());
    let unevenness = off_plane.max((a.origin_height - b.origin_height).abs());
    let is_level = unevenness < 0.25 * scene.body.step_height();
    match walk(a, b, false) {
        None => Traversability::Blocked,
        Some(Traversability::Clear) if is_level => Traversability::Clear,
        // A step, or a wall to slide along, may be passable in only one direction or at only one speed.
        Some(_) => walk(a, b, true)
            .and_then(|outward| Some(outward.max(walk(b, a, true)?)))
            .unwrap_or(Traversability::Blocked),
    }
}

/// The widest gap between adjacent `angles` around a circle, in radians.
fn widest_gap(mut angles: SmallVec<[f32; 16]>) -> f32 {
    angles.sort_by(f32::total_cmp);
    angles.extend(angles.first().map(|first| first + TAU));
    angles.windows(2).map(|pair| pair[1] - pair[0]).reduce(f32::max).unwrap_or(TAU)
}
