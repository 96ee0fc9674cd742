//! Limits a lean so that the upper body stays out of walls.
//!
//! 1. Approximate the head and the trunk by spheres around their bones, and add those of the head's mesh.
//! 2. Sweep each sphere along its arc, and shorten the lean to the first hit.

use bevy::{math::Affine3A, prelude::*};
use planetwalk_collision::{QueryRegion, Solids, SolidsFilter};
use planetwalk_movement::EasedPose;
use smallvec::SmallVec;

use crate::bones::Bones;

/// The least room that a head is given, as a fraction of the walker's radius. It is all that a model without a mesh gets,
/// and it holds a first-person camera.
pub(super) const HEAD_RADIUS: f32 = 0.75;
/// The smoothing time in seconds with which a pose recovers once a wall no longer blocks it.
pub(super) const RECOVERY_TIME: f32 = 0.08;
/// The radius of the flesh around any other bone, as a fraction of the walker's radius.
const BONE_RADIUS: f32 = 0.3;
/// A sphere that already touches a wall is shrunk to leave this gap in metres, so that it can move along the wall.
const WALL_GAP: f32 = 0.001;
/// A smaller lean than this, in radians, is not tested against walls.
const MIN_LEAN: f32 = 1e-4;
/// How many straight sweeps approximate one sphere's arc.
const SWEEP_PASSES: usize = 3;

/// A sphere around a part of the upper body, before the lean.
#[derive(Clone, Copy)]
pub(super) struct BodySphere {
    /// The world-space vector to the sphere's centre, from the spine bone or from the walker's origin.
    pub offset: Vec3,
    pub radius: f32,
}

/// The spheres of one walker. This has room for a usual skeleton and a measured head.
pub(super) type BodySpheres = SmallVec<[BodySphere; 48]>;

/// Spheres that cover the mesh of a model's head.
pub(super) struct HeadShape {
    /// The bone that carries them.
    pub bone: Entity,
    /// Their centres and radii, in that bone's space.
    pub spheres: Vec<(Vec3, f32)>,
}

impl HeadShape {
    /// The factor by which a bone's `pose` scales a radius.
    pub fn scale_of(pose: Affine3A) -> f32 {
        pose.matrix3.x_axis.length()
    }

    /// The spheres as they are animated now. `to_world` turns the space of the `ancestor` bone into world-space offsets.
    pub fn posed(
        &self,
        bones: &Bones,
        ancestor: Entity,
        to_world: Mat3A,
    ) -> impl Iterator<Item = BodySphere> {
        let pose =
            bones.pose_in(ancestor, self.bone).map(|it| Affine3A::from_mat3(to_world.into()) * it);
        pose.into_iter().flat_map(|pose| {
            let scale = Self::scale_of(pose);
            self.spheres.iter().map(move |&(center, radius)| BodySphere {
                offset: pose.transform_point3(center),
                radius: radius * scale,
            })
        })
    }
}

/// The world-space rotation that leans the walker by `angle` radians to the right.
pub(super) fn lean_rotation(pose: &EasedPose, angle: f32) -> Quat {
    Quat::from_axis_angle(pose.heading * Vec3::NEG_Z, angle)
}

/// Returns spheres around the parts that lean with the `spine` bone, or none if the walker doesn't lean.
///
/// `spine_to_world` is the bone's animated pose, `local_head` is the head's centre in the bone's space, and `pivot` is
/// the bone's position on the walker's `pose`.
pub(super) fn upper_body_spheres(
    bones: &Bones,
    spine: Entity,
    spine_to_world: Affine3A,
    local_head: Vec3,
    head_shape: Option<&HeadShape>,
    pose: &EasedPose,
    pivot: Vec3,
) -> BodySpheres {
    if pose.free_lean.abs() < MIN_LEAN {
        return default();
    }
    let up = pose.heading * Vec3::Y;
    let head = spine_to_world.transform_vector3(local_head);
    // Only bones in the trunk count. A hand that swings out of the walker's capsule would make the lean flutter.
    let is_in_trunk = |offset: &Vec3| {
        let from_axis = (pivot + offset - pose.position).reject_from_normalized(up);
        offset.dot(up) > 0.0 && from_axis.length() < pose.radius
    };
    let mut spheres: BodySpheres = bones
        .descendants(spine)
        .filter_map(|bone| bones.pose_in(spine, bone))
        .map(|joint| spine_to_world.transform_vector3(joint.translation.into()))
        .filter(is_in_trunk)
        .map(|offset| BodySphere { offset, radius: BONE_RADIUS * pose.radius })
        .collect();
    // The model may be taller than its walker. Its highest bone then gets a head-sized sphere too.
    let highest = spheres.iter().map(|it| it.offset).max_by(|a, b| a.dot(up).total_cmp(&b.dot(up)));
    let heads = highest.filter(|highest| highest.dot(up) > head.dot(up)).into_iter().chain([head]);
    spheres.extend(heads.map(|offset| BodySphere { offset, radius: HEAD_RADIUS * pose.radius }));
    spheres.extend(
        head_shape.into_iter().flat_map(|it| it.posed(bones, spine, spine_to_world.matrix3)),
    );
    spheres
}

/// Returns the fraction of the lean that keeps all `spheres` out of walls as they rotate about `pivot`.
pub(super) fn free_lean_fraction(
    solids: &Solids,
    filter: &SolidsFilter,
    pose: &EasedPose,
    pivot: Vec3,
    spheres: &[BodySphere],
) -> f32 {
    let extent = spheres.iter().map(|it| it.offset.length() + it.radius).reduce(f32::max);
    let Some(extent) = extent.filter(|extent| extent.is_finite() && pivot.is_finite()) else {
        return 1.0;
    };
    let mut fraction = 1.0;
    let region = QueryRegion::along(pivot + pose.physics_offset, Vec3::ZERO, Vec3::ZERO, extent);
    solids.for_each_part(&region, filter, |part| {
        for &BodySphere { offset: start, radius } in spheres {
            let distance = part.nearest(start, Vec3::X).distance;
            if distance > radius + start.length() * pose.free_lean.abs() {
                continue;
            }
            let radius = radius.min(distance - WALL_GAP);
            // Each pass sweeps along the chord of the arc that is still thought to be free.
            for _ in 0..SWEEP_PASSES {
                let chord = lean_rotation(pose, pose.free_lean * fraction) * start - start;
                let sweep = Dir3::new_and_length(chord).ok().filter(|_| radius > 0.0);
                let free = sweep.and_then(|(direction, length)| {
                    Some(part.cast_sphere(start, radius, *direction, length)?.distance / length)
                });
                let Some(free) = free else { break };
                fraction *= free;
            }
        }
    });
    fraction
}
