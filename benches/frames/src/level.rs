//! The cost of spawning a glTF level, by its number of objects.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use serde_json::json;

use crate::{Outcome, headless, time_frame};

const TIME_LIMIT: Duration = Duration::from_secs(300);
/// Avian takes in the new colliders in the first ticks, so this many frames after the level is ready count too.
const FRAMES_AFTER: usize = 8;
/// The objects share this many meshes, of 320 triangles each.
const MESHES: u32 = 20;

#[derive(Resource)]
struct IsReady;

/// Writes `level.gltf`, with `count` static rocks in a grid.
fn write_level(folder: &Path, count: u32) -> Outcome<()> {
    let mesh = Sphere::new(1.0).mesh().ico(3)?;
    let vertices = mesh.attribute(Mesh::ATTRIBUTE_POSITION).and_then(|it| it.as_float3());
    let (vertices, indices) = vertices.zip(mesh.indices()).ok_or("a sphere has no triangles")?;
    let mut bytes = Vec::from_iter(vertices.as_flattened().iter().flat_map(|it| it.to_le_bytes()));
    let vertex_bytes = bytes.len();
    bytes.extend(indices.iter().flat_map(|index| (index as u32).to_le_bytes()));
    let row = count.isqrt();
    let nodes = (0..count).map(|node| {
        json!({"name": format!("Rock{node}"), "mesh": node % MESHES, "translation": [4 * (node / row), 0, 4 * (node % row)]})
    });
    let primitive =
        json!({"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 0}, "indices": 1}]});
    let file = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": Vec::from_iter(0..count)}],
        "nodes": Vec::from_iter(nodes),
        "meshes": vec![primitive; MESHES as usize],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": vertices.len(), "min": [-1, -1, -1], "max": [1, 1, 1]},
            {"bufferView": 1, "componentType": 5125, "type": "SCALAR", "count": indices.len()},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": vertex_bytes},
            {"buffer": 0, "byteOffset": vertex_bytes, "byteLength": bytes.len() - vertex_bytes},
        ],
        "buffers": [{"uri": "level.bin", "byteLength": bytes.len()}],
    });
    std::fs::write(folder.join("level.bin"), bytes)?;
    Ok(std::fs::write(folder.join("level.gltf"), file.to_string())?)
}

/// The milliseconds until the level is ready, and those of the longest frame.
fn time_spawn(count: u32) -> Outcome<(f64, f64)> {
    let folder = tempfile::tempdir()?;
    write_level(folder.path(), count)?;
    let mut app = headless(folder.path().to_string_lossy().into_owned());
    app.add_observer(|_: On<GltfLevelReady>, mut commands: Commands| {
        commands.insert_resource(IsReady)
    });
    let (start, mut longest) = (Instant::now(), 0.0_f64);
    app.world_mut().spawn(GltfLevel::new("level.gltf"));
    while !app.world().contains_resource::<IsReady>() {
        if start.elapsed() > TIME_LIMIT {
            return Err("the level never became ready".into());
        }
        longest = longest.max(time_frame(&mut app));
    }
    let until_ready = 1e3 * start.elapsed().as_secs_f64();
    let longest = (0..FRAMES_AFTER).map(|_| time_frame(&mut app)).fold(longest, f64::max);
    let world = app.world_mut();
    if world.query::<&Collider>().iter(world).count() != count as usize {
        return Err("not every object is solid".into());
    }
    Ok((until_ready, longest))
}

pub fn print_table() -> Outcome<()> {
    println!("\n| A level's spawn | Until it is ready, ms | Longest frame, ms |");
    println!("|---|--:|--:|");
    for count in [100, 1000, 10_000] {
        let (until_ready, longest) = time_spawn(count)?;
        println!("| {count} objects | {until_ready:.0} | {longest:.0} |");
    }
    Ok(())
}
