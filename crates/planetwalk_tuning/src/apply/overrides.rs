//! Writes tuned values to components, and restores the game's own values when a setting is no longer tuned.
//!
//! An entity is retuned when its settings are inserted, when its name or its parent changes, and when [`Tuning`]
//! changes.

use std::{collections::BTreeMap, sync::Arc};

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use planetwalk_core::settings::{SettingsType, SettingsTypes};

use crate::{
    Tuning,
    format::values::{Value, values_equal},
    names::tuning_name,
};

/// The overrides that are active on an entity, by setting key.
#[derive(Component, Clone, Default)]
struct Tuned(BTreeMap<Arc<str>, Override>);

/// One setting that the tuning has overridden.
#[derive(Clone)]
struct Override {
    /// The game's own value, which is restored when the override ends.
    original: Value,
    /// The tuned value that was written.
    applied: Value,
}

/// Brings the settings of the type `kind` on `entity` in line with [`Tuning`].
///
/// Only values whose tuning has changed are written, so that the game can go on changing the rest. If the component was
/// just `inserted`, every tuned value is written. The return value exists only for early exits with `?`.
fn retune(world: &mut World, entity: Entity, kind: &SettingsType, inserted: bool) -> Option<()> {
    (kind.get)(world, entity)?;
    let name = world.get_resource::<Tuning>()?.spelling_of(tuning_name(world, entity)).to_owned();
    let mut tuning = world.resource_mut::<Tuning>();
    mark_used(&mut tuning, &name, kind);
    let has_settings = tuning.has_settings_for(&name);
    let wanted = kind
        .settings
        .iter()
        .map(|it| has_settings.then(|| tuning.value(&name, &it.key).cloned())?);
    let wanted: Vec<_> = wanted.collect();
    if wanted.iter().all(Option::is_none) && world.get::<Tuned>(entity).is_none() {
        return None;
    }
    let mut owner = world.get_entity_mut(entity).ok()?;
    let mut tuned = std::mem::take(&mut owner.entry::<Tuned>().or_default().get_mut().0);
    for (setting, wanted) in kind.settings.iter().zip(wanted) {
        let (original, applied) =
            tuned.remove(&setting.key).map(|it| (it.original, it.applied)).unzip();
        if wanted.is_none() && applied.is_none() {
            continue;
        }
        let mut settings = (kind.get_mut)(world, entity)?;
        let Some(Ok(current)) = setting.of(&*settings).map(PartialReflect::reflect_clone) else {
            continue;
        };
        // If the current value is not the one that was applied, the game has set it, and it becomes the value to
        // restore.
        let is_still_applied =
            applied.as_deref().is_some_and(|it| current.reflect_partial_eq(it) != Some(false));
        let original =
            original.filter(|_| is_still_applied).unwrap_or(current.into_partial_reflect().into());
        let new: &dyn PartialReflect = wanted.as_deref().unwrap_or(&*original);
        if (inserted || !values_equal(wanted.as_ref(), applied.as_ref()))
            && let Ok(field) = setting.path().reflect_element_mut(&mut *settings)
            && let (Some(field), Ok(new)) = (field.try_as_reflect_mut(), new.reflect_clone())
        {
            // This can't fail, since `field` and `new` both have the setting's type. Unlike `apply`, `set` also
            // shortens a list.
            let _ = field.set(new);
        }
        tuned.extend(
            wanted.map(|wanted| (setting.key.clone(), Override { original, applied: wanted })),
        );
    }
    world.get_mut::<Tuned>(entity)?.0 = tuned;
    Some(())
}

/// Records that an entity called `name` has settings of the type `kind`, so that they are not reported as unused.
fn mark_used(tuning: &mut Mut<Tuning>, name: &str, kind: &SettingsType) {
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

/// How many of the registered settings types have an observer for their insertion.
#[derive(Resource, Default)]
struct WatchedTypeCount(usize);

/// Adds an insertion observer for each settings type that was registered since the last call, and returns whether there
/// were any.
pub(crate) fn watch_new_types(world: &mut World) -> bool {
    let kinds = SettingsTypes::of(world);
    let watched =
        std::mem::replace(&mut world.get_resource_or_init::<WatchedTypeCount>().0, kinds.len());
    for (index, kind) in kinds.iter().enumerate().skip(watched) {
        let tune = |world: &mut World, entity, index: usize| {
            retune(world, entity, &SettingsTypes::of(world)[index], true);
        };
        (kind.watch)(world, tune, index);
    }
    watched < kinds.len()
}

/// Queues retuning `root` and all its descendants, which may inherit its name.
fn retune_hierarchy(
    root: Entity,
    children: &Query<&Children, Allow<Disabled>>,
    commands: &mut Commands,
) {
    for entity in children.iter_descendants(root).chain([root]) {
        commands.queue(move |world: &mut World| {
            SettingsTypes::of(world).iter().for_each(|kind| _ = retune(world, entity, kind, false));
        });
    }
}

/// A run condition: whether the file or an unsaved change has any name in it.
pub(crate) fn is_any_tuned(tuning: Res<Tuning>) -> bool {
    !(tuning.stored.is_empty() && tuning.unsaved.is_empty())
}

/// Observes the insertion or removal of `Name` or `ChildOf`, which decide the name that an entity is tuned under.
pub(crate) fn retune_renamed<E: EntityEvent>(
    renamed: On<E, (Name, ChildOf)>,
    children: Query<&Children, Allow<Disabled>>,
    mut commands: Commands,
) {
    retune_hierarchy(renamed.event_target(), &children, &mut commands);
}

/// Retunes entities whose `Name` was mutated in place, which triggers no observer.
pub(crate) fn retune_edited_names(
    names: Query<(Entity, Ref<Name>), (Changed<Name>, Allow<Disabled>)>,
    children: Query<&Children, Allow<Disabled>>,
    mut commands: Commands,
) {
    for (entity, _) in names.iter().filter(|(_, name)| name.last_changed() != name.added()) {
        retune_hierarchy(entity, &children, &mut commands);
    }
}

/// A run condition: whether [`Tuning`] has changed since it was last applied.
pub(crate) fn has_unapplied_changes(tuning: Res<Tuning>) -> bool {
    !tuning.is_applied
}

/// Retunes every entity that has settings.
pub(crate) fn retune_all(world: &mut World) {
    world.resource_mut::<Tuning>().is_applied = true;
    for kind in SettingsTypes::of(world).iter() {
        for entity in (kind.holders)(world) {
            retune(world, entity, kind, false);
        }
    }
}
