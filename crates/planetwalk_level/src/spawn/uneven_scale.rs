//! Shields a rigid body from the uneven scale of its ancestors.
//!
//! Below an uneven scale, whatever rotates changes its shape. Avian also reads such a body's rotation back wrongly from
//! its sheared `GlobalTransform`. So the body gets a new parent, below its old one, that has a scale of exactly 1 and no
//! shear. It stays a descendant, and is hidden and despawned with its old parent.

use bevy::{math::ops, prelude::*};
use planetwalk_core::Lineage;

use super::instance::{LevelInstance, NodeFrame};

/// Two axes count as perpendicular if the cosine of their angle is below this, which is an exporter's rounding.
const SHEAR_TOLERANCE: f32 = 1e-4;
/// The Jacobi method needs about four sweeps for a 3×3 matrix.
const JACOBI_SWEEPS: usize = 8;

/// Spawns a chain of entities below `parent` that undoes its scale and shear. Returns the first entity of the chain,
/// and the frame of the last.
///
/// `sheared` are `parent` and its ancestors for as far as they are below an uneven scale, nearest first. `top` is the
/// next ancestor, whose own scale is the uneven one.
pub(super) fn spawn_unscaled_child(
    instance: &mut LevelInstance,
    parent: Entity,
    sheared: &[Entity],
    top: &NodeFrame,
) -> (Entity, NodeFrame) {
    let world = &mut *instance.world;
    let mut chain = vec![parent];
    let append = |world: &mut World, chain: &mut Vec<Entity>, local: Transform| {
        let above = chain[chain.len() - 1];
        let global = world.get::<GlobalTransform>(above).copied().unwrap_or_default() * local;
        chain.push(world.spawn((local, global, Visibility::default(), ChildOf(above))).id());
    };
    // One step at a time, so that it cancels both as matrices and as avian composes scales, axis by axis.
    for &entity in sheared {
        let local = world.get::<Transform>(entity).copied().unwrap_or_default();
        append(world, &mut chain, Transform::from_scale(local.scale.recip()));
        append(world, &mut chain, Transform::from_rotation(local.rotation.inverse()));
        append(world, &mut chain, Transform::from_translation(-local.translation));
    }
    // The second round removes the rounding error of the first, for which avian would make a polyhedron of a sphere.
    for round in 0..2 {
        let lineage = world.lineage(chain[chain.len() - 1]);
        let scales: Vec<_> =
            lineage.filter_map(|it| Some(world.get::<Transform>(it)?.scale)).collect();
        let scale: Vec3 = scales.iter().rev().product();
        if round == 0 || scale != Vec3::ONE {
            append(world, &mut chain, Transform::from_scale(scale.recip()));
        }
    }
    let pose = top.pose.with_scale(Vec3::ONE);
    let frame = NodeFrame {
        entity: chain[chain.len() - 1],
        node_to_world: pose.compute_affine(),
        pose,
        node_to_entity: default(),
    };
    (chain[1], frame)
}

/// The rotation `V` for which `axes * V` has no shear, as in the singular value decomposition `axes = U Σ Vᵀ`. It is the
/// identity if there is no shear to begin with. This is the one-sided Jacobi method.
pub(super) fn unshearing(mut axes: Mat3A) -> Mat3A {
    let mut total = Mat3A::IDENTITY;
    for _ in 0..JACOBI_SWEEPS {
        for about in 0..3 {
            let (a, b) = (axes.col((about + 1) % 3), axes.col((about + 2) % 3));
            let tolerance = if total == Mat3A::IDENTITY { SHEAR_TOLERANCE } else { f32::EPSILON };
            if a.dot(b).abs() > tolerance * a.length() * b.length() {
                let angle =
                    0.5 * ops::atan(2.0 * a.dot(b) / (a.length_squared() - b.length_squared()));
                let step = Mat3A::from_axis_angle(Vec3::AXES[about], angle);
                (axes, total) = (axes * step, total * step);
            }
        }
    }
    total
}
