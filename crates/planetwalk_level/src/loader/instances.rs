//! Rewrites `EXT_mesh_gpu_instancing` as one child node for each instance. Bevy then draws them all, in batches, and
//! each gets its physics as any other node does.

use std::{
    borrow::Cow,
    collections::{HashMap, hash_map::Entry},
};

use bevy::prelude::*;
use gltf::{
    Accessor, Document,
    accessor::{DataType, Dimensions, Item, Iter},
};
use serde_json::{Value, json};

use super::{
    file_json::{FileJson, Object},
    files::{self, LinkedFiles},
    validation,
};
use crate::{GltfLevelError, physics_description::name_of};

const EXTENSION: &str = "EXT_mesh_gpu_instancing";

/// The contents of the buffers that hold instances, by index.
type Buffers<'b> = HashMap<usize, Cow<'b, [u8]>>;

/// A node with instances, and the accessors of their transforms.
struct Batch<'d> {
    node: gltf::Node<'d>,
    count: usize,
    translations: Option<Accessor<'d>>,
    rotations: Option<Accessor<'d>>,
    scales: Option<Accessor<'d>>,
}

/// Appends a node for each instance to the file's nodes. Returns whether there were any.
pub(super) async fn expand(
    json: &mut FileJson<'_>,
    document: &Document,
    files: &LinkedFiles<'_>,
) -> Result<bool, GltfLevelError> {
    let accessors: Vec<_> = document.accessors().collect();
    let batches = document.nodes().filter_map(|node| Batch::new(node, &accessors).transpose());
    let batches: Vec<_> = batches.collect::<Result<_, _>>()?;
    if batches.is_empty() {
        return Ok(false);
    }
    let counts = batches.iter().map(|batch| batch.count);
    validation::check_node_count(counts.fold(document.nodes().len(), usize::saturating_add))?;

    let mut buffers = Buffers::new();
    for buffer in Vec::from_iter(batches.iter().flat_map(Batch::buffers)) {
        if let Entry::Vacant(entry) = buffers.entry(buffer.index()) {
            entry.insert(files.read_buffer(&buffer, json.binary_chunk()).await?);
        }
    }
    let (mut nodes, mut added_bytes) = (json.list::<Value>("nodes")?, 0);
    for batch in &batches {
        let (first, name) = (nodes.len(), name_of(&batch.node));
        let transforms = batch
            .transforms(&buffers)
            .ok_or_else(|| damaged(&batch.node, "are of the wrong type, cut off or not finite"))?;
        let Some(parent) = nodes[batch.node.index()].as_object_mut() else {
            continue;
        };
        let shared = take_shared_parts(parent);
        let children = batch.node.children().map(|child| child.index());
        parent.insert("children".into(), children.chain(first..first + batch.count).collect());
        added_bytes += (shared.to_string().len() + name.len()) as u64 * batch.count as u64;
        files::check_size(added_bytes, "with its instances, it is")?;
        nodes.extend(transforms.into_iter().enumerate().map(|(index, transform)| {
            let mut node = shared.clone();
            // A save finds a body again by its name, so each instance has its own.
            node["name"] = format!("{name}.{index}").into();
            node["translation"] = json!(transform.translation.to_array());
            node["rotation"] = json!(transform.rotation.to_array());
            node["scale"] = json!(transform.scale.to_array());
            node
        }));
    }
    json.set_list("nodes", &nodes)?;
    Ok(true)
}

/// Takes from a node what each of its instances has instead: the mesh, and the collider that goes with it.
fn take_shared_parts(node: &mut Object) -> Value {
    let parts = ["mesh", "skin", "weights"].into_iter().filter_map(|it| node.remove_entry(it));
    let mut shared = Value::Object(parts.collect());
    for extension in ["KHR_physics_rigid_bodies", "OMI_physics_body"] {
        let body = node.get_mut("extensions").and_then(|it| it.get_mut(extension)?.as_object_mut());
        // A collider that is made from a node's meshes finds the instances by itself.
        let has_shape = |body: &&mut Object| {
            body.get("collider").is_some_and(|it| it["geometry"]["node"].is_null())
        };
        if let Some(collider) = body.filter(has_shape).and_then(|body| body.remove("collider")) {
            shared["extensions"][extension]["collider"] = collider;
        }
    }
    shared
}

