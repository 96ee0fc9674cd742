//! The world pose of an entity during a tick.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};

/// Finds the world pose of any entity from the physics pose of the rigid body that it is attached to.
///
/// Use this in a tick instead of `GlobalTransform`, which holds the interpolated pose and is a step out of date after
/// physics has run.
#[derive(SystemParam)]
pub struct WorldPoses<'w, 's> {
    hierarchy: Query<'w, 's, (Option<&'static Transform>, Option<&'static ChildOf>)>,
    bodies: Query<'w, 's, (&'static Position, &'static Rotation), With<RigidBody>>,
}

impl WorldPoses<'_, '_> {
    /// The world pose in which `entity` is rendered, ignoring any shear. Unlike `GlobalTransform`, it is up to date
    /// at any time in a frame.
    pub fn drawn(&self, entity: Entity) -> Transform {
        let (local, parent) = self.hierarchy.get(entity).unwrap_or_default();
        let local = local.copied().unwrap_or_default();
        parent.map_or(local, |parent| self.drawn(parent.parent()) * local)
    }

    /// The world pose of `entity` in the simulation, and the rigid body that it belongs to: the entity itself, or
    /// else its nearest ancestor that is one.
    pub fn get(&self, entity: Entity) -> (Transform, Option<Entity>) {
        let Ok((local, parent)) = self.hierarchy.get(entity) else {
            return (Transform::IDENTITY, None);
        };
        let local = local.copied().unwrap_or_default();
        let (pose, carrier) = parent.map_or((local, None), |parent| {
            let (parent_pose, carrier) = self.get(parent.parent());
            (parent_pose * local, carrier)
        });
        match self.bodies.get(entity) {
            Ok((position, rotation)) => {
                (pose.with_translation(position.0).with_rotation(rotation.0), Some(entity))
            }
            Err(_) => (pose, carrier),
        }
    }
}
