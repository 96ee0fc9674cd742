//! Cuts the corners of a path, which string pulling leaves at the centres of discs.
//!
//! A disc is convex, so the part of a path that is on it can be replaced by a chord with no further test. Repeated, this
//! is Birkhoff's curve shortening, and it ends with the path taut around the obstacles.

use bevy::prelude::*;

use super::{
    terrain::Terrain,
    tracing::{NodeWaypoint, allows_shortcut, intersect_disc},
};
use crate::graph::NodeId;

/// A path is straight at a waypoint if the cosine between its two segments is above this (6°).
const STRAIGHT_COSINE: f32 = 0.995;
/// Chords end this many agent radii inside a disc, because an agent rounds a corner a little inside its path.
const RIM_GAP: f32 = 0.2;
/// A chord must save this fraction of a cell.
const MIN_SAVING: f32 = 0.03;

/// A straight replacement for some waypoints.
struct Chord {
    ends: [NodeWaypoint; 2],
    /// How many waypoints it replaces, before the corner and after it.
    counts: [usize; 2],
    /// How much shorter it makes the path, in metres.
    saving: f32,
}

/// Cuts each corner once, on the disc that saves most. Returns the metres saved.
pub(super) fn cut_corners(
    terrain: &Terrain,
    path: &mut Vec<NodeWaypoint>,
    work_units: &mut u32,
) -> f32 {
    let (graph, mut index, mut saving) = (&terrain.graph, 1, 0.0);
    while let Some(&[before, corner, after]) = path.get(index - 1..index + 2) {
        let heading = |to: NodeWaypoint| {
            (to.ground() - corner.ground())
                .reject_from_normalized(corner.waypoint.up)
                .normalize_or_zero()
        };
        if -heading(before).dot(heading(after)) < STRAIGHT_COSINE {
            *work_units += 1;
            let discs =
                graph.chunks.edges(corner.node).iter().map(|edge| edge.to).chain([corner.node]);
            let chords = discs.filter_map(|disc| chord_on(terrain, disc, path, index));
            if let Some(chord) = chords.max_by(|a, b| a.saving.total_cmp(&b.saving)) {
                let first = index - chord.counts[0];
                path.splice(first..=index + chord.counts[1], chord.ends);
                (index, saving) = (first, saving + chord.saving);
            }
        }
        index += 1;
    }
    // A path keeps both of its ends, even where they are the same place.
    if path.first().map(NodeWaypoint::ground) != path.last().map(NodeWaypoint::ground) {
        path.dedup_by(|a, b| a.ground() == b.ground());
    }
    saving
}

/// The chord of one disc that cuts the corner at `index`, if that is worthwhile.
fn chord_on(terrain: &Terrain, id: NodeId, path: &[NodeWaypoint], index: usize) -> Option<Chord> {
    let (graph, corner) = (&*terrain.graph, path[index]);
    let node = &graph.chunks[id];
    let radius = node.free_radius - RIM_GAP * graph.scene.body.radius();
    let is_on_disc = |point: &NodeWaypoint| {
        node.horizontal_offset(point.ground()).length() < radius
            && node.height_of(point.ground()).abs() <= graph.scene.max_roughness()
            && terrain.factor(node) <= terrain.factor(&graph.chunks[point.node])
    };
    if !is_on_disc(&corner) || !terrain.allows(node) {
        return None;
    }
    // Follows the path from the corner to the disc's rim, or to its last waypoint on the disc.
    let follow = |points: &mut dyn ExactSizeIterator<Item = &NodeWaypoint>| {
        let (mut at, mut count, mut length) = (corner, 0, 0.0);
        while let Some(next) = points.next() {
            let offset = next.ground() - at.ground();
            if points.len() == 0 || !is_on_disc(next) {
                let (direction, run) =
                    offset.reject_from_normalized(*node.up).normalize_and_length();
                let exit =
                    intersect_disc(node, radius, at.ground(), direction).map_or(0.0, |it| it.exit);
                let fraction = (exit / run).min(1.0);
                let rim =
                    if fraction < 1.0 { at.ground() + offset * fraction } else { next.ground() };
                return Some((
                    NodeWaypoint::new(graph, id, rim),
                    count,
                    length + fraction * offset.length(),
                ));
            }
            (at, count, length) = (*next, count + 1, length + offset.length());
        }
        None
    };
    let (from, to) =
        (follow(&mut path[..index].iter().rev())?, follow(&mut path[index + 1..].iter())?);
    let saving = from.2 + to.2 - from.0.ground().distance(to.0.ground());
    (saving > MIN_SAVING * graph.scene.cell_size()
        && allows_shortcut(terrain, from.0.ground(), &to.0.waypoint))
    .then_some(Chord { ends: [from.0, to.0], counts: [from.1, to.1], saving })
}
