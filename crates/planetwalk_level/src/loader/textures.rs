//! Chooses each texture's image, and removes the textures that have no usable one. Bevy's loader would fail the whole
//! file, or never draw the meshes that have such a texture.

use std::collections::{BTreeSet, HashMap, hash_map::Entry};

use serde_json::Value;

use super::{
    file_json::{FileJson, Object},
    files::LinkedFiles,
};
use crate::GltfLevelError;

/// Points each texture at its WebP image, or else at its plain one. A texture whose image files are missing or too
/// large is removed. Returns a warning for each cause of that.
pub(super) async fn choose_images(
    json: &mut FileJson<'_>,
    files: &LinkedFiles<'_>,
) -> Result<BTreeSet<String>, GltfLevelError> {
    #[derive(serde::Deserialize)]
    struct Image {
        uri: Option<String>,
    }
    let (images, textures) = (json.list::<Image>("images")?, json.list::<Object>("textures")?);
    let (mut checked, mut warnings, mut chosen) = (HashMap::new(), BTreeSet::new(), Vec::new());
    for texture in &textures {
        let webp = texture.get("extensions").map(|it| &it["EXT_texture_webp"]["source"]);
        let sources = [webp, texture.get("source")].map(|it| it.and_then(Value::as_u64));
        let mut outcome = Err("its image is no PNG, JPEG or WebP".to_owned());
        for source in sources.into_iter().flatten() {
            if let Entry::Vacant(entry) = checked.entry(source) {
                // An index that is out of range has no file to check, and is left for validation to report.
                let uri = images.get(source as usize).and_then(|image| image.uri.as_deref());
                entry.insert(files.check(uri.as_slice()).await);
            }
            outcome = checked[&source].as_ref().map(|()| source).map_err(ToString::to_string);
            if outcome.is_ok() {
                break;
            }
        }
        if let Err(cause) = &outcome {
            warnings.insert(format!("One of its textures is left out: {cause}"));
        }
        chosen.push(outcome.ok());
    }
    set_images(json, textures, &chosen)?;
    Ok(warnings)
}

/// Removes every texture.
pub(super) fn remove_all(json: &mut FileJson) -> Result<(), GltfLevelError> {
    let textures = json.list::<Object>("textures")?;
    let images = vec![None; textures.len()];
    set_images(json, textures, &images)
}

/// Gives each of the file's `textures` the image with the index in `images`. `None` removes the texture.
fn set_images(
    json: &mut FileJson,
    textures: Vec<Object>,
    images: &[Option<u64>],
) -> Result<(), GltfLevelError> {
    let is_set = |(texture, image): (&Object, &Option<u64>)| {
        image.is_some() && texture.get("source").and_then(Value::as_u64) == *image
    };
    if textures.iter().zip(images).all(is_set) {
        return Ok(());
    }
    let (mut kept, mut new_indices) = (Vec::new(), Vec::new());
    for (mut texture, image) in textures.into_iter().zip(images) {
        new_indices.push(image.map(|_| kept.len()));
        if let Some(image) = *image {
            texture.insert("source".into(), image.into());
            kept.push(texture);
        }
    }
    let mut materials = json.list::<Object>("materials")?;
    materials.iter_mut().for_each(|material| renumber(material, &new_indices));
    json.set_list("textures", &kept)?;
    json.set_list("materials", &materials)
}

/// Updates the references to textures in a material, and in its extensions.
fn renumber(material: &mut Object, new_indices: &[Option<usize>]) {
    material.retain(|name, value| {
        let Some(fields) = value.as_object_mut().filter(|_| name != "extras") else {
            return true;
        };
        let Some(index) = fields.get_mut("index").filter(|_| name.ends_with("Texture")) else {
            renumber(fields, new_indices);
            return true;
        };
        let new_index = index.as_u64().and_then(|old| *new_indices.get(old as usize)?);
        new_index.map(|new_index| *index = new_index.into()).is_some()
    });
}
