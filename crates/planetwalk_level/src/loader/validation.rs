//! Refuses a file that is damaged or too large, before Bevy's loader would panic or labour over it.

use gltf::{Accessor, Document, Gltf, json, mesh::Mode};

use crate::plan::name_of;

pub(super) const MOST_BYTES: u64 = 512 << 20;
const MOST_NODES: usize = 200_000;
/// Each use of a mesh counts.
const MOST_TRIANGLES: usize = 20_000_000;
/// Bevy's loader recurses through the hierarchy.
const DEEPEST: usize = 100;

/// Those that the `gltf` crate doesn't know, and would refuse if a file requires them.
const KNOWN_EXTENSIONS: [&str; 9] = [
    "KHR_implicit_shapes",
    "KHR_physics_rigid_bodies",
    "OMI_physics_body",
    "OMI_physics_gravity",
    "OMI_physics_joint",
    "OMI_physics_shape",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_specular",
];

pub(super) fn parse(bytes: &[u8]) -> Result<Document, String> {
    if bytes.len() as u64 > MOST_BYTES {
        return Err(format!("it is larger than the limit of {} MiB", MOST_BYTES >> 20));
    }
    if let Some(header) = bytes.strip_prefix(b"glTF") {
        let length = header.get(4..8).and_then(|it| it.try_into().ok()).map(u32::from_le_bytes);
        if length.is_none_or(|length| length < 20 || length as usize > bytes.len()) {
            return Err(format!("it is cut off after {} bytes", bytes.len()));
        }
    }
    let file = Gltf::from_slice_without_validation(bytes).map_err(|error| match error {
        gltf::Error::Deserialize(error) if error.is_eof() => format!("it is cut off: {error}"),
        error => format!("it is no valid glTF: {error}"),
    })?;
    let mut root = file.document.into_json();
    if root.nodes.len() > MOST_NODES {
        return Err(format!("it has {} nodes, and the limit is {MOST_NODES}", root.nodes.len()));
    }
    root.extensions_required.retain(|name| !KNOWN_EXTENSIONS.contains(&name.as_str()));
    let is_unknown =
        |name: &&String| !json::extensions::ENABLED_EXTENSIONS.contains(&name.as_str());
    if let Some(name) = root.extensions_required.iter().find(is_unknown) {
        return Err(format!("it requires `{name}`, which Bevy can't read: export it without that"));
    }
    // The crate's own validation follows these without a check.
    let primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let mut attributes = primitives.flat_map(|primitive| primitive.attributes.values());
    if let Some(index) = attributes.find(|index| index.value() >= root.accessors.len()) {
        return Err(format!("a mesh's accessor index {index} is out of range"));
    }
    let document = Document::from_json(root).map_err(|error| error.to_string())?;
    document.accessors().try_for_each(|accessor| check_accessor(&accessor))?;
    check_hierarchy(&document)?;
    check_size(&document)?;
    Ok(document)
}

fn check_accessor(accessor: &Accessor) -> Result<(), String> {
    let (count, size) = (accessor.count(), accessor.size());
    let fits = accessor.view().is_none_or(|view| {
        let stride = view.stride().unwrap_or(size);
        let span = stride.saturating_mul(count.saturating_sub(1)).saturating_add(size);
        stride >= size
            && accessor.offset().saturating_add(span) <= view.length()
            && view.offset().saturating_add(view.length()) <= view.buffer().length()
    });
    if count > 3 * MOST_TRIANGLES {
        return Err(format!("a mesh has more than the limit of {MOST_TRIANGLES} triangles"));
    }
    let is_sound = fits && count > 0 && accessor.sparse().is_none_or(|sparse| sparse.count() > 0);
    let index = accessor.index();
    is_sound
        .then_some(())
        .ok_or_else(|| format!("accessor {index} is empty or out of its buffer's range"))
}

fn check_hierarchy(document: &Document) -> Result<(), String> {
    let mut parents = vec![None; document.nodes().len()];
    for node in document.nodes() {
        for child in node.children() {
            if parents[child.index()].replace(node.index()).is_some() {
                return Err(format!("node `{}` has two parents", name_of(&child)));
            }
        }
    }
    for node in document.nodes() {
        let mut above = std::iter::successors(Some(node.index()), |node| parents[*node]);
        if above.nth(DEEPEST).is_some() {
            let name = name_of(&node);
            return Err(format!(
                "node `{name}` is its own ancestor, or deeper than the limit of {DEEPEST}"
            ));
        }
        let matrix = node.transform().matrix();
        if !matrix.as_flattened().iter().all(|number| (number * number).is_finite()) {
            return Err(format!("node `{}` has a transform that is not finite", name_of(&node)));
        }
    }
    let mut listed_in = vec![None; parents.len()];
    for (scene, root) in
        document.scenes().flat_map(|it| it.nodes().map(move |root| (it.index(), root)))
    {
        if parents[root.index()].is_some() || listed_in[root.index()].replace(scene) == Some(scene)
        {
            return Err(format!("node `{}` is in its scene twice", name_of(&root)));
        }
    }
    Ok(())
}

fn check_size(document: &Document) -> Result<(), String> {
    let triangles_in = |primitive: gltf::Primitive| {
        let corners = primitive.indices().or(primitive.get(&gltf::Semantic::Positions));
        corners.map_or(0, |it| it.count() / if primitive.mode() == Mode::Triangles { 3 } else { 1 })
    };
    let sizes: Vec<usize> =
        document.meshes().map(|mesh| mesh.primitives().map(triangles_in).sum()).collect();
    let used = document.nodes().filter_map(|node| Some(sizes[node.mesh()?.index()]));
    match used.fold(0, usize::saturating_add).max(sizes.iter().sum()) {
        count if count > MOST_TRIANGLES => {
            Err(format!("it has {count} triangles, and the limit is {MOST_TRIANGLES}"))
        }
        _ => Ok(()),
    }
}
