//! Measures a model's head from its mesh, as a few spheres that cover it.
//!
//! 1. Take the vertices that the head's bones move, along with those of hats and helmets that hang from them.
//! 2. Group them by their direction from the middle of the head.
//! 3. Give each group a sphere that touches its outermost vertex from inside, and grow that until it holds the group.
//!
//! One sphere around the whole head would keep a long or square head a hand's breadth from walls.

use bevy::prelude::*;
use planetwalk_movement::model::VisibleBody;

use super::{SpineBone, SpineState, clearance::HeadShape};
use crate::{bones::Bones, mesh_points::MeshPoints};

/// A sphere starts with this fraction of the head's smallest radius. Larger ones cover the head with fewer gaps, and
/// smaller ones follow it more closely.
const SPHERE_SIZE: f32 = 0.6;
/// How many kinds of model are remembered.
const MAX_KNOWN: usize = 32;

/// A measured head that other models of its kind reuse, so that a crowd is measured once. Bones are indices among the
/// model's descendants.
pub(crate) struct KnownHead {
    meshes: Vec<AssetId<Mesh>>,
    head: usize,
    /// The bone that carries most of the head, and the spheres in its space.
    shape: (usize, Vec<(Vec3, f32)>),
}

/// Measures the head of each walker that has got a new model or a new [`SpineBone`].
pub(crate) fn measure_heads(
    mut walkers: Query<(&VisibleBody, Ref<SpineBone>, &mut SpineState)>,
    bones: Bones,
    meshes: MeshPoints,
    mut known: Local<Vec<KnownHead>>,
) {
    for (body, spine, mut state) in &mut walkers {
        if state.measured_head == Some(body.head) && !spine.is_changed() {
            continue;
        }
        let all = Vec::from_iter(bones.descendants(body.model));
        state.measured_head = Some(body.head);
        state.head_shape = all.iter().position(|bone| *bone == body.head).and_then(|head| {
            let own_meshes = Vec::from_iter(all.iter().filter_map(|it| meshes.mesh_of(*it)));
            let is_same = |it: &KnownHead| it.head == head && it.meshes == own_meshes;
            let shape = match known.iter().position(is_same) {
                Some(index) => known.remove(index).shape,
                None => measure(&bones, &meshes, body, &all)?,
            };
            let (bone, spheres) = shape.clone();
            known.insert(0, KnownHead { meshes: own_meshes, head, shape });
            known.truncate(MAX_KNOWN);
            Some(HeadShape { bone: *all.get(bone)?, spheres })
        });
    }
}

/// Returns the index in `all` of the bone that carries most of the head, and the spheres in that bone's space.
fn measure(
    bones: &Bones,
    meshes: &MeshPoints,
    body: &VisibleBody,
    all: &[Entity],
) -> Option<(usize, Vec<(Vec3, f32)>)> {
    let parts = Vec::from_iter(bones.descendants(body.head).chain([body.head]));
    let pose_of = |bone| bones.pose_in(body.model, bone);
    let vertices = all.iter().filter_map(|entity| meshes.vertices(*entity, pose_of)).flatten();
    let vertices = Vec::from_iter(vertices.filter(|(_, bone)| parts.contains(bone)));
    let vertex_count = |part: &&Entity| vertices.iter().filter(|(_, bone)| bone == *part).count();
    let carrier = *parts.iter().max_by_key(vertex_count)?;
    // The spheres are fitted in the model's space, because a bone may be scaled unevenly.
    let pose = pose_of(carrier)?;
    let (to_bone, scale) = (pose.inverse(), HeadShape::scale_of(pose));
    let points = Vec::from_iter(vertices.iter().map(|(point, _)| *point));
    let spheres = cover(&points).into_iter();
    let spheres =
        spheres.map(|(center, radius)| (to_bone.transform_point3(center), radius / scale));
    let spheres = Vec::from_iter(spheres.filter(|it| it.0.is_finite() && it.1.is_finite()));
    let index = all.iter().position(|bone| *bone == carrier)?;
    (!spheres.is_empty()).then_some((index, spheres))
}

/// Returns the centres and radii of up to 26 spheres that hold the outer ones of `points`.
fn cover(points: &[Vec3]) -> Vec<(Vec3, f32)> {
    let (min, max) = points
        .iter()
        .fold((Vec3::MAX, Vec3::MIN), |(min, max), point| (min.min(*point), max.max(*point)));
    let (middle, size) = (min.midpoint(max), SPHERE_SIZE * 0.5 * (max - min).min_element());
    // The directions to the faces, edges and corners of a cube.
    let cells = (0..27).map(|cell| ivec3(cell % 3, cell / 3 % 3, cell / 9) - IVec3::ONE);
    let mut groups = Vec::from_iter(
        cells.filter_map(|cell| Some((cell.as_vec3().try_normalize()?, Vec::<Vec3>::new()))),
    );
    for offset in points.iter().map(|point| point - middle) {
        let nearest = groups.iter_mut().max_by(|a, b| a.0.dot(offset).total_cmp(&b.0.dot(offset)));
        nearest.into_iter().for_each(|(_, group)| group.push(offset));
    }
    let spheres = groups.iter().filter_map(|(direction, group)| {
        let extent = group.iter().map(|offset| offset.dot(*direction)).reduce(f32::max)?;
        let depth = (extent - size).max(0.0);
        // Vertices that lie further in, such as teeth, never touch a wall first.
        let outer = group.iter().filter(|offset| offset.dot(*direction) >= depth);
        let radius = outer.map(|offset| offset.distance(direction * depth)).fold(0.0, f32::max);
        Some((middle + direction * depth, radius))
    });
    spheres.collect()
}
