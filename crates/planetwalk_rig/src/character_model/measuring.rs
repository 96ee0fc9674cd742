//! Measures how tall a character stands, and where.

use bevy::{math::Affine3A, prelude::*};

use super::retargeting::NamedSkeleton;
use crate::{leg_ik::LegChains, mesh_points::MeshPoints, names::BoneName};

/// A character that is off its file's origin by less than this fraction of its height is meant to stand so.
const MAX_ORIGIN_OFFSET: f32 = 0.1;

/// The size and the place of a standing character, in the units of its file.
#[derive(Clone, Copy)]
pub(super) struct Stature {
    pub height: f32,
    /// The point on the ground that it stands over.
    pub base: Vec3,
}

impl Stature {
    /// Measures the character's body with its bones in these `poses`. Returns `None` if it has no size.
    pub fn measure(
        named: &NamedSkeleton,
        poses: &[Affine3A],
        legs: Option<&LegChains>,
        meshes: &MeshPoints,
    ) -> Option<Self> {
        let skeleton = &named.skeleton;
        let pose_of = |entity: Entity| Some(poses[skeleton.index_of(entity)?]);
        let joints = skeleton.bones.iter().flat_map(|bone| meshes.joints_of(bone.entity));
        let joints = Vec::from_iter(joints.filter_map(|joint| skeleton.index_of(*joint)));
        // Leave out what the character holds, and scenery such as a pedestal.
        let is_body = |bone: &usize| {
            let is_held = skeleton
                .lineage(*bone)
                .skip(1)
                .any(|above| BoneName::new(&named.names[above]).is_hand());
            let is_worn =
                joints.is_empty() || skeleton.lineage(*bone).any(|above| joints.contains(&above));
            !meshes.joints_of(skeleton.bones[*bone].entity).is_empty() || is_worn && !is_held
        };
        let parts = (0..poses.len())
            .filter(|bone| meshes.mesh_of(skeleton.bones[*bone].entity).is_some())
            .filter(is_body);
        let vertices =
            parts.filter_map(|bone| meshes.vertices(skeleton.bones[bone].entity, pose_of));
        let mut points = Vec::from_iter(vertices.flatten().map(|(point, _)| point));
        let is_bone = |bone: &usize| !BoneName::new(&named.names[*bone]).is_control();
        let bones = Vec::from_iter(
            (0..poses.len()).filter(is_bone).map(|it| Vec3::from(poses[it].translation)),
        );
        let height_of = |points: &[Vec3]| bounds(points).map_or(0.0, |(min, max)| max.y - min.y);
        let hips = legs
            .iter()
            .flat_map(|it| &it.legs)
            .filter_map(|leg| Some(Vec3::from(pose_of(leg.bones[0])?.translation)));
        let hips = Vec::from_iter(hips);
        let feet = legs.iter().flat_map(|it| &it.legs).filter_map(|leg| pose_of(leg.foot));
        let leg_ends =
            Vec::from_iter(feet.map(|it| Vec3::from(it.translation)).chain(hips.iter().copied()));
        // Meshes that are less tall than the legs are only props on a bare skeleton.
        if points.is_empty() || height_of(&points) < height_of(&leg_ends) {
            points.extend(bones);
        }
        let (min, max) = bounds(&points)?;
        let height = Some(max.y - min.y).filter(|height| height.is_normal())?;

        let middle = if hips.is_empty() {
            min.midpoint(max)
        } else {
            hips.iter().sum::<Vec3>() / hips.len() as f32
        };
        let middle =
            if middle.xz().length() < MAX_ORIGIN_OFFSET * height { Vec3::ZERO } else { middle };
        Some(Self { height, base: middle.with_y(min.y) })
    }
}

/// The lowest and the highest corner of the box round `points`.
fn bounds(points: &[Vec3]) -> Option<(Vec3, Vec3)> {
    let finite = || points.iter().copied().filter(|point| point.is_finite());
    finite().reduce(Vec3::min).zip(finite().reduce(Vec3::max))
}
