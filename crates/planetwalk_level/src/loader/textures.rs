//! Removes the textures from a glTF file, so that a level whose images can't be decoded still loads.

use std::{borrow::Cow, error::Error};

use serde_json::Value;

/// Rewrites a `.gltf` or `.glb` file without its textures, and without the materials' references to them.
pub(super) fn without_textures(bytes: &[u8]) -> Result<Vec<u8>, Box<dyn Error + Send + Sync>> {
    fn strip(material: &mut Value) {
        if let Value::Object(fields) = material {
            fields.retain(|name, _| !name.ends_with("Texture"));
            fields.values_mut().for_each(strip);
        }
    }
    let binary = bytes.starts_with(b"glTF").then(|| gltf::Glb::from_slice(bytes)).transpose()?;
    let mut root: serde_json::Map<String, Value> =
        serde_json::from_slice(binary.as_ref().map_or(bytes, |binary| &binary.json))?;
    root.remove("textures");
    root.get_mut("materials").and_then(Value::as_array_mut).into_iter().flatten().for_each(strip);
    let json = serde_json::to_vec(&root)?;
    Ok(match binary {
        Some(binary) => gltf::Glb { json: Cow::Owned(json), ..binary }.to_vec()?,
        None => json,
    })
}
