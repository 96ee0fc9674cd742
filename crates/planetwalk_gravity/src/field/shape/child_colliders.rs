//! Builds a field's shape from the colliders of its descendants, which is where a loaded scene has its colliders.

use avian3d::prelude::*;
use bevy::{
    ecs::{entity::EntityHashSet, system::SystemParam},
    prelude::*,
};
use planetwalk_collision::WorldPoses;

use super::{
    attractor::{Attractor, CompoundPart},
    mesh::FieldMeshCache,
};

/// Finds the colliders below a field whose shape is `GravityShape::Collider`, but that has no collider of its own.
#[derive(SystemParam)]
pub(crate) struct ChildColliders<'w, 's> {
    children: Query<'w, 's, &'static Children>,
    parents: Query<'w, 's, &'static ChildOf>,
    solids: Query<'w, 's, &'static Collider, Without<Sensor>>,
    rigid_bodies: Query<'w, 's, &'static RigidBody>,
    changed: Query<'w, 's, Entity, Or<(Changed<Collider>, Changed<ColliderTransform>)>>,
}

impl ChildColliders<'_, '_> {
    /// Builds one shape from the solid colliders below `field` that belong to the field's own rigid body or to a
    /// static one. Loose props in the field's scene are left out, so they don't pull. Returns `None` if no collider
    /// qualifies.
    pub fn build_compound(
        &self,
        field: Entity,
        poses: &WorldPoses,
        meshes: &mut FieldMeshCache,
    ) -> Option<Attractor> {
        let (field_pose, carrier) = poses.get(field);
        let to_part = |entity| {
            let (collider, (pose, body)) = (self.solids.get(entity).ok()?, poses.get(entity));
            let is_static =
                || body.is_some_and(|it| self.rigid_bodies.get(it).is_ok_and(RigidBody::is_static));
            let pose = field_pose.to_isometry().inverse_mul(pose.to_isometry());
            let attractor = (body == carrier || is_static())
                .then(|| Attractor::from_collider(collider, meshes))??;
            Some(CompoundPart::new(pose, attractor, Some(entity)))
        };
        let parts: Vec<_> = self.children.iter_descendants(field).filter_map(to_part).collect();
        (!parts.is_empty()).then_some(Attractor::Compound(parts))
    }

    /// The entities below which a collider was added, reshaped or moved since the calling system last ran. This visits
    /// every collider in the world, so call it once for all fields.
    pub fn ancestors_of_changed(&self) -> EntityHashSet {
        self.changed.iter().flat_map(|collider| self.parents.iter_ancestors(collider)).collect()
    }

    /// Whether the collider of one of `parts` has been removed.
    pub fn is_any_removed(&self, parts: &[CompoundPart]) -> bool {
        parts.iter().filter_map(|part| part.collider).any(|it| !self.solids.contains(it))
    }
}
