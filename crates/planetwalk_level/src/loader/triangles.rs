//! Reads a mesh's triangles from the file's buffers. Bevy's `Mesh` can't be used for this, since it may have lost its
//! indices or exist only on the GPU.

use bevy::prelude::*;
use gltf::{
    Primitive, Semantic,
    accessor::{DataType, Dimensions},
    mesh::Mode,
};

use crate::colliders::Triangles;

/// Reads and validates one primitive, in the shape that its mesh's morph `weights` give it. Only triangle lists and
/// strips give faces: lines and points give just vertices.
///
/// An error is the end of a sentence that begins with the mesh's name.
pub(super) fn read_triangles(
    primitive: &Primitive,
    weights: &[f32],
    buffers: &[Vec<u8>],
) -> Result<Triangles, String> {
    let positions = primitive.get(&Semantic::Positions).ok_or("has no positions")?;
    let is_index = |it: gltf::Accessor| {
        it.dimensions() == Dimensions::Scalar
            && matches!(it.data_type(), DataType::U8 | DataType::U16 | DataType::U32)
    };
    let is_vector = |it: &gltf::Accessor| {
        (it.data_type(), it.dimensions()) == (DataType::F32, Dimensions::Vec3)
    };
    let targets =
        primitive.morph_targets().flat_map(|it| [it.positions(), it.normals(), it.tangents()]);
    let targets: Vec<_> = targets.flatten().collect();
    if !is_vector(&positions)
        || !targets.iter().all(is_vector)
        || !primitive.indices().is_none_or(is_index)
    {
        return Err("has positions or indices of the wrong type".into());
    }
    let mut attributes = primitive.attributes().map(|(_, accessor)| accessor).chain(targets);
    if attributes.any(|accessor| accessor.count() != positions.count()) {
        return Err("has attributes of different lengths".into());
    }

    let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(Vec::as_slice));
    let mut vertices: Vec<Vec3> =
        reader.read_positions().ok_or("has no data for its positions")?.map(Vec3::from).collect();
    for ((offsets, ..), weight) in
        reader.read_morph_targets().zip(weights).filter(|it| *it.1 != 0.0)
    {
        for (vertex, offset) in vertices.iter_mut().zip(offsets.into_iter().flatten()) {
            *vertex += Vec3::from(offset) * weight;
        }
    }
    if !vertices.iter().all(|vertex| vertex.length_squared().is_finite()) {
        return Err("has a position that is NaN or not finite".into());
    }
    let indices: Vec<u32> = match reader.read_indices() {
        Some(indices) => indices.into_u32().collect(),
        None => (0..vertices.len() as u32).collect(),
    };
    if let Some(index) = indices.iter().find(|index| **index as usize >= vertices.len()) {
        return Err(format!(
            "has the index {index} out of range: it has {} vertices",
            vertices.len()
        ));
    }
    let faces = match primitive.mode() {
        Mode::Triangles if !indices.len().is_multiple_of(3) => {
            return Err("ends in the middle of a triangle".into());
        }
        Mode::Triangles => indices.as_chunks().0.to_vec(),
        Mode::TriangleStrip => (indices.windows(3).enumerate())
            .map(|(face, it)| [it[face % 2], it[1 - face % 2], it[2]])
            .collect(),
        _ => Vec::new(),
    };
    Ok(Triangles { vertices, faces })
}
