//! Compares a new snapshot with the one that a graph was baked from, to find the regions that need rebaking.

use std::sync::Arc;

use avian3d::{
    parry::shape::{Shape, Triangle, TypedShape},
    prelude::*,
};
use bevy::{platform::collections::HashMap, prelude::*};
use planetwalk_collision::{StaticScene, StaticSolid};
use planetwalk_core::math::angle_of;

use crate::{
    NavShape,
    graph::{BakeScene, CostRegion, Graph, WaterRegion},
};

/// A collider or cost region counts as unmoved if no part of it has moved this many metres since it was copied.
const POSE_TOLERANCE: f32 = 0.02;
/// Gravity counts as changed in a chunk if the cosine of the angle between its old and new up directions is below this
/// (8°).
const MIN_UP_COSINE: f32 = 0.99;
/// The most chunks whose gravity is sampled in one check for changes. If gravity has changed in any of those, the
/// other chunks are tested too.
const MAX_GRAVITY_SAMPLES: usize = 64;
/// With more changed regions than this, the whole area is rebaked.
const MAX_CHANGED_REGIONS: usize = 256;
/// Water counts as unchanged while its bounds move by less than this many metres, so that a tide isn't baked all the time.
const WATER_TOLERANCE: f32 = 0.2;

/// Whether no point of an object of this `radius` moves by [`POSE_TOLERANCE`] or more between poses `a` and `b`.
pub(super) fn is_same_pose(a: Isometry3d, b: Isometry3d, radius: f32) -> bool {
    a.translation.distance(b.translation) + angle_of(a.rotation * b.rotation.inverse()) * radius
        < POSE_TOLERANCE
}

/// The regions in which `scene` differs from the scene that `graph` was baked from, or `None` if the whole area must
/// be rebaked. `check_count` selects the chunks whose gravity is sampled, so that successive checks cover them all.
pub(super) fn find_changed_regions(
    graph: &Graph,
    scene: &BakeScene,
    check_count: usize,
) -> Option<Vec<ColliderAabb>> {
    if graph.scene.area != scene.area {
        return None;
    }
    let mut changes = Vec::new();
    add_collider_changes(&graph.scene.solids, &scene.solids, scene.chunk_size(), &mut changes);
    add_collider_changes(&graph.scene.ladders, &scene.ladders, scene.chunk_size(), &mut changes);
    add_platform_changes(&graph.scene, scene, &mut changes);
    add_water_changes(&graph.scene.waters, &scene.waters, &mut changes);
    add_cost_changes(&graph.scene.cost_regions, &scene.cost_regions, &mut changes);
    add_gravity_changes(graph, scene, check_count, &mut changes);
    // A ladder is baked from its top, which may be far from the change.
    let ladders = scene.ladders.copies().iter().map(|ladder| ladder.bounds);
    let reach = Vec3::splat(scene.body.height());
    let is_affected =
        |ladder: &ColliderAabb| changes.iter().any(|it| it.intersects(&ladder.grow(reach)));
    let affected = Vec::from_iter(ladders.filter(is_affected));
    changes.extend(affected);
    (changes.len() <= MAX_CHANGED_REGIONS).then_some(changes)
}

/// Adds the bounds of each collider that has no match in the other scene. Of a mesh, a heightfield or voxels that were
/// edited in place, only the edited parts count, merged into boxes of about `region_size` metres.
fn add_collider_changes(
    old: &StaticScene,
    new: &StaticScene,
    region_size: f32,
    changes: &mut Vec<ColliderAabb>,
) {
    // A collider is identified by its shape's address rather than by its entity, so that a graph can be taken to
    // another `World` with the same colliders.
    let key = |copy: &StaticSolid| {
        (Arc::as_ptr(&copy.shape.0).addr(), copy.pose.translation.round().as_ivec3())
    };
    let is_in_place = |old: &StaticSolid, new: &StaticSolid| {
        old.margin == new.margin
            && is_same_pose(old.pose, new.pose, 0.5 * new.bounds.size().length())
    };
    let (mut unmatched, mut added) = (HashMap::<_, Vec<&StaticSolid>>::new(), Vec::new());
    old.copies().iter().for_each(|copy| unmatched.entry(key(copy)).or_default().push(copy));
    for copy in new.copies() {
        match unmatched.get_mut(&key(copy)).and_then(|candidates| {
            Some((candidates.iter().position(|old| is_in_place(old, copy))?, candidates))
        }) {
            Some((index, candidates)) => _ = candidates.swap_remove(index),
            None => added.push(copy),
        }
    }
    let mut removed: HashMap<_, _> =
        unmatched.into_values().flatten().map(|it| (it.entity, it)).collect();
    for copy in added {
        let old = removed.get(&copy.entity).filter(|old| is_in_place(old, copy));
        match old.and_then(|old| edited_regions(old, copy, region_size)) {
            Some(regions) => {
                changes.extend(regions);
                removed.remove(&copy.entity);
            }
            None => changes.push(copy.bounds),
        }
    }
    changes.extend(removed.values().map(|copy| copy.bounds));
}

