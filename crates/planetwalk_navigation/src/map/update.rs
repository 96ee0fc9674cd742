//! Keeps the [`NavMap`] in step with the world's areas, graphs and off-mesh links.

use std::sync::Arc;

use bevy::{platform::collections::HashMap, prelude::*};
use planetwalk_collision::WorldPoses;
use planetwalk_core::{SettingError, Warnings};
use smallvec::SmallVec;

use super::{
    graph_set::{AreaGraph, AreaPoint, GraphSet, ResolvedLink},
    nav_map::{LinkSource, NavMap, PlacedArea},
};
use crate::{NavArea, NavAreaStatus, NavGraph, NavLink, NavShape};

/// A link is projected onto the graphs again once one of its ends has moved this many metres within its area.
const LINK_MOVE_TOLERANCE: f32 = 0.25;
/// The upper limit of a link's cost, in metres.
const MAX_LINK_COST: f32 = 1e6;

/// Updates each area's world pose, and rebuilds the graph set if a graph or a link has changed.
pub(crate) fn update_nav_map(
    areas: Query<(Entity, &NavArea, &NavAreaStatus, Option<&NavGraph>)>,
    links: Query<(Entity, &NavLink)>,
    with_transform: Query<(), With<Transform>>,
    poses: WorldPoses,
    warnings: Warnings,
    mut map: ResMut<NavMap>,
) {
    let mut graphs = Vec::new();
    map.areas.clear();
    for (entity, area, status, graph) in areas.iter().sort::<Entity>() {
        let pose = poses.get(entity).0;
        if *status == NavAreaStatus::Refused || !pose.is_finite() {
            continue;
        }
        map.areas.push(PlacedArea {
            entity,
            pose: pose.to_isometry(),
            shape: match (area.shape, graph) {
                (NavShape::Fitted, Some(graph)) => graph.0.scene.area.shape,
                // Until it is baked, a fitted area may turn out to hold anything.
                (NavShape::Fitted, None) => NavShape::Sphere { radius: f32::INFINITY },
                (shape, _) => shape.scaled(pose.scale),
            },
            agent_radius: area.walker.radius,
            graph: graph.map(|_| graphs.len()),
            is_pending: graph.is_none_or(|graph| graph.node_count() == 0),
        });
        graphs.extend(graph.map(|graph| AreaGraph { area: entity, graph: graph.0.clone() }));
    }
    map.areas.sort_by(|a, b| a.shape.half_size().length().total_cmp(&b.shape.half_size().length()));

    let link_sources = Vec::from_iter(links.iter().sort::<Entity>().map(|(entity, link)| {
        if !with_transform.contains(link.end) {
            warnings.once::<NavLink>(
                entity,
                SettingError::new("end", "is no entity with a `Transform`"),
                "It leads nowhere.",
            );
        }
        let ends = [entity, link.end].map(|end| {
            with_transform.contains(end).then(|| map.to_area_point(poses.get(end).0.translation))?
        });
        LinkSource { entity, link: *link, ends }
    }));

    let has_same_links = map.link_sources.len() == link_sources.len()
        && map.link_sources.iter().zip(&link_sources).all(|(old, new)| is_same_link(old, new));
    let old = &map.graph_set.graphs;
    let has_same_areas = old.iter().map(|it| it.area).eq(graphs.iter().map(|it| it.area));
    let is_rebaked = |index: &usize| !Arc::ptr_eq(&old[*index].graph, &graphs[*index].graph);
    let rebaked = (has_same_links && has_same_areas)
        .then(|| Vec::from_iter((0..old.len()).filter(is_rebaked)));
    if rebaked.as_ref().is_none_or(|rebaked| !rebaked.is_empty()) {
        map.link_sources = link_sources;
        rebuild_graph_set(&mut map, graphs, rebaked);
    }
}

/// Whether a link has the same settings as before, and neither of its ends has moved noticeably.
fn is_same_link(old: &LinkSource, new: &LinkSource) -> bool {
    // Costs are compared as bits, or a NaN cost would count as a change in every tick.
    let settings =
        |link: NavLink| (link.end, link.cost.map(f32::to_bits), link.is_two_way, link.jump);
    let is_unmoved = |(old, new): (&Option<AreaPoint>, &Option<AreaPoint>)| match old.zip(*new) {
        Some((old, new)) => {
            old.area == new.area && old.point.distance(new.point) < LINK_MOVE_TOLERANCE
        }
        None => old == new,
    };
    (old.entity, settings(old.link)) == (new.entity, settings(new.link))
        && old.ends.iter().zip(&new.ends).all(is_unmoved)
}

/// Replaces the map's graph set with one of `graphs`, and projects the ends of every link onto them.
fn rebuild_graph_set(map: &mut NavMap, graphs: Vec<AreaGraph>, rebaked: Option<Vec<usize>>) {
    let revision = map.graph_set.revision.wrapping_add(1);
    // `NavMap::locate` reads the graph set, so install the new graphs first, without links.
    map.graph_set = Arc::new(GraphSet { graphs: graphs.clone(), revision, ..default() });
    let mut links = Vec::new();
    for &LinkSource { entity, link, ends } in &map.link_sources {
        let [Some(from), Some(to)] = ends.map(|end| map.to_world(end?)) else {
            continue;
        };
        let cost = link.cost.filter(|cost| *cost >= 0.0).unwrap_or(from.distance(to));
        let (cost, jump) = (cost.min(MAX_LINK_COST), link.jump);
        // The link is added once for each agent size that has an area at its start.
        let mut radii = Vec::from_iter(map.areas_at(from).map(|area| area.agent_radius));
        radii.sort_by(f32::total_cmp);
        radii.dedup();
        for radius in radii {
            let ends = [from, to].map(|end| map.locate(end, radius).first().copied());
            let [Some(from), Some(to)] = ends else { continue };
            links.push(ResolvedLink { entity, from, to, cost, jump });
            if link.is_two_way {
                links.push(ResolvedLink { entity, from: to, to: from, cost, jump });
            }
        }
    }
    let mut links_by_start = HashMap::<_, SmallVec<_>>::new();
    for (index, link) in links.iter().enumerate() {
        links_by_start.entry(link.from.key()).or_default().push(index);
    }
    map.graph_set = Arc::new(GraphSet { graphs, links, links_by_start, revision, rebaked });
}
