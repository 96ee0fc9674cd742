//! Decides which required extensions a level can do with, and rewrites valid glTF that the `gltf` crate would refuse.

use serde_json::{Value, json};

use super::file_json::{FileJson, Object};
use crate::{GltfLevelError, error::MESH_COMPRESSIONS};

/// Extensions that this crate or Bevy reads, but that the `gltf` crate doesn't know.
const KNOWN_EXTENSIONS: [&str; 13] = [
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    "KHR_implicit_shapes",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_specular",
    "KHR_node_visibility",
    "KHR_physics_rigid_bodies",
    "OMI_physics_body",
    "OMI_physics_gravity",
    "OMI_physics_joint",
    "OMI_physics_shape",
    "OMI_spawn_point",
];
/// An extension with one of these in its name changes only how a level looks, so the level can be played without it.
const COSMETIC_EXTENSIONS: [&str; 4] =
    ["_materials_", "_texture_", "_lights_", "KHR_animation_pointer"];

/// The most vectors of zeros that an accessor without data may stand for.
const MAX_ZEROS: u64 = 1 << 22;

/// Refuses a file that can't be played without an extension that we can't read. Returns a warning for each required
/// extension that is ignored.
pub(super) fn check_extensions(json: &FileJson) -> Result<Vec<String>, GltfLevelError> {
    let mut warnings = Vec::new();
    for name in json.list::<String>("extensionsRequired")? {
        let mut known = KNOWN_EXTENSIONS.iter().chain(gltf::json::extensions::ENABLED_EXTENSIONS);
        if known.any(|known| *known == name) {
            continue;
        }
        if !COSMETIC_EXTENSIONS.iter().any(|part| name.contains(part)) {
            return Err(GltfLevelError::UnsupportedExtension { name });
        }
        warnings.push(format!("It may look wrong: it requires `{name}`, which is left out"));
    }
    Ok(warnings)
}

/// A file that compresses its meshes, but doesn't list that extension as required, claims to have plain meshes too. If
/// it then reads as damaged, the compression is the cause to report.
pub(super) fn blame_compression(json: &FileJson, error: GltfLevelError) -> GltfLevelError {
    match (error, compression(json)) {
        (GltfLevelError::Damaged { .. }, Some(name)) => {
            GltfLevelError::UnsupportedExtension { name }
        }
        (error, _) => error,
    }
}

/// The extension that a file compresses its meshes with.
fn compression(json: &FileJson) -> Option<String> {
    let used = json.list::<String>("extensionsUsed").unwrap_or_default();
    used.into_iter().find(|it| MESH_COMPRESSIONS.iter().any(|(name, _)| name == it))
}

/// Gives the vectors that have no data a buffer of zeros, which is what they stand for unless they are compressed.
/// Blender can write a shape key that moves nothing in this way.
pub(super) fn fill_empty_accessors(json: &mut FileJson) -> Result<(), GltfLevelError> {
    let mut accessors = json.list::<Value>("accessors")?;
    let count = |it: &Value| it["count"].as_u64().filter(|count| *count <= MAX_ZEROS);
    let is_empty = |it: &Value| {
        it["bufferView"].is_null()
            && it["sparse"].is_null()
            && it["type"] == "VEC3"
            && count(it).is_some()
    };
    let longest = accessors.iter().filter(|it| is_empty(it)).filter_map(count).max();
    let Some(longest) = longest.filter(|_| compression(json).is_none()) else {
        return Ok(());
    };
    let (mut views, mut buffers) = (json.list("bufferViews")?, json.list("buffers")?);
    accessors
        .iter_mut()
        .filter(|it| is_empty(it))
        .for_each(|it| it["bufferView"] = views.len().into());
    views.push(json!({"buffer": buffers.len(), "byteLength": 12 * longest}));
    let uri = format!("data:application/octet-stream;base64,{}", "A".repeat(16 * longest as usize));
    buffers.push(json!({"uri": uri, "byteLength": 12 * longest}));
    json.set_list("accessors", &accessors)?;
    json.set_list("bufferViews", &views)?;
    json.set_list("buffers", &buffers)
}

/// Gives each empty scene a list of nodes. That list is optional in glTF, but not in the `gltf` crate.
pub(super) fn fill_empty_scenes(json: &mut FileJson) -> Result<(), GltfLevelError> {
    let mut scenes = json.list::<Object>("scenes")?;
    if scenes.iter().all(|scene| scene.contains_key("nodes")) {
        return Ok(());
    }
    for scene in &mut scenes {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    json.set_list("scenes", &scenes)
}

/// Removes the animation channels that have no node, as glTF says to. `KHR_animation_pointer` writes them, for example
/// to animate a colour.
pub(super) fn remove_channels_without_nodes(json: &mut FileJson) -> Result<(), GltfLevelError> {
    let (mut animations, mut is_changed) = (json.list::<Object>("animations")?, false);
    for channels in animations.iter_mut().filter_map(|it| it.get_mut("channels")?.as_array_mut()) {
        let count = channels.len();
        channels.retain(|it| !it["target"]["node"].is_null() && it["target"]["path"] != "pointer");
        is_changed |= channels.len() < count;
    }
    if is_changed { json.set_list("animations", &animations) } else { Ok(()) }
}