/// The triangles of a mesh or a heightfield, or a triangle that spans each voxel.
fn elements_of(shape: &dyn Shape) -> Option<Box<dyn Iterator<Item = Triangle> + '_>> {
    Some(match shape.as_typed_shape() {
        TypedShape::TriMesh(mesh) => Box::new(mesh.triangles()),
        TypedShape::HeightField(field) => Box::new(field.triangles()),
        TypedShape::Voxels(voxels) => {
            let (filled, half) =
                (voxels.voxels().filter(|it| !it.state.is_empty()), 0.5 * voxels.voxel_size());
            Box::new(
                filled.map(move |it| Triangle::new(it.center - half, it.center, it.center + half)),
            )
        }
        _ => return None,
    })
}

/// The boxes around the elements that only one of two shapes has, or `None` if they aren't made of elements.
fn edited_regions(
    old: &StaticSolid,
    new: &StaticSolid,
    region_size: f32,
) -> Option<Vec<ColliderAabb>> {
    let (mut before, mut after) =
        (elements_of(old.shape.as_ref())?, elements_of(new.shape.as_ref())?);
    // Most edits leave the other elements in their order, and those need no hashing.
    let mut balance = HashMap::<[[u32; 3]; 3], i32>::new();
    loop {
        match [before.next(), after.next()] {
            [None, None] => break,
            [old, new] if old == new => {}
            [old, new] => {
                for (element, count) in
                    old.map(|it| (it, -1)).into_iter().chain(new.map(|it| (it, 1)))
                {
                    let bits = element.vertices().map(|it| it.to_array().map(f32::to_bits));
                    *balance.entry(bits).or_default() += count;
                }
            }
        }
    }
    let mut regions = HashMap::<IVec3, ColliderAabb>::new();
    for (bits, _) in balance.into_iter().filter(|(_, count)| *count != 0) {
        let [a, b, c] = bits.map(|it| Vec3::from(it.map(f32::from_bits)));
        let (min, max) = (a.min(b).min(c), a.max(b).max(c));
        let bounds = NavShape::Bounds { min, max }.bounds(new.pose).grow(Vec3::splat(new.margin));
        if bounds.intersects(&old.bounds.merged(new.bounds)) {
            let region = regions
                .entry((2.0 * bounds.center() / region_size).floor().as_ivec3())
                .or_insert(bounds);
            *region = region.merged(bounds);
        }
    }
    Some(regions.into_values().collect())
}

/// Adds the bounds of each collider that has become a one-way platform, or has stopped being one.
fn add_platform_changes(old: &BakeScene, new: &BakeScene, changes: &mut Vec<ColliderAabb>) {
    let has_changed =
        |it: &&StaticSolid| old.one_way.contains(&it.entity) != new.one_way.contains(&it.entity);
    changes.extend(new.solids.copies().iter().filter(has_changed).map(|copy| copy.bounds));
}

/// Adds the bounds of each water that has no match in the other list.
fn add_water_changes(old: &[WaterRegion], new: &[WaterRegion], changes: &mut Vec<ColliderAabb>) {
    let bounds = |water: &WaterRegion| water.shape.bounds(water.pose);
    for (waters, others) in [(old, new), (new, old)] {
        let has_match = |a: &ColliderAabb| {
            others.iter().map(bounds).any(|b| {
                a.min.abs_diff_eq(b.min, WATER_TOLERANCE)
                    && a.max.abs_diff_eq(b.max, WATER_TOLERANCE)
            })
        };
        changes.extend(waters.iter().map(bounds).filter(|it| !has_match(it)));
    }
}

/// Adds the bounds of each cost region that has no match in the other list.
fn add_cost_changes(old: &[CostRegion], new: &[CostRegion], changes: &mut Vec<ColliderAabb>) {
    for (regions, others) in [(old, new), (new, old)] {
        let has_match = |a: &CostRegion| {
            let radius = a.shape.half_size().length();
            others.iter().any(|b| {
                (a.shape, a.factor, a.unbaked) == (b.shape, b.factor, b.unbaked)
                    && is_same_pose(a.pose, b.pose, radius)
            })
        };
        let unmatched = regions.iter().filter(|region| !has_match(region));
        changes.extend(unmatched.map(|region| region.shape.bounds(region.pose)));
    }
}

/// Adds the centre of each chunk whose up direction has changed. Tests a sample of the chunks first, and all of them
/// only if that finds a change.
fn add_gravity_changes(
    graph: &Graph,
    scene: &BakeScene,
    check_count: usize,
    changes: &mut Vec<ColliderAabb>,
) {
    let changed_chunks = |stride: usize| {
        let chunks = graph.chunks.list.iter().skip(check_count % stride).step_by(stride);
        let centers = chunks.map(|chunk| (chunk.up, scene.chunk_center(chunk.coord)));
        centers.filter(|(up, center)| match (up, scene.up_at(*center)) {
            (Some(old), Some(new)) => old.dot(*new) < MIN_UP_COSINE,
            (old, new) => old.is_some() != new.is_some(),
        })
    };
    if changed_chunks(1 + graph.chunks.list.len() / MAX_GRAVITY_SAMPLES).next().is_some() {
        changes.extend(
            changed_chunks(1)
                .take(MAX_CHANGED_REGIONS + 1)
                .map(|(_, center)| ColliderAabb::new(center, Vec3::ZERO)),
        );
    }
}
