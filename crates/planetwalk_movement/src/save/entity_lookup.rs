//! Names a ground or a seat so that another world can find it again.

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::format::SavedEntity;

/// The entity, and those above it.
pub(super) fn lineage(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    std::iter::successors(Some(entity), |&entity| world.get(entity).map(ChildOf::parent))
}

fn names_up_from(world: &World, entity: Entity) -> impl Iterator<Item = &str> {
    lineage(world, entity).filter_map(|entity| world.get(entity).map(Name::as_str))
}

impl SavedEntity {
    /// No world has this.
    pub const UNKNOWN: Self = Self { names: Vec::new(), id: 0 };

    pub fn of(world: &World, entity: Entity) -> Self {
        let names = names_up_from(world, entity).filter(|_| world.get::<Name>(entity).is_some());
        Self { names: names.map(str::to_owned).collect(), id: entity.to_bits() }
    }

    /// What the map says, or else all of its name that agree best in the names above them.
    pub fn candidates(
        &self,
        world: &mut World,
        map: &EntityHashMap<Entity>,
        suits: impl Fn(&World, Entity) -> bool,
    ) -> Vec<Entity> {
        let mapped = Entity::try_from_bits(self.id).and_then(|old| map.get(&old).copied());
        if let Some(entity) = mapped.filter(|it| world.get_entity(*it).is_ok() && suits(world, *it))
        {
            return vec![entity];
        }
        let agreement = |world: &World, entity| {
            names_up_from(world, entity).zip(&self.names).take_while(|(a, b)| a == b).count()
        };
        let mut named = world.query_filtered::<Entity, With<Name>>();
        let scored = named.iter(world).map(|entity| (agreement(world, entity), entity));
        let scored: Vec<_> = scored.filter(|&(score, it)| score > 0 && suits(world, it)).collect();
        let best = scored.iter().map(|(score, _)| *score).max();
        scored.into_iter().filter(|(score, _)| Some(*score) == best).map(|it| it.1).collect()
    }
}
