//! Joins the nodes of one chunk to their neighbours.

use std::f32::consts::TAU;

use bevy::{math::FloatPow, platform::collections::HashMap, prelude::*};
use smallvec::SmallVec;

use crate::graph::{Chunk, Chunks, Edge, Node, NodeId, Site};

/// Neighbours are at most this many times the sum of their cells' sides apart.
const NEIGHBOURLY: f32 = 0.9;
/// A metre beside a wall or a drop counts as this many, and one that brushes a wall as the second.
const TIGHT_COST: f32 = 1.3;
const BRUSHING_COST: f32 = 2.5;
/// A node that has free ways all round, with no gap wider than this many radians, gets a disc of this share of
/// its cell. So a path over stairs or tiles can be straightened too.
const WIDEST_GAP: f32 = 2.4;
const SURROUNDED_ROOM: f32 = 0.85;
/// The work of one walk between two nodes, and of a careful one.
const WALKING_EFFORT: u64 = 10;
const CAREFUL_EFFORT: u64 = 40;

/// What a walker makes of the way between two nodes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Way {
    Free,
    Brushing,
    Blocked,
}

pub(super) fn join_nodes(site: &Site, chunks: &Chunks, own: u32, effort: &mut u64) -> Chunk {
    let chunk = &chunks.list[own as usize];
    let around = chunks.between(chunk.key - 1, chunk.key + 1).flat_map(|it| chunks.nodes_of(it));
    let around = Vec::from_iter(around.take_while(|_| !chunk.nodes.is_empty()));
    *effort += 1 + (around.len() * chunk.nodes.len()) as u64 / 400;
    let (mut nodes, mut edges, mut walked) = (Vec::new(), Vec::new(), HashMap::new());
    for (id, node) in chunks.nodes_of(own) {
        let near = around
            .iter()
            .filter(|(other_id, other)| *other_id != id && are_neighbours(site, node, other));
        let near = SmallVec::<[(NodeId, &Node); 32]>::from_iter(near.copied());
        let (first, mut is_hemmed_in, mut bearings) =
            (edges.len(), false, SmallVec::<[f32; 16]>::new());
        let (right, ahead) = node.up.any_orthonormal_pair();
        for &(other_id, other) in &near {
            // Both ends must come to the same answer.
            let is_first = node.ground.to_array() <= other.ground.to_array();
            let (pair, [a, b]) = if is_first {
                ([id, other_id], [node, other])
            } else {
                ([other_id, id], [other, node])
            };
            let way = if discs_meet(site, a, b) {
                Way::Free
            } else if a.size.max(b.size) > site.cell()
                || near.iter().any(|(_, third)| is_between(site, a, third, b))
            {
                continue;
            } else {
                *walked.entry(pair).or_insert_with(|| walk_both_ways(site, a, b, effort))
            };
            is_hemmed_in |= way != Way::Free;
            if way != Way::Blocked && edges.len() < u16::MAX.into() {
                let tight = if a.is_open && b.is_open { 1.0 } else { TIGHT_COST };
                let factor = if way == Way::Brushing { BRUSHING_COST } else { tight }
                    * a.cost.midpoint(b.cost);
                let length = a.ground.distance(b.ground).max(0.5 * a.origin().distance(b.origin()));
                edges.push(Edge { to: other_id, cost: length * factor });
                let to_other = other.ground - node.ground;
                bearings.push(ops::atan2(to_other.dot(right), to_other.dot(ahead)));
            }
        }
        let room = match node.is_open {
            true => node.room,
            false => {
                f32::from(!is_hemmed_in && widest_gap(bearings) <= WIDEST_GAP)
                    * SURROUNDED_ROOM
                    * node.size
            }
        };
        nodes.push(Node { room, edges: (first as u16, edges.len() as u16), ..*node });
    }
    Chunk { key: chunk.key, up: chunk.up, nodes: nodes.into(), edges: edges.into() }
}

/// The parts of the way between two nodes that are across their up and along it.
fn apart(a: &Node, b: &Node) -> (f32, f32) {
    let (way, up) = (b.ground - a.ground, (*a.up + *b.up).normalize_or(*a.up));
    (way.reject_from_normalized(up).length(), way.dot(up).abs())
}

fn are_neighbours(site: &Site, a: &Node, b: &Node) -> bool {
    let reach = NEIGHBOURLY * (a.size + b.size);
    if a.ground.distance_squared(b.ground) > (2.0 * reach + site.body.step_height()).squared() {
        return false;
    }
    let (across, along) = apart(a, b);
    across <= reach
        && along <= across * ops::tan(site.area.walker.max_slope) + site.body.step_height()
}

/// Whether open ground covers the whole way, and is one floor.
fn discs_meet(site: &Site, a: &Node, b: &Node) -> bool {
    let [first, second] = [a, b].map(|node| if node.is_open { node.room } else { 0.0 });
    let meeting = a.ground.lerp(b.ground, first / (first + second));
    apart(a, b).0 < first + second
        && (a.height_of(meeting) - b.height_of(meeting)).abs() <= 2.0 * site.roughness()
}

/// Whether the way from `a` to `b` can as well go by `third`.
fn is_between(site: &Site, a: &Node, third: &Node, b: &Node) -> bool {
    let (to_a, to_b) = (a.ground - third.ground, b.ground - third.ground);
    let is_near = |end: &Node| are_neighbours(site, end, third);
    // Over the edge of a cube planet, nodes differ more in their up than in their place.
    let is_alike = a.up.dot(*third.up).min(b.up.dot(*third.up)) >= a.up.dot(*b.up) - 0.01;
    to_a.dot(to_b) < -0.2 * to_a.length() * to_b.length() && is_alike && is_near(a) && is_near(b)
}

fn walk_both_ways(site: &Site, a: &Node, b: &Node, effort: &mut u64) -> Way {
    let mut walk = |from: &Node, to: &Node, is_careful: bool| {
        let body = site.body.with_up(from.up).at(from.origin());
        *effort += if is_careful { CAREFUL_EFFORT } else { WALKING_EFFORT };
        let end = match is_careful {
            true => site.walk_carefully(&body, to.origin())?,
            false => site.walk(&body, to.origin(), 1.0)?,
        };
        Some(if end.obstacle.is_some() { Way::Brushing } else { Way::Free })
    };
    let off_plane = a.height_of(b.ground).abs().max(b.height_of(a.ground).abs());
    let is_level = off_plane.max((a.height - b.height).abs()) < 0.25 * site.body.step_height();
    match walk(a, b, false) {
        None => Way::Blocked,
        Some(Way::Free) if is_level => Way::Free,
        // A step, or a wall to slide along, may be passed in one direction or at one speed alone.
        Some(_) => walk(a, b, true)
            .and_then(|there| Some(there.max(walk(b, a, true)?)))
            .unwrap_or(Way::Blocked),
    }
}

fn widest_gap(mut bearings: SmallVec<[f32; 16]>) -> f32 {
    bearings.sort_by(f32::total_cmp);
    bearings.extend(bearings.first().map(|first| first + TAU));
    bearings.windows(2).map(|pair| pair[1] - pair[0]).reduce(f32::max).unwrap_or(TAU)
}
