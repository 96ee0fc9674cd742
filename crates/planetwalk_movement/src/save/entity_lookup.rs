//! Identifies a ground or a seat by name, so that it can be found again in another world.

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use planetwalk_core::Lineage;

use super::format::SavedEntity;

/// The names of `entity` and its ancestors, nearest first. Entities without a name are skipped.
fn name_path(world: &World, entity: Entity) -> impl Iterator<Item = &str> {
    world.lineage(entity).filter_map(|entity| world.get(entity).map(Name::as_str))
}

impl SavedEntity {
    /// Matches no entity in any world.
    pub const UNKNOWN: Self = Self { names: Vec::new(), id: 0 };

    pub fn of(world: &World, entity: Entity) -> Self {
        let names = name_path(world, entity).filter(|_| world.get::<Name>(entity).is_some());
        Self { names: names.map(str::to_owned).collect(), id: entity.to_bits() }
    }

    /// The suitable entities that may be this one: the one that `map` gives, or else those with the same name whose
    /// ancestors' names match best.
    pub fn candidates(
        &self,
        world: &mut World,
        map: &EntityHashMap<Entity>,
        is_suitable: impl Fn(&World, Entity) -> bool,
    ) -> Vec<Entity> {
        let mapped = Entity::try_from_bits(self.id).and_then(|old| map.get(&old).copied());
        if let Some(entity) =
            mapped.filter(|it| world.get_entity(*it).is_ok() && is_suitable(world, *it))
        {
            return vec![entity];
        }
        let matching_names = |world: &World, entity| {
            name_path(world, entity).zip(&self.names).take_while(|(a, b)| a == b).count()
        };
        let mut named = world.query_filtered::<Entity, With<Name>>();
        let scored = named.iter(world).map(|entity| (matching_names(world, entity), entity));
        let scored: Vec<_> =
            scored.filter(|&(score, it)| score > 0 && is_suitable(world, it)).collect();
        let best = scored.iter().map(|(score, _)| *score).max();
        scored.into_iter().filter(|(score, _)| Some(*score) == best).map(|it| it.1).collect()
    }
}
