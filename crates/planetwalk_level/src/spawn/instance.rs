//! One copy of a level, while it is being built.

use bevy::{math::Affine3A, prelude::*};

use crate::plan::LevelPlan;

/// A node of the scene that has physics on or below it.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub entity: Entity,
    /// From the node's space in the file to the world.
    pub true_map: Affine3A,
    /// The entity's pose in the world as avian works it out, which is without mirror or shear.
    pub pose: Transform,
    /// From the node's space in the file to the entity's own.
    pub correction: Affine3A,
}

pub(super) struct Instance<'i> {
    pub world: &'i mut World,
    pub plan: &'i LevelPlan,
    pub root: Frame,
    /// The rigid body that the level is or is nested in.
    pub enclosing: Option<Entity>,
    /// The nodes that have a frame, parents first.
    pub order: Vec<usize>,
    pub frames: Vec<Option<Frame>>,
    pub warnings: Vec<String>,
}

impl Instance<'_> {
    pub fn warn(&mut self, node: usize, text: &str) {
        self.warnings.push(format!("Node `{}`: {text}", self.plan.nodes[node].name));
    }

    /// A node and those above it, nearest first.
    pub fn lineage(&self, node: usize) -> impl Iterator<Item = usize> + use<'_> {
        std::iter::successors(Some(node), |node| self.plan.nodes[*node].parent)
    }

    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        // What bevy_skein or the game has put there stands.
        if let Ok(mut entity) = self.world.get_entity_mut(entity) {
            entity.insert_if_new(bundle);
        }
    }

    /// An entity for a part of a node that the node's own can't hold, at a place in the file's node.
    pub fn spawn_part(&mut self, node: usize, frame: &Frame, center: Vec3) -> Entity {
        let local = Transform::from_translation(frame.correction.transform_point3(center));
        let name = Name::new(self.plan.nodes[node].name.clone());
        let global = GlobalTransform::from(frame.pose * local);
        self.world.spawn((name, local, global, ChildOf(frame.entity))).id()
    }
}
