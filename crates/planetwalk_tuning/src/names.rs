//! The names that entities are tuned by.

use std::collections::BTreeMap;

use bevy::{ecs::resource::IsResource, prelude::*};
use planetwalk_core::settings::SettingsType;
use unicode_normalization::UnicodeNormalization;

pub(crate) fn name_of(world: &World, mut entity: Entity) -> &str {
    if world.get::<IsResource>(entity).is_some() {
        return "world";
    }
    loop {
        match (world.get::<Name>(entity), world.get::<ChildOf>(entity)) {
            (Some(name), _) => return name,
            (None, Some(parent)) => entity = parent.parent(),
            (None, None) => return "unnamed",
        }
    }
}

/// Each name that has settings of this kind, and one entity that has them.
pub fn groups_of(world: &mut World, kind: &SettingsType) -> BTreeMap<String, Entity> {
    let mut groups = BTreeMap::new();
    for entity in (kind.holders)(world) {
        let name = name_of(world, entity);
        if !groups.contains_key(name) {
            groups.insert(name.to_owned(), entity);
        }
    }
    groups
}

/// The same for two names that nobody could tell apart by looking.
pub(crate) fn as_seen(name: &str) -> String {
    name.trim().nfc().map(|it| if it.is_whitespace() { ' ' } else { it }).collect()
}