impl<'d> Batch<'d> {
    /// Returns `None` for a node that has no instances, or no mesh to make them of.
    fn new(
        node: gltf::Node<'d>,
        accessors: &[Accessor<'d>],
    ) -> Result<Option<Self>, GltfLevelError> {
        let attributes = node.mesh().and(node.extension_value(EXTENSION));
        let attributes = attributes.and_then(|it| it["attributes"].as_object());
        let Some(attributes) = attributes.filter(|it| !it.is_empty()) else {
            return Ok(None);
        };
        let look_up = |index: &Value| accessors.get(usize::try_from(index.as_u64()?).ok()?);
        let counts = attributes.values().map(|index| look_up(index).map(Accessor::count));
        let count = counts.reduce(|a, b| a.filter(|_| a == b)).flatten().ok_or_else(|| {
            damaged(&node, "have accessors that are out of range, or of different lengths")
        })?;
        let [translations, rotations, scales] = ["TRANSLATION", "ROTATION", "SCALE"]
            .map(|name| attributes.get(name).and_then(look_up).cloned());
        Ok(Some(Self { node, count, translations, rotations, scales }))
    }

    fn buffers(&self) -> Vec<gltf::Buffer<'d>> {
        let accessors = [&self.translations, &self.rotations, &self.scales].into_iter().flatten();
        let views = accessors.flat_map(|accessor| {
            let sparse = accessor.sparse().map(|it| [it.indices().view(), it.values().view()]);
            sparse.into_iter().flatten().chain(accessor.view())
        });
        views.map(|view| view.buffer()).collect()
    }

    /// Each instance's transform relative to the node, or `None` if the data is damaged.
    fn transforms(&self, buffers: &Buffers) -> Option<Vec<Transform>> {
        let vectors = |accessor: &Option<Accessor>, default: Vec3| match accessor {
            None => Some(vec![default; self.count]),
            Some(it) if (it.data_type(), it.dimensions()) == (DataType::F32, Dimensions::Vec3) => {
                read(it, buffers, |vector: [f32; 3]| Vec3::from(vector))
            }
            Some(_) => None,
        };
        // A rotation is normalized below, so the scale of its integers doesn't matter.
        let rotations =
            match self.rotations.as_ref().map(|it| (it, it.data_type(), it.dimensions())) {
                None => vec![[0.0, 0.0, 0.0, 1.0]; self.count],
                Some((it, DataType::F32, Dimensions::Vec4)) => read(it, buffers, |q: [f32; 4]| q)?,
                Some((it, DataType::I16, Dimensions::Vec4)) => {
                    read(it, buffers, |q: [i16; 4]| q.map(f32::from))?
                }
                Some((it, DataType::I8, Dimensions::Vec4)) => {
                    read(it, buffers, |q: [i8; 4]| q.map(f32::from))?
                }
                Some(_) => return None,
            };
        let translations = vectors(&self.translations, Vec3::ZERO)?;
        let scales = vectors(&self.scales, Vec3::ONE)?;
        let transform = |index: usize| {
            let rotation = Vec4::from(*rotations.get(index)?).normalize_or(Vec4::W);
            let (translation, scale) = (*translations.get(index)?, *scales.get(index)?);
            Some(Transform { translation, rotation: Quat::from_vec4(rotation), scale })
                .filter(Transform::is_finite)
        };
        (0..self.count).map(transform).collect()
    }
}

/// Reads an accessor whose elements are of the type `T`.
fn read<T: Item, U>(accessor: &Accessor, buffers: &Buffers, convert: fn(T) -> U) -> Option<Vec<U>> {
    let items = Iter::<T>::new(accessor.clone(), |it| buffers.get(&it.index()).map(|it| &**it))?;
    Some(items.take(accessor.count()).map(convert).collect())
}

fn damaged(node: &gltf::Node, fault: &str) -> GltfLevelError {
    GltfLevelError::damaged(format!("node `{}`: its instances {fault}", name_of(node)))
}
