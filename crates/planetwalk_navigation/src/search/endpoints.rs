//! Chooses the positions on the graphs between which a search runs.

use bevy::{platform::collections::HashSet, prelude::*};
use smallvec::SmallVec;

use super::terrain::Terrain;
use crate::{
    graph::{Graph, GraphPoint, Node},
    map::{Abilities, AreaPoint, GraphSet, Island, Location, NavMap, NodeKey, reachable_islands},
};

/// A start and a goal in different graphs count as this many metres further from their points, because a path within
/// one graph is straighter.
const OTHER_GRAPH_DISTANCE: f32 = 0.2;
/// The ranges round a goal, in chunks, that are scanned one after another for the nearest reachable position.
const SCAN_RANGES: [f32; 3] = [0.25, 0.75, 2.0];
/// The weight of the distance from the start, against that from the goal. Of two sides of a box, the near one wins.
const START_DISTANCE_WEIGHT: f32 = 0.05;
/// Scanning this many nodes counts as one unit of the search budget.
const NODES_PER_WORK_UNIT: u32 = 32;

/// The positions on the graphs that an agent can use for `point`, nearest first.
pub(crate) fn locate_for(
    map: &NavMap,
    terrains: &[Terrain],
    abilities: &Abilities,
    point: AreaPoint,
) -> SmallVec<[Location; 2]> {
    let local = SmallVec::<[_; 4]>::from_iter(
        map.graph_set.graphs.iter().map(|it| map.to_area(point, it.area).unwrap_or(Vec3::NAN)),
    );
    map.locate(point, abilities.radius, |graph, node| {
        terrains[graph].allows_from(local[graph], node)
    })
}

/// The positions from which an agent at `point` can start, nearest first. Where it has the choice, its first node isn't
/// in or beyond whatever has held it up.
pub(crate) fn locate_start(
    map: &NavMap,
    terrains: &[Terrain],
    abilities: &Abilities,
    point: AreaPoint,
) -> SmallVec<[Location; 2]> {
    let mut starts = locate_for(map, terrains, abilities, point);
    for start in &mut starts {
        let (terrain, at) = (&terrains[start.graph], start.at);
        let is_free = |node: &Node| terrain.surcharge(at.point, node.ground) == Some(0.0);
        if terrain.is_near_hindrance(at.point) && !is_free(&terrain.graph.chunks[at.node]) {
            let range = terrain.graph.scene.cell_size();
            let others =
                terrain.graph.locate(at.point, range, |it| terrain.allows(it) && is_free(it));
            let island = terrain.graph.island(at.node);
            let other = others.iter().find(|it| terrain.graph.island(it.node) == island);
            start.at = other.map_or(at, |other| GraphPoint { distance: at.distance, ..*other });
        }
    }
    starts
}

/// The best pair of a start and a goal between which a path may exist.
pub(crate) fn connected_pair(
    graph_set: &GraphSet,
    terrains: &[Terrain],
    starts: &[Location],
    goals: &[Location],
) -> Option<(Location, Location)> {
    // An agent can't choose which island it starts on, so only the nearest start in each graph counts. It may stand in
    // several areas, though.
    let starts = starts
        .iter()
        .filter(|start| starts.iter().find(|it| it.graph == start.graph) == Some(start));
    let goals = || goals.iter().filter(|it| !terrains[it.graph].is_forbidden(it.at.point));
    let mut pairs =
        SmallVec::<[_; 4]>::from_iter(starts.flat_map(|from| goals().map(|to| (*from, *to))));
    let error = |(from, to): &(Location, Location)| {
        from.at.distance + to.at.distance + f32::from(from.graph != to.graph) * OTHER_GRAPH_DISTANCE
    };
    pairs.sort_by(|a, b| error(a).total_cmp(&error(b)));
    pairs.into_iter().find(|(from, to)| {
        let ([start, goal], abilities) =
            ([from, to].map(|it| graph_set.island(it.key())), &terrains[from.graph].abilities);
        start == goal || reachable_islands(graph_set, start, abilities).any(|it| it == goal)
    })
}

/// The point of a node's free ground that is nearest to `point`.
pub(super) fn nearest_on_disc(graph: &Graph, node: &Node, point: Vec3) -> Vec3 {
    let offset = node.horizontal_offset(point).clamp_length_max(node.free_radius);
    // A disc may reach out of its area, where no path could start.
    let shape = graph.scene.area.shape;
    let is_outside = shape.depth(node.ground + offset) < 0.0;
    let offset = if is_outside {
        offset.clamp_length_max(shape.depth(node.ground).max(0.0))
    } else {
        offset
    };
    node.project_to_plane(node.ground + offset)
}

/// The position nearest to a goal that an agent at `start` may be able to reach, if there is one within a few chunks of
/// the goal. `goals` has the goal in the local space of each graph.
pub(crate) fn nearest_reachable(
    graph_set: &GraphSet,
    terrains: &[Terrain],
    start: Location,
    goals: &[Vec3],
    work_units: &mut u32,
) -> Option<Location> {
    let islands: HashSet<Island> = reachable_islands(
        graph_set,
        graph_set.island(start.key()),
        &terrains[start.graph].abilities,
    )
    .collect();
    let graphs =
        Vec::from_iter((0..goals.len()).filter(|it| islands.iter().any(|of| of.graph == *it)));
    let mut scanned = 0;
    let found = SCAN_RANGES.into_iter().find_map(|chunks| {
        let mut best: Option<(f32, Location)> = None;
        for &index in &graphs {
            let (terrain, goal) = (&terrains[index], goals[index]);
            let range = chunks * terrain.graph.scene.chunk_size();
            let start = if index == start.graph { start.at.point } else { goal };
            for (id, node) in
                terrain.graph.nodes_near(goal, range + terrain.graph.scene.max_disc_radius())
            {
                scanned += 1;
                let (key, point) = (
                    NodeKey { graph: index, node: id },
                    nearest_on_disc(&terrain.graph, node, goal),
                );
                let distance = point.distance(goal);
                let score = distance + START_DISTANCE_WEIGHT * point.distance(start);
                if distance <= range
                    && best.is_none_or(|(best, _)| score < best)
                    && terrain.allows_from(point, node)
                    && islands.contains(&graph_set.island(key))
                    && !terrain.is_forbidden(point)
                {
                    best = Some((score, Location::new(key, point)));
                }
            }
        }
        best
    });
    *work_units += scanned / NODES_PER_WORK_UNIT;
    found.map(|(_, location)| location)
}
