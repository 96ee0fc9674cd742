//! Keeps the [`NavMap`] in step with the world's areas, graphs and off-mesh links.

use std::sync::Arc;

use bevy::prelude::*;
use planetwalk_collision::WorldPoses;
use planetwalk_core::{SettingError, Warnings};
use planetwalk_moves::ClimbableSurfaces;

use super::{
    anchoring::Anchors,
    graph_set::{AreaGraph, GraphSet},
    joins::{AreaPair, update_joins},
    links::LinkSource,
    nav_map::NavMap,
    placed_area::PlacedArea,
};
use crate::{NavArea, NavAreaStatus, NavGraph, NavLink, NavShape};

/// Updates each area's world pose, and replaces whatever part of the graph set has changed.
pub(crate) fn update_nav_map(
    areas: Query<(Entity, &NavArea, &NavAreaStatus, Option<&NavGraph>)>,
    links: Query<(Entity, &NavLink)>,
    with_transform: Query<(), With<Transform>>,
    poses: WorldPoses,
    anchors: Anchors,
    ladders: ClimbableSurfaces,
    warnings: Warnings,
    map: ResMut<NavMap>,
) {
    let (map, mut graphs) = (map.into_inner(), Vec::new());
    map.areas.clear();
    map.empty_areas.clear();
    for (entity, area, status, baked) in areas.iter().sort::<Entity>() {
        let (pose, body) = poses.get(entity);
        if *status == NavAreaStatus::Refused || !pose.is_finite() {
            continue;
        }
        let is_baked = baked.is_some() && *status == NavAreaStatus::Ready;
        let graph = baked.filter(|graph| graph.node_count() > 0);
        let list = if is_baked && graph.is_none() { &mut map.empty_areas } else { &mut map.areas };
        list.push(PlacedArea {
            entity,
            pose: pose.to_isometry(),
            body,
            shape: match (area.shape, baked) {
                (NavShape::Fitted, Some(graph)) => graph.0.scene.area.shape,
                // Until it is baked, a fitted area may turn out to hold anything.
                (NavShape::Fitted, None) => NavShape::Sphere { radius: f32::INFINITY },
                (shape, _) => shape.scaled(pose.scale),
            },
            agent_radius: area.walker.radius,
            graph: graph.map(|_| graphs.len()),
        });
        graphs.extend(graph.map(|graph| (entity, graph)));
    }
    map.areas.sort_by(|a, b| a.shape.half_size().length().total_cmp(&b.shape.half_size().length()));
    let has_new_graphs = replace_graphs(map, &graphs);

    let sources = Vec::from_iter(links.iter().sort::<Entity>().map(|(entity, link)| {
        if !with_transform.contains(link.end) {
            warnings.once::<NavLink>(
                entity,
                SettingError::new("end", "is no entity with a `Transform`"),
                "It leads nowhere.",
            );
        }
        let ends = [entity, link.end].map(|end| {
            let (pose, body) = with_transform.contains(end).then(|| poses.get(end))?;
            anchors.on_body(map, pose.translation, body)
        });
        LinkSource { entity, link: *link, ends }
    }));
    replace_links(map, sources, has_new_graphs, &ladders);

    let have_joins_changed =
        update_joins(&mut map.area_pairs, &map.areas, &map.graph_set, &ladders.query);
    if have_joins_changed || has_new_graphs {
        let links = map.area_pairs.iter().flat_map(AreaPair::links).copied().collect();
        let joins = map.graph_set.index(links);
        Arc::make_mut(&mut map.graph_set).joins = joins;
    }
}

/// Starts a new revision, without links, if `graphs` differ from the map's. Returns whether they do.
fn replace_graphs(map: &mut NavMap, graphs: &[(Entity, &NavGraph)]) -> bool {
    let old = &map.graph_set.graphs;
    let has_same_areas = old.iter().map(|it| it.area).eq(graphs.iter().map(|(area, _)| *area));
    let is_rebaked = |index: &usize| !Arc::ptr_eq(&old[*index].graph, &graphs[*index].1.0);
    let rebaked = has_same_areas.then(|| Vec::from_iter((0..old.len()).filter(is_rebaked)));
    if rebaked.as_ref().is_some_and(Vec::is_empty) {
        return false;
    }
    let graphs = graphs.iter().map(|&(area, NavGraph(graph))| {
        let kept = old.iter().find(|it| it.area == area && Arc::ptr_eq(&it.graph, graph));
        kept.cloned().unwrap_or_else(|| AreaGraph::new(area, graph.clone()))
    });
    let revision = map.graph_set.revision.wrapping_add(1);
    map.graph_set = Arc::new(GraphSet { graphs: graphs.collect(), revision, rebaked, ..default() });
    true
}

/// Projects the links that have changed onto the graphs, or all of them if the graphs are new.
fn replace_links(
    map: &mut NavMap,
    mut sources: Vec<LinkSource>,
    has_new_graphs: bool,
    ladders: &ClimbableSurfaces,
) {
    let old = if has_new_graphs { &[][..] } else { &map.link_sources };
    let unchanged = |source: &LinkSource| {
        let index = old.binary_search_by_key(&source.entity, |it| it.entity).ok()?;
        Some(old[index]).filter(|old| old.is_same_as(source))
    };
    if old.len() == sources.len() && sources.iter().all(|it| unchanged(it).is_some()) {
        return;
    }
    let mut links = Vec::new();
    for source in &mut sources {
        match unchanged(source) {
            Some(old) => {
                *source = old;
                links.extend(map.graph_set.authored.of_entity(old.entity));
            }
            None => links.extend(source.resolve(map, ladders)),
        }
    }
    let authored = map.graph_set.index(links);
    Arc::make_mut(&mut map.graph_set).authored = authored;
    map.link_sources = sources;
}
