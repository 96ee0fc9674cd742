//! Walks up the entity hierarchy.

use bevy::{ecs::query::QueryFilter, prelude::*};

/// Anything that knows each entity's parent.
pub trait Lineage {
    /// The parent of `entity`, if it has one.
    fn parent_of(&self, entity: Entity) -> Option<Entity>;

    /// `entity` itself and then its ancestors, nearest first.
    fn lineage(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        std::iter::successors(Some(entity), |&entity| self.parent_of(entity))
    }
}

impl Lineage for World {
    fn parent_of(&self, entity: Entity) -> Option<Entity> {
        self.get(entity).map(ChildOf::parent)
    }
}

impl<F: QueryFilter> Lineage for Query<'_, '_, &ChildOf, F> {
    fn parent_of(&self, entity: Entity) -> Option<Entity> {
        self.get(entity).ok().map(ChildOf::parent)
    }
}
