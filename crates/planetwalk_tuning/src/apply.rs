//! Passes tuned values on to entities, and takes them back.

use std::{collections::BTreeMap, sync::Arc};

use bevy::{ecs::resource::IsResource, prelude::*};

use crate::{Kind, Kinds, Tuning, tuning::Value};

/// For each tuned setting of an entity: the game's own value, and the one laid over it.
#[derive(Component, Default)]
struct Tuned(BTreeMap<String, (Value, Value)>);

fn name_of(world: &World, mut entity: Entity) -> &str {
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

/// Writes only what has changed in the tuning, so that the game can go on changing the rest.
fn retune(world: &mut World, entity: Entity, kind: &Kind) -> Option<()> {
    let group = world.get_resource::<Tuning>()?.groups.get(name_of(world, entity));
    let wanted: Vec<_> =
        kind.settings.iter().map(|setting| group?.values.get(&setting.key).cloned()).collect();
    if wanted.iter().all(Option::is_none) && world.get::<Tuned>(entity).is_none() {
        return None;
    }
    let mut owner = world.get_entity_mut(entity).ok()?;
    let mut tuned = std::mem::take(&mut owner.entry::<Tuned>().or_default().get_mut().0);
    for (setting, wanted) in kind.settings.iter().zip(wanted) {
        let mut settings = (kind.get_mut)(world, entity)?;
        let (own, laid) = match (tuned.remove(&setting.key), &wanted) {
            (Some((own, laid)), _) => (own, Some(laid)),
            (None, Some(_)) => match setting.of(&*settings).map(PartialReflect::reflect_clone) {
                Some(Ok(own)) => (Arc::from(own.into_partial_reflect()), None),
                _ => continue,
            },
            (None, None) => continue,
        };
        // Through the `Arc`, which would otherwise be compared and cloned itself.
        let new: &dyn PartialReflect = wanted.as_deref().unwrap_or(&*own);
        if laid.is_none_or(|laid| new.reflect_partial_eq(&*laid) != Some(true))
            && let Ok(field) = setting.path().reflect_element_mut(&mut *settings)
            && let (Some(field), Ok(new)) = (field.try_as_reflect_mut(), new.reflect_clone())
        {
            // Both have the setting's type. Unlike `apply`, this also shortens a list.
            let _ = field.set(new);
        }
        if let Some(wanted) = wanted {
            tuned.insert(setting.key.clone(), (own, wanted));
        }
    }
    world.get_mut::<Tuned>(entity)?.0 = tuned;
    Some(())
}

pub(crate) fn tune_inserted(world: &mut World, entity: Entity, kind: usize) {
    let kinds = world.resource::<Kinds>().clone();
    let kind = &kinds.0[kind];
    if let Some(mut tuned) = world.get_mut::<Tuned>(entity) {
        for setting in &kind.settings {
            tuned.0.remove(&setting.key);
        }
    }
    retune(world, entity, kind);
}

pub(crate) fn retune_renamed(
    renamed: On<Insert, (Name, ChildOf)>,
    children: Query<&Children>,
    tuning: Res<Tuning>,
    mut commands: Commands,
) {
    if tuning.groups.is_empty() {
        return;
    }
    for entity in children.iter_descendants(renamed.entity).chain([renamed.entity]) {
        commands.queue(move |world: &mut World| {
            for kind in world.resource::<Kinds>().clone().0.iter() {
                if (kind.get)(world, entity).is_some() {
                    retune(world, entity, kind);
                }
            }
        });
    }
}

pub(crate) fn is_due(tuning: Res<Tuning>) -> bool {
    !tuning.is_applied
}

pub(crate) fn retune_all(world: &mut World) {
    world.resource_mut::<Tuning>().is_applied = true;
    for kind in world.resource::<Kinds>().clone().0.iter() {
        for entity in (kind.holders)(world) {
            retune(world, entity, kind);
        }
    }
}
