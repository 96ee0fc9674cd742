//! Reads where the vertices of a model's meshes are in a given pose, as skinning would put them.

use bevy::{
    ecs::system::SystemParam,
    math::Affine3A,
    mesh::{
        VertexAttributeValues,
        skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
    },
    prelude::*,
};

/// Read access to meshes. An app without mesh assets has none.
#[derive(SystemParam)]
pub(crate) struct MeshPoints<'w, 's> {
    instances: Query<'w, 's, (&'static Mesh3d, Option<&'static SkinnedMesh>)>,
    meshes: Option<Res<'w, Assets<Mesh>>>,
    bindposes: Option<Res<'w, Assets<SkinnedMeshInverseBindposes>>>,
}

impl MeshPoints<'_, '_> {
    /// The mesh that `entity` draws.
    pub fn mesh_of(&self, entity: Entity) -> Option<AssetId<Mesh>> {
        Some(self.instances.get(entity).ok()?.0.id())
    }

    /// The joints of the mesh that `entity` draws. There are none unless that is skinned.
    #[cfg(feature = "animation")]
    pub fn joints_of(&self, entity: Entity) -> &[Entity] {
        self.instances.get(entity).ok().and_then(|(_, skin)| skin).map_or(&[], |skin| &skin.joints)
    }

    /// Each vertex that `entity` draws, with the bone that moves it most. `pose_of` gives the pose of any bone.
    pub fn vertices(
        &self,
        entity: Entity,
        pose_of: impl Fn(Entity) -> Option<Affine3A>,
    ) -> Option<Vec<(Vec3, Entity)>> {
        let (mesh, skin) = self.instances.get(entity).ok()?;
        let mesh = self.meshes.as_ref()?.get(mesh)?;
        let attribute = |id| mesh.try_attribute(id).ok();
        let positions =
            attribute(Mesh::ATTRIBUTE_POSITION)?.as_float3()?.iter().copied().map(Vec3::from);
        let (
            Some(skin),
            Some(VertexAttributeValues::Uint16x4(joints)),
            Some(VertexAttributeValues::Float32x4(weights)),
        ) = (skin, attribute(Mesh::ATTRIBUTE_JOINT_INDEX), attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT))
        else {
            let pose = pose_of(entity)?;
            return Some(
                positions.map(|position| (pose.transform_point3(position), entity)).collect(),
            );
        };
        let bindposes = self.bindposes.as_ref()?.get(&skin.inverse_bindposes)?;
        let matrices = skin.joints.iter().zip(bindposes.iter());
        let matrices = Vec::from_iter(
            matrices
                .map(|(joint, bindpose)| Some(pose_of(*joint)? * Affine3A::from_mat4(*bindpose))),
        );
        let skinned = positions.zip(joints.iter().zip(weights)).filter_map(
            |(position, (joints, weights))| {
                let influences = || {
                    joints
                        .iter()
                        .map(|joint| usize::from(*joint))
                        .zip(weights)
                        .filter(|(_, weight)| **weight > 0.0)
                };
                let moved = influences().map(|(joint, weight)| {
                    Some((*matrices.get(joint)?)?.transform_point3(position) * *weight)
                });
                let (strongest, _) = influences().max_by(|a, b| a.1.total_cmp(b.1))?;
                Some((moved.sum::<Option<Vec3>>()?, skin.joints[strongest]))
            },
        );
        Some(skinned.collect())
    }
}
