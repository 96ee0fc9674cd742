//! Gives a node that has its own morph weights a copy of its mesh with those weights. Bevy draws only a mesh's weights,
//! and colliders are built once for each mesh.

use std::collections::HashMap;

use gltf::Document;
use serde_json::json;

use super::{
    file_json::{FileJson, Object},
    files,
};
use crate::GltfLevelError;

/// Appends the copies to the file's meshes. Returns whether there were any.
pub(super) fn move_to_meshes(
    json: &mut FileJson,
    document: &Document,
) -> Result<bool, GltfLevelError> {
    let overrides = document.nodes().filter_map(|node| {
        let (mesh, weights) = node.mesh().zip(node.weights())?;
        (mesh.weights() != Some(weights)).then_some((node.index(), mesh.index(), weights))
    });
    let overrides: Vec<_> = overrides.collect();
    if overrides.is_empty() {
        return Ok(false);
    }
    let (mut nodes, mut meshes) = (json.list::<Object>("nodes")?, json.list::<Object>("meshes")?);
    let (mut copies, mut added_bytes) = (HashMap::new(), 0);
    for (node, mesh, weights) in overrides {
        let key = (mesh, Vec::from_iter(weights.iter().map(|weight| weight.to_bits())));
        let copy = *copies.entry(key).or_insert(meshes.len());
        if copy == meshes.len() {
            let mut mesh = meshes[mesh].clone();
            mesh.insert("weights".into(), json!(weights));
            added_bytes += json!(mesh).to_string().len() as u64;
            files::check_size(added_bytes, "with a mesh for each set of morph weights, it is")?;
            meshes.push(mesh);
        }
        nodes[node].insert("mesh".into(), copy.into());
    }
    json.set_list("nodes", &nodes)?;
    json.set_list("meshes", &meshes)?;
    Ok(true)
}
