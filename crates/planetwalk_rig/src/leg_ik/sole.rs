//! Measures the sole of a foot in the rest pose, from its mesh or else from its toe bone.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::bone_chains::{LegChain, Sole};
use crate::bones::Bones;

/// Without a mesh, the tip of the toes and the heel are this far ahead of the ankle, as multiples of the toe bone's
/// distance.
const TIP_PER_TOE: f32 = 1.4;
const HEEL_PER_TOE: f32 = -0.4;

impl Sole {
    /// `up` and the foot's `vertices`, if it has any, are in the model's space.
    fn measure(
        bones: &Bones,
        model: Entity,
        leg: &LegChain,
        up: Vec3,
        vertices: &[Vec3],
    ) -> Option<Self> {
        let (foot, up) = (bones.pose_in(model, leg.foot)?, up.try_normalize()?);
        let ankle = Vec3::from(foot.translation);
        let level = |point: Vec3| (point - ankle).reject_from_normalized(up);
        let toe = leg.toe.map(|toe| bones.position_in(model, toe));
        let furthest = vertices
            .iter()
            .copied()
            .max_by(|a, b| level(*a).length().total_cmp(&level(*b).length()));
        let forward =
            toe.into_iter().chain(furthest).find_map(|point| level(point).try_normalize())?;
        let guessed =
            toe.map(|toe| [HEEL_PER_TOE, TIP_PER_TOE].map(|it| toe + level(toe) * (it - 1.0)));
        let points = if vertices.is_empty() { &guessed? } else { vertices };
        let extent =
            |axis: Vec3| points.iter().map(|point| (point - ankle).dot(axis)).fold(0.0, f32::max);
        let (to_foot, down) = (foot.matrix3.inverse(), -up * extent(-up));
        let [heel, tip] = [-forward, forward].map(|axis| to_foot * (down + axis * extent(axis)));
        let tip = leg
            .toe
            .map_or(tip, |toe| bones.local(toe).compute_affine().inverse().transform_point3(tip));
        Some(Self { heel, tip, up: to_foot * up }).filter(|_| (heel + tip).is_finite())
    }
}

/// Measures soles.
#[derive(SystemParam)]
pub(crate) struct Soles<'w, 's> {
    bones: Bones<'w, 's>,
    #[cfg(feature = "gltf")]
    meshes: crate::mesh_points::MeshPoints<'w, 's>,
    /// The meshes and feet of the latest few kinds of model, with their soles, so that a crowd is measured once.
    #[cfg(feature = "gltf")]
    known: Local<'s, Vec<((Vec<AssetId<Mesh>>, Vec<usize>), Vec<Sole>)>>,
}

impl Soles<'_, '_> {
    /// Gives each of a model's `legs` its sole. `up` is in the model's space.
    #[cfg(not(feature = "gltf"))]
    pub fn measure(&mut self, model: Entity, legs: &mut [LegChain], up: Vec3) {
        for leg in legs {
            leg.sole = Sole::measure(&self.bones, model, leg, up, &[]).unwrap_or_default();
        }
    }

    /// Gives each of a model's `legs` its sole. `up` is in the model's space.
    #[cfg(feature = "gltf")]
    pub fn measure(&mut self, model: Entity, legs: &mut [LegChain], up: Vec3) {
        /// How many kinds of model are remembered.
        const MAX_KNOWN: usize = 32;
        let Self { bones, meshes, known } = self;
        let all = Vec::from_iter(bones.descendants(model));
        let key = (
            Vec::from_iter(all.iter().filter_map(|entity| meshes.mesh_of(*entity))),
            Vec::from_iter(
                legs.iter().filter_map(|leg| all.iter().position(|bone| *bone == leg.foot)),
            ),
        );
        let soles = match known.iter().position(|(other, _)| *other == key && !key.0.is_empty()) {
            Some(index) => known.remove(index).1,
            None => {
                let vertices = all.iter().filter_map(|entity| {
                    meshes.vertices(*entity, |bone| bones.pose_in(model, bone))
                });
                let vertices = Vec::from_iter(vertices.flatten());
                let sole_of = |leg: &LegChain| {
                    let foot = Vec::from_iter(bones.descendants(leg.foot).chain([leg.foot]));
                    let own = vertices
                        .iter()
                        .filter(|(_, bone)| foot.contains(bone))
                        .map(|(point, _)| *point);
                    Sole::measure(bones, model, leg, up, &Vec::from_iter(own)).unwrap_or_default()
                };
                legs.iter().map(sole_of).collect()
            }
        };
        legs.iter_mut().zip(&soles).for_each(|(leg, sole)| leg.sole = *sole);
        known.insert(0, (key, soles));
        known.truncate(MAX_KNOWN);
    }
}
