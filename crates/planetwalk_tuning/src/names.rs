//! Decides under which name an entity is tuned.

use std::collections::BTreeMap;

use bevy::{ecs::resource::IsResource, prelude::*};
use planetwalk_core::{Lineage, settings::SettingsType};
use unicode_normalization::UnicodeNormalization;

/// The name under which every resource is tuned.
pub(crate) const RESOURCE_NAME: &str = "world";

/// The name under which `entity` is tuned: its own `Name`, or else that of its nearest named ancestor. Resources go by
/// `"world"`, and everything else by `"unnamed"`.
pub(crate) fn tuning_name(world: &World, entity: Entity) -> &str {
    if world.get::<IsResource>(entity).is_some() {
        return RESOURCE_NAME;
    }
    world
        .lineage(entity)
        .find_map(|entity| world.get::<Name>(entity))
        .map_or("unnamed", Name::as_str)
}

/// Groups the entities that have settings of type `kind` by their tuning name, and returns the first of each group.
pub fn groups_of(world: &mut World, kind: &SettingsType) -> BTreeMap<String, Entity> {
    let mut groups = BTreeMap::new();
    for entity in (kind.holders)(world) {
        let name = tuning_name(world, entity);
        if !groups.contains_key(name) {
            groups.insert(name.to_owned(), entity);
        }
    }
    groups
}

/// Normalises whitespace and Unicode composition (NFC), so that two names that look the same compare equal.
pub(crate) fn normalise_name(name: &str) -> String {
    name.trim().nfc().map(|it| if it.is_whitespace() { ' ' } else { it }).collect()
}
