//! Refuses a file that is damaged or too large, before Bevy's loader can panic on it or spend a long time on it.

use gltf::{Accessor, Document, mesh::Mode};

use super::file_json::FileJson;
use crate::{
    GltfLevelError,
    physics_description::{name_of, name_of_mesh},
};

/// The most nodes that a file may have. Each instance of a mesh counts as one.
const MAX_NODES: usize = 200_000;
/// The most triangles that a file may have. A mesh counts once for each node that uses it.
const MAX_TRIANGLES: usize = 20_000_000;
/// The most levels of nesting that nodes may have. Bevy's loader recurses through the hierarchy, and would overflow its
/// stack on a very deep one.
const MAX_DEPTH: usize = 100;

/// Parses and validates a file's JSON. No buffer is read.
pub(super) fn parse(json: &FileJson) -> Result<Document, GltfLevelError> {
    let mut root = json.to_root()?;
    check_node_count(root.nodes.len())?;
    // `compatibility` has checked these, and knows more of them than the `gltf` crate does.
    root.extensions_required.clear();
    // The `gltf` crate's own validation looks these accessors up without a bounds check, and would panic.
    let primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let mut attributes = primitives.flat_map(|primitive| primitive.attributes.values());
    if let Some(index) = attributes.find(|index| index.value() >= root.accessors.len()) {
        return Err(GltfLevelError::damaged(format!(
            "a mesh's accessor index {index} is out of range"
        )));
    }
    let document = Document::from_json(root).map_err(GltfLevelError::damaged)?;
    document.accessors().try_for_each(|accessor| check_accessor(&accessor))?;
    document.meshes().try_for_each(|mesh| check_modes(&mesh))?;
    check_hierarchy(&document)?;
    check_triangle_count(&document)?;
    Ok(document)
}

pub(super) fn check_node_count(count: usize) -> Result<(), GltfLevelError> {
    (count <= MAX_NODES).then_some(()).ok_or_else(|| {
        let message = format!("it has {count} nodes and instances, and the limit is {MAX_NODES}");
        GltfLevelError::limit_exceeded(message)
    })
}

/// Checks that Bevy can draw all of a mesh's primitives.
fn check_modes(mesh: &gltf::Mesh) -> Result<(), GltfLevelError> {
    let is_drawable =
        |it: gltf::Primitive| !matches!(it.mode(), Mode::TriangleFan | Mode::LineLoop);
    mesh.primitives().all(is_drawable).then_some(()).ok_or_else(|| {
        let name = name_of_mesh(mesh);
        let message = format!(
            "mesh `{name}` is a triangle fan or a line loop, and Bevy can't draw that primitive mode. Import the \
             file into Blender, and export it again"
        );
        GltfLevelError::UnsupportedFeature { message }
    })
}

/// Checks that an accessor is not empty, is not too large, and lies within its buffer view and its buffer.
fn check_accessor(accessor: &Accessor) -> Result<(), GltfLevelError> {
    let (count, size) = (accessor.count(), accessor.size());
    let fits = accessor.view().is_none_or(|view| {
        let stride = view.stride().unwrap_or(size);
        let span = stride.saturating_mul(count.saturating_sub(1)).saturating_add(size);
        stride >= size
            && accessor.offset().saturating_add(span) <= view.length()
            && view.offset().saturating_add(view.length()) <= view.buffer().length()
    });
    if count > 3 * MAX_TRIANGLES {
        let message = format!("a mesh has more than the limit of {MAX_TRIANGLES} triangles");
        return Err(GltfLevelError::limit_exceeded(message));
    }
    let is_valid = fits && count > 0 && accessor.sparse().is_none_or(|sparse| sparse.count() > 0);
    let index = accessor.index();
    if !is_valid {
        let message = format!("accessor {index} is empty or out of its buffer's range");
        return Err(GltfLevelError::damaged(message));
    }
    Ok(())
}

/// Checks that the nodes form trees of limited depth with finite transforms, and that no scene has a node twice.
fn check_hierarchy(document: &Document) -> Result<(), GltfLevelError> {
    let mut parents = vec![None; document.nodes().len()];
    for node in document.nodes() {
        for child in node.children() {
            if parents[child.index()].replace(node.index()).is_some() {
                let message = format!("node `{}` has two parents", name_of(&child));
                return Err(GltfLevelError::damaged(message));
            }
        }
    }
    for node in document.nodes() {
        let mut lineage = std::iter::successors(Some(node.index()), |node| parents[*node]);
        if lineage.nth(MAX_DEPTH).is_some() {
            let name = name_of(&node);
            let message = format!(
                "node `{name}` is its own ancestor, or deeper than the limit of {MAX_DEPTH}"
            );
            // Only a cycle gives a node more ancestors than the file has nodes.
            let is_cycle = lineage.nth(parents.len()).is_some();
            return Err(if is_cycle {
                GltfLevelError::damaged(message)
            } else {
                GltfLevelError::limit_exceeded(message)
            });
        }
        let matrix = node.transform().matrix();
        if !matrix.as_flattened().iter().all(|number| (number * number).is_finite()) {
            let message = format!("node `{}` has a transform that is not finite", name_of(&node));
            return Err(GltfLevelError::damaged(message));
        }
    }
    let mut listed_in = vec![None; parents.len()];
    for (scene, root) in
        document.scenes().flat_map(|it| it.nodes().map(move |root| (it.index(), root)))
    {
        if parents[root.index()].is_some() || listed_in[root.index()].replace(scene) == Some(scene)
        {
            let message = format!("node `{}` is in its scene twice", name_of(&root));
            return Err(GltfLevelError::damaged(message));
        }
    }
    Ok(())
}

/// Checks the triangle limit, both for the meshes as they are stored and for all their uses by nodes.
fn check_triangle_count(document: &Document) -> Result<(), GltfLevelError> {
    let triangles_in = |primitive: gltf::Primitive| {
        let vertices = primitive.indices().or(primitive.get(&gltf::Semantic::Positions));
        vertices
            .map_or(0, |it| it.count() / if primitive.mode() == Mode::Triangles { 3 } else { 1 })
    };
    let sizes: Vec<usize> =
        document.meshes().map(|mesh| mesh.primitives().map(triangles_in).sum()).collect();
    let used = document.nodes().filter_map(|node| Some(sizes[node.mesh()?.index()]));
    match used.fold(0, usize::saturating_add).max(sizes.iter().sum()) {
        count if count > MAX_TRIANGLES => {
            let message = format!("it has {count} triangles, and the limit is {MAX_TRIANGLES}");
            Err(GltfLevelError::limit_exceeded(message))
        }
        _ => Ok(()),
    }
}
