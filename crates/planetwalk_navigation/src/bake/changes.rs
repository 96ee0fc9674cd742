//! Compares a new snapshot with the one that a graph was baked from, to find the regions that need rebaking.

use std::sync::Arc;

use avian3d::prelude::*;
use bevy::{platform::collections::HashMap, prelude::*};
use planetwalk_collision::StaticSolid;
use planetwalk_core::math::angle_of;

use crate::graph::{BakeScene, CostRegion, Graph};

/// A collider or cost region counts as unmoved if no part of it has moved this many metres since it was copied.
const POSE_TOLERANCE: f32 = 0.02;
/// Gravity counts as changed in a chunk if the cosine of the angle between its old and new up directions is below this
/// (8°).
const MIN_UP_COSINE: f32 = 0.99;
/// The most chunks whose gravity is sampled in one check for changes. If gravity has changed in any of those, the
/// other chunks are tested too.
const MAX_GRAVITY_SAMPLES: usize = 64;
/// With more changed regions than this, the whole area is rebaked.
const MAX_CHANGED_REGIONS: usize = 64;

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
    add_collider_changes(&graph.scene, scene, &mut changes);
    add_cost_changes(&graph.scene.cost_regions, &scene.cost_regions, &mut changes);
    add_gravity_changes(graph, scene, check_count, &mut changes);
    (changes.len() <= MAX_CHANGED_REGIONS).then_some(changes)
}

/// Adds the bounds of each collider that has no match in the other scene.
fn add_collider_changes(old: &BakeScene, new: &BakeScene, changes: &mut Vec<ColliderAabb>) {
    // A collider is identified by its shape's address rather than by its entity, so that a graph can be taken to
    // another `World` with the same colliders.
    let key = |copy: &StaticSolid| {
        (Arc::as_ptr(&copy.shape.0).addr(), copy.pose.translation.round().as_ivec3())
    };
    let mut unmatched = HashMap::<_, Vec<&StaticSolid>>::new();
    old.solids.copies().iter().for_each(|copy| unmatched.entry(key(copy)).or_default().push(copy));
    for copy in new.solids.copies() {
        let radius = 0.5 * copy.bounds.size().length();
        let is_same = |old: &&StaticSolid| {
            old.margin == copy.margin && is_same_pose(old.pose, copy.pose, radius)
        };
        match unmatched
            .get_mut(&key(copy))
            .and_then(|candidates| Some((candidates.iter().position(is_same)?, candidates)))
        {
            Some((index, candidates)) => _ = candidates.swap_remove(index),
            None => changes.push(copy.bounds),
        }
    }
    changes.extend(unmatched.values().flatten().map(|copy| copy.bounds));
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
