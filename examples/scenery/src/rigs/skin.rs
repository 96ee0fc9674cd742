//! Binds models to the bones that they lie round.

use bevy::{mesh::VertexAttributeValues, prelude::*};

use super::armature::Armature;
use crate::Model;

/// The higher this is, the shorter the stretch round a joint that follows both bones.
const STIFFNESS: i32 = 6;

#[derive(Default)]
pub(super) struct Skin {
    model: Model,
    joints: Vec<[u16; 4]>,
    weights: Vec<[f32; 4]>,
}

impl Skin {
    /// Adds a part that follows the nearest of up to four bones.
    pub fn add(&mut self, armature: &Armature, bones: &[&str], part: &Model) {
        let joints: [usize; 4] =
            std::array::from_fn(|slot| armature.index(bones[slot % bones.len()]));
        let nearness = |joint: usize, corner: Vec3| {
            let (start, child) =
                (armature[joint].place, armature.iter().find(|it| it.parent == Some(joint)));
            let bone =
                Segment3d::new(start, child.map_or(start + Vec3::NEG_Y * 0.01, |it| it.place));
            (bone.closest_point(corner).distance(corner) + 0.01).powi(-STIFFNESS)
        };
        for &corner in part.corners() {
            let weights = Vec4::from(std::array::from_fn(|slot| {
                if slot < bones.len() { nearness(joints[slot], corner) } else { 0.0 }
            }));
            self.joints.push(joints.map(|joint| joint as u16));
            self.weights.push((weights / weights.element_sum()).into());
        }
        self.model.place(part, Transform::IDENTITY);
    }

    /// Each corner of each triangle: its position, colour, joints and their weights.
    pub fn vertices(&self) -> impl Iterator<Item = (Vec3, [f32; 4], [u16; 4], [f32; 4])> {
        let (corners, colors) = (self.model.corners(), self.model.colors());
        (0..corners.len()).map(|it| (corners[it], colors[it], self.joints[it], self.weights[it]))
    }

    pub fn mesh(self) -> Mesh {
        (self.model.mesh())
            .with_inserted_attribute(
                Mesh::ATTRIBUTE_JOINT_INDEX,
                VertexAttributeValues::Uint16x4(self.joints),
            )
            .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, self.weights)
    }
}
