//! Logs warnings about a game's mistakes, each only once.

use std::{
    any::TypeId,
    sync::{Mutex, PoisonError},
};

use bevy::{
    ecs::{entity::Entities, entity_disabling::Disabled, system::SystemParam},
    platform::collections::HashSet,
    prelude::*,
};

/// A setting that can't be used.
#[derive(Debug, PartialEq)]
pub struct SettingError {
    /// The path of the field, such as `run.fov`.
    pub field: String,
    /// What is wrong with the field, as the rest of a sentence that begins with its name.
    pub cause: String,
}

impl SettingError {
    /// Describes what is wrong with `field`.
    pub fn new(field: impl Into<String>, cause: impl Into<String>) -> Self {
        Self { field: field.into(), cause: cause.into() }
    }
}

/// The entity, component type and field of each warning so far. The mutex lets systems warn without exclusive access,
/// so that they need no ordering.
#[derive(Resource, Default)]
pub(crate) struct Warned(Mutex<HashSet<(Entity, TypeId, String)>>);

/// Logs warnings about entities.
#[derive(SystemParam)]
pub struct Warnings<'w, 's> {
    warned: Res<'w, Warned>,
    names: Query<'w, 's, &'static Name, Allow<Disabled>>,
    entities: &'w Entities,
}

impl Warnings<'_, '_> {
    /// Logs a warning that names the entity and the field of `T`, unless the same one was logged before. `outcome`
    /// says what the library does about it.
    pub fn once<T: 'static>(&self, entity: Entity, error: SettingError, outcome: &str) {
        let mut warned = self.warned.0.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (entity, TypeId::of::<T>(), error.field);
        if warned.contains(&key) {
            return;
        }
        let name = self.names.get(entity).map(|name| format!(" \"{name}\"")).unwrap_or_default();
        let (kind, field, cause) = (ShortName::of::<T>(), &key.2, error.cause);
        let separator = if field.is_empty() { "" } else { "::" };
        warn!("Entity {entity}{name}: `{kind}{separator}{field}` {cause}. {outcome}");
        // Forget despawned entities before the set grows, so that it doesn't leak.
        if warned.len() == warned.capacity() {
            warned.retain(|(entity, ..)| self.entities.contains(*entity));
        }
        warned.insert(key);
    }
}
