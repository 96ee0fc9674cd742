//! The colliders below a field that has none of its own, as a loaded scene has them.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::WorldPoses;

use crate::{
    mesh::FieldMeshes,
    pull::{Attractor, Piece},
};

#[derive(SystemParam)]
pub(crate) struct CollidersBelow<'w, 's> {
    children: Query<'w, 's, &'static Children>,
    parents: Query<'w, 's, &'static ChildOf>,
    solids: Query<'w, 's, &'static Collider, Without<Sensor>>,
    kinds: Query<'w, 's, &'static RigidBody>,
    changed: Query<'w, 's, Entity, Or<(Changed<Collider>, Changed<ColliderTransform>)>>,
}

impl CollidersBelow<'_, '_> {
    /// Those that move with the field. Props that lie about in its scene don't pull.
    pub fn gather(
        &self,
        field: Entity,
        poses: &WorldPoses,
        meshes: &mut FieldMeshes,
    ) -> Option<Attractor> {
        let (origin, carrier) = poses.get(field);
        let piece = |entity| {
            let (collider, (pose, body)) = (self.solids.get(entity).ok()?, poses.get(entity));
            let is_static =
                || body.is_some_and(|it| self.kinds.get(it).is_ok_and(RigidBody::is_static));
            let pose = origin.to_isometry().inverse_mul(pose.to_isometry());
            let attractor =
                (body == carrier || is_static()).then(|| Attractor::of(collider, meshes))??;
            Some(Piece::new(pose, attractor, Some(entity)))
        };
        let pieces: Vec<_> = self.children.iter_descendants(field).filter_map(piece).collect();
        (!pieces.is_empty()).then_some(Attractor::Pieces(pieces))
    }

    /// Whether any was added, reshaped, moved or taken away since the calling system last ran.
    pub fn have_changed(&self, field: Entity, pieces: &[Piece]) -> bool {
        let is_below = |entity| self.parents.iter_ancestors(entity).any(|above| above == field);
        self.changed.iter().any(is_below)
            || pieces.iter().filter_map(|piece| piece.source).any(|it| !self.solids.contains(it))
    }
}
