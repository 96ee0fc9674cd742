//! Inserts a collider without letting rounding error change its shape.
//!
//! **Works around:** avian scales a new collider by its entity's `GlobalTransform`, in which a rotation rounds a scale
//! of 1 to slightly uneven values. An unevenly scaled capsule becomes a convex hull of some 20 kB, until avian corrects
//! the scale before a later step.
//!
//! **Can go when** avian treats a nearly uniform scale as uniform.

use avian3d::prelude::*;
use bevy::prelude::*;

/// A scale counts as uniform if its components differ by less than this fraction, which is only rounding error.
const UNIFORM_TOLERANCE: f32 = 1e-5;

/// Inserts `collider`. If the entity's scale is uniform apart from rounding error, the collider is scaled uniformly.
pub fn insert_collider(entity: &mut EntityWorldMut, collider: Collider) {
    let real = entity.get::<GlobalTransform>().copied().unwrap_or_default();
    let scale = real.scale();
    let size = if (scale.x - 1.0).abs() < UNIFORM_TOLERANCE { 1.0 } else { scale.x };
    // On an entity without a body, avian also takes the collider's pose from `GlobalTransform`.
    if !entity.contains::<RigidBody>()
        || !scale.abs_diff_eq(Vec3::splat(size), UNIFORM_TOLERANCE * size)
    {
        entity.insert(collider);
        return;
    }
    let set_global = |entity: &mut EntityWorldMut, value: GlobalTransform| {
        if let Some(mut global) = entity.get_mut::<GlobalTransform>() {
            *global.bypass_change_detection() = value;
        }
    };
    set_global(entity, GlobalTransform::from_scale(Vec3::splat(size)));
    entity.insert(collider);
    // A game's observer may despawn the entity at any insertion.
    if !entity.is_despawned() {
        set_global(entity, real);
    }
}
