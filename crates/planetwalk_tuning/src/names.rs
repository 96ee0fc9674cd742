//! The names that entities are tuned by.

use std::collections::BTreeMap;

use bevy::{ecs::resource::IsResource, prelude::*};
use planetwalk_core::register::Kind;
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
pub fn groups_of(world: &mut World, kind: &Kind) -> BTreeMap<String, Entity> {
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

/// The same for two names that differ only in case or in the form of their letters.
pub(crate) fn folded(name: &str) -> String {
    name.trim().nfkc().flat_map(char::to_lowercase).collect()
}

/// The known name that `typed` is a slip for. Another number makes another name, as in `guard 2`.
pub(crate) fn nearest<'a>(typed: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    const LETTERS_FOR_A_SLIP: usize = 4;
    const MOST_SLIPS: usize = 2;
    let digits = |name: &str| -> String { name.chars().filter(|it| it.is_numeric()).collect() };
    let typed = folded(typed);
    let allowed = (typed.chars().count() / LETTERS_FOR_A_SLIP).min(MOST_SLIPS);
    let alike = known.map(|name| (folded(name), name)).filter(|(own, _)| {
        own.len().abs_diff(typed.len()) <= 4 * allowed && digits(own) == digits(&typed)
    });
    let slips = alike.map(|(own, name)| (strsim::osa_distance(&own, &typed), name));
    slips.filter(|(slips, _)| *slips <= allowed).min().map(|(_, name)| name)
}
