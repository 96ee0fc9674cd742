//! Races the navigation bake against the `rerecast` crate, a port of Recast, on the same triangles and one thread.

use std::{error::Error, time::Instant};

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use rerecast::{AreaType, ConfigBuilder, DetailNavmesh, HeightfieldBuilder, TriMesh};

use crate::{
    bake_levels::{LEVELS, Level},
    headless,
    race::Timings,
};

/// How many times each contender bakes each level, in turns.
const TURNS: usize = 3;
/// The side and the height of Recast's cells, in metres.
const CELL_SIZE: f32 = 0.15;
const CELL_HEIGHT: f32 = 0.1;

/// The result on one level.
pub struct BakeRace {
    /// The level's name.
    pub name: &'static str,
    /// The size of our graph.
    pub nodes: usize,
    /// The median seconds of our bake, and of Recast's.
    pub seconds: [f64; 2],
}

/// Races on each level, or says why a run doesn't count.
pub fn race_bakes() -> impl Iterator<Item = Result<BakeRace, String>> {
    LEVELS
        .into_iter()
        .map(|(name, build)| race_on(name, &build()).map_err(|fault| format!("{name}: {fault}")))
}

fn race_on(name: &'static str, level: &Level) -> Result<BakeRace, Box<dyn Error>> {
    let mut app = headless(|app| _ = app.add_plugins(NavigationPlugin));
    let collider = Collider::trimesh(level.vertices.clone(), level.triangles.clone());
    let area = app.world_mut().spawn((RigidBody::Static, collider)).id();
    app.update();
    app.world_mut().entity_mut(area).insert(NavArea::default());

    let (mut seconds, mut nodes) = ([Vec::new(), Vec::new()], 0);
    for _ in 0..TURNS {
        let start = Instant::now();
        let graph = NavGraph::bake(app.world_mut(), area)?;
        seconds[0].push(start.elapsed().as_secs_f64());
        graph.path(level.trip[0], level.trip[1]).ok_or("our graph has no path across the level")?;
        nodes = graph.node_count();

        let mesh = recast_mesh(level);
        let start = Instant::now();
        let navmesh = bake_with_recast(mesh)?;
        seconds[1].push(start.elapsed().as_secs_f64());
        navmesh.meshes.first().ok_or("Recast's navmesh is empty")?;
    }
    Ok(BakeRace { name, nodes, seconds: seconds.map(|it| Timings::new(it).percentile(50)) })
}

fn recast_mesh(level: &Level) -> TriMesh {
    TriMesh {
        vertices: level.vertices.iter().map(|it| it.to_array().into()).collect(),
        indices: level.triangles.iter().map(|it| (*it).into()).collect(),
        area_types: vec![AreaType::NOT_WALKABLE; level.triangles.len()],
    }
}

/// Recast's usual pipeline for one mesh without tiles, for an agent like the default walker.
fn bake_with_recast(mut mesh: TriMesh) -> Result<DetailNavmesh, Box<dyn Error>> {
    let walker = Walker::default();
    let config = ConfigBuilder {
        cell_size_fraction: walker.radius / CELL_SIZE,
        cell_height_fraction: walker.radius / CELL_HEIGHT,
        agent_height: walker.height,
        agent_radius: walker.radius,
        walkable_climb: walker.step_height,
        walkable_slope_angle: walker.max_slope,
        aabb: mesh.compute_aabb().ok_or("the level is empty")?,
        ..default()
    }
    .build();
    mesh.mark_walkable_triangles(config.walkable_slope_angle);
    let (aabb, cell_size, cell_height) = (config.aabb, config.cell_size, config.cell_height);
    let mut heightfield = HeightfieldBuilder { aabb, cell_size, cell_height }.build()?;
    heightfield.populate_from_trimesh(mesh, config.walkable_height, config.walkable_climb)?;
    let mut compact = heightfield.into_compact(config.walkable_height, config.walkable_climb)?;
    compact.erode_walkable_area(config.walkable_radius);
    compact.build_distance_field();
    compact.build_regions(0, config.min_region_area, config.merge_region_area)?;
    let contours = compact.build_contours(
        config.max_simplification_error,
        config.max_edge_len,
        config.contour_flags,
    );
    let polygons = contours.into_polygon_mesh(config.max_vertices_per_polygon)?;
    Ok(DetailNavmesh::new(
        &polygons,
        &compact,
        config.detail_sample_dist,
        config.detail_sample_max_error,
    )?)
}
