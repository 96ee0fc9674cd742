//! Tells a game of its mistakes, once each.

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
    /// What is wrong with it.
    pub cause: String,
}

impl SettingError {
    /// Describes a fault in `field`.
    pub fn new(field: impl Into<String>, cause: impl Into<String>) -> Self {
        Self { field: field.into(), cause: cause.into() }
    }
}

/// The entity, component and field of each warning so far. The lock lets checks run in any order.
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
    /// Logs a warning that names the entity and the field of `T`, unless one was logged before.
    pub fn once<T: 'static>(&self, entity: Entity, fault: SettingError, outcome: &str) {
        let mut warned = self.warned.0.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (entity, TypeId::of::<T>(), fault.field);
        if warned.contains(&key) {
            return;
        }
        let name = self.names.get(entity).map(|name| format!(" \"{name}\"")).unwrap_or_default();
        let (kind, field, cause) = (ShortName::of::<T>(), &key.2, fault.cause);
        let separator = if field.is_empty() { "" } else { "::" };
        warn!("Entity {entity}{name}: `{kind}{separator}{field}` {cause}. {outcome}");
        if warned.len() == warned.capacity() {
            warned.retain(|(entity, ..)| self.entities.contains(*entity));
        }
        warned.insert(key);
    }
}
