//! The state of one copy of a level while it is being spawned.

use bevy::{ecs::entity::EntityHashMap, math::Affine3A, prelude::*};

use crate::{
    animation::Rebase,
    physics_description::{LevelPlan, lineage},
};

/// The frame of reference of a node that has physics on or below it, both as the file has it and as avian sees it.
#[derive(Clone, Copy)]
pub(super) struct NodeFrame {
    pub entity: Entity,
    /// The transform from the node's space in the file to world space, with any mirroring and shear.
    pub node_to_world: Affine3A,
    /// The entity's world pose as avian computes it, which has neither mirroring nor shear.
    pub pose: Transform,
    /// The transform from the node's space in the file to the entity's local space. This is what `pose` can't express,
    /// so it is baked into shapes and directions.
    pub node_to_entity: Affine3A,
}

/// One copy of a level that is being spawned.
pub(super) struct LevelInstance<'i> {
    pub world: &'i mut World,
    pub plan: &'i LevelPlan,
    /// The frame of reference of the scene's root.
    pub root: NodeFrame,
    /// The rigid body that the level's entity is, or is a descendant of.
    pub enclosing: Option<Entity>,
    /// The indices of the nodes that have a [`NodeFrame`], parents first.
    pub physics_nodes: Vec<usize>,
    /// The frame of reference of each node that has one, indexed as the file's nodes are.
    pub frames: Vec<Option<NodeFrame>>,
    /// How each entity's `Transform` follows from the file's, for the entities that have physics or a changed one.
    pub rebases: EntityHashMap<Rebase>,
    pub warnings: Vec<String>,
}

impl LevelInstance<'_> {
    pub fn warn(&mut self, node: usize, text: &str) {
        self.warnings.push(format!("Node `{}`: {text}", self.plan.nodes[node].name));
    }

    /// The index `node` and then those of its ancestors, nearest first.
    pub fn lineage(&self, node: usize) -> impl Iterator<Item = usize> + use<'_> {
        lineage(&self.plan.nodes, node)
    }

    /// Inserts those components of `bundle` that the entity lacks, so that a component that bevy_skein or the game has
    /// put there wins.
    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        if let Ok(mut entity) = self.world.get_entity_mut(entity) {
            entity.insert_if_new(bundle);
        }
    }

    /// Spawns a child of a node's entity, for components that the entity itself can't hold. `center` is the child's
    /// position in the node's space in the file.
    pub fn spawn_child(&mut self, node: usize, frame: &NodeFrame, center: Vec3) -> Entity {
        let local = Transform::from_translation(frame.node_to_entity.transform_point3(center));
        let name = Name::new(self.plan.nodes[node].name.clone());
        let global = GlobalTransform::from(frame.pose * local);
        self.world.spawn((name, local, global, ChildOf(frame.entity))).id()
    }
}
