//! Passes tuned values on to entities, and takes them back.

use std::{collections::BTreeMap, sync::Arc};

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use planetwalk_core::settings::{SettingsType, SettingsTypes};

use crate::{
    Tuning,
    names::name_of,
    values::{Value, same},
};

/// For each tuned setting of an entity: the game's own value, and the one laid over it.
#[derive(Component, Clone, Default)]
struct Tuned(BTreeMap<Arc<str>, (Value, Value)>);

/// Writes only what has changed in the tuning, so that the game can go on changing the rest. Settings
/// that were just `inserted` get all of it.
fn retune(world: &mut World, entity: Entity, kind: &SettingsType, inserted: bool) -> Option<()> {
    (kind.get)(world, entity)?;
    let name = world.get_resource::<Tuning>()?.spelling_of(name_of(world, entity)).to_owned();
    let mut tuning = world.resource_mut::<Tuning>();
    note_use(&mut tuning, &name, kind);
    let is_named = tuning.has_settings_for(&name);
    let wanted =
        kind.settings.iter().map(|it| is_named.then(|| tuning.value(&name, &it.key).cloned())?);
    let wanted: Vec<_> = wanted.collect();
    if wanted.iter().all(Option::is_none) && world.get::<Tuned>(entity).is_none() {
        return None;
    }
    let mut owner = world.get_entity_mut(entity).ok()?;
    let mut tuned = std::mem::take(&mut owner.entry::<Tuned>().or_default().get_mut().0);
    for (setting, wanted) in kind.settings.iter().zip(wanted) {
        let (own, laid) = tuned.remove(&setting.key).unzip();
        if wanted.is_none() && laid.is_none() {
            continue;
        }
        let mut settings = (kind.get_mut)(world, entity)?;
        let Some(Ok(current)) = setting.of(&*settings).map(PartialReflect::reflect_clone) else {
            continue;
        };
        // Whatever isn't the value that was laid there is the game's.
        let is_laid =
            laid.as_deref().is_some_and(|it| current.reflect_partial_eq(it) != Some(false));
        let own = own.filter(|_| is_laid).unwrap_or(current.into_partial_reflect().into());
        let new: &dyn PartialReflect = wanted.as_deref().unwrap_or(&*own);
        if (inserted || !same(wanted.as_ref(), laid.as_ref()))
            && let Ok(field) = setting.path().reflect_element_mut(&mut *settings)
            && let (Some(field), Ok(new)) = (field.try_as_reflect_mut(), new.reflect_clone())
        {
            // Both have the setting's type. Unlike `apply`, this also shortens a list.
            let _ = field.set(new);
        }
        tuned.extend(wanted.map(|wanted| (setting.key.clone(), (own, wanted))));
    }
    world.get_mut::<Tuned>(entity)?.0 = tuned;
    Some(())
}

fn note_use(tuning: &mut Mut<Tuning>, name: &str, kind: &SettingsType) {
    if tuning.unused.is_empty() {
        return;
    }
    let tuning = tuning.bypass_change_detection();
    tuning.are_names_checked = false;
    if tuning.unused.get_mut(name).is_some_and(|kinds| kinds.remove(kind.name) && kinds.is_empty())
    {
        tuning.unused.remove(name);
    }
}

/// How many kinds have their insertions watched.
#[derive(Resource, Default)]
struct Watched(usize);

/// Returns whether any kind has been registered since the last call.
pub(crate) fn watch_new_kinds(world: &mut World) -> bool {
    let kinds = SettingsTypes::of(world);
    let known = std::mem::replace(&mut world.get_resource_or_init::<Watched>().0, kinds.len());
    for (index, kind) in kinds.iter().enumerate().skip(known) {
        let tune = |world: &mut World, entity, index: usize| {
            retune(world, entity, &SettingsTypes::of(world)[index], true);
        };
        (kind.watch)(world, tune, index);
    }
    known < kinds.len()
}

fn retune_below(
    top: Entity,
    children: &Query<&Children, Allow<Disabled>>,
    commands: &mut Commands,
) {
    for entity in children.iter_descendants(top).chain([top]) {
        commands.queue(move |world: &mut World| {
            SettingsTypes::of(world).iter().for_each(|kind| _ = retune(world, entity, kind, false));
        });
    }
}

pub(crate) fn is_any_tuned(tuning: Res<Tuning>) -> bool {
    !(tuning.stored.is_empty() && tuning.unsaved.is_empty())
}

/// For the insertion or the removal of what gives entities their names.
pub(crate) fn retune_renamed<E: EntityEvent>(
    renamed: On<E, (Name, ChildOf)>,
    children: Query<&Children, Allow<Disabled>>,
    mut commands: Commands,
) {
    retune_below(renamed.event_target(), &children, &mut commands);
}

/// A name can also be changed in place.
pub(crate) fn retune_edited_names(
    names: Query<(Entity, Ref<Name>), (Changed<Name>, Allow<Disabled>)>,
    children: Query<&Children, Allow<Disabled>>,
    mut commands: Commands,
) {
    for (entity, _) in names.iter().filter(|(_, name)| name.last_changed() != name.added()) {
        retune_below(entity, &children, &mut commands);
    }
}

pub(crate) fn is_due(tuning: Res<Tuning>) -> bool {
    !tuning.is_applied
}

pub(crate) fn retune_all(world: &mut World) {
    world.resource_mut::<Tuning>().is_applied = true;
    for kind in SettingsTypes::of(world).iter() {
        for entity in (kind.holders)(world) {
            retune(world, entity, kind, false);
        }
    }
}
