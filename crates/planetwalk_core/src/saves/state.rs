//! The components that go into saves, each under a name of its own.

use std::{any::TypeId, collections::BTreeMap, sync::Arc};

use bevy::{prelude::*, reflect::Typed};

use super::{EntityNotes, SavedValue};
use crate::{
    relocation::{Relocation, relocate_component},
    settings::{FINITE, out_of_range},
};

/// Which saves hold a component.
#[derive(Clone, Copy, PartialEq)]
pub enum SaveScope {
    /// A walker's save, and any body in a save of the simulation.
    Walker,
    /// Only a save of the simulation.
    Simulation,
}

/// How one type of component is saved.
pub struct SavedType<T> {
    /// Its name in saves.
    pub name: &'static str,
    /// Which saves hold it.
    pub scope: SaveScope,
    /// What replaces the component when a save doesn't have it. `None` removes it.
    pub unsaved: fn() -> Option<T>,
    /// Checks or completes a component that has been read. `None` means that the save is damaged.
    pub checked: fn(T) -> Option<T>,
}

type Change = Box<dyn FnOnce(&mut EntityWorldMut)>;

trait AnySavedType: Send + Sync {
    fn key(&self) -> (&'static str, SaveScope, TypeId);
    fn info(&self) -> &'static bevy::reflect::TypeInfo;
    fn get<'a>(&self, entity: EntityRef<'a>) -> Option<&'a dyn PartialReflect>;
    /// The change that restores `value`, or `None` if that is no valid component.
    fn change(&self, value: Option<&dyn PartialReflect>) -> Option<Change>;
}

impl<T: Component + FromReflect + Typed> AnySavedType for SavedType<T> {
    fn key(&self) -> (&'static str, SaveScope, TypeId) {
        (self.name, self.scope, TypeId::of::<T>())
    }

    fn info(&self) -> &'static bevy::reflect::TypeInfo {
        T::type_info()
    }

    fn get<'a>(&self, entity: EntityRef<'a>) -> Option<&'a dyn PartialReflect> {
        entity.get::<T>().map(T::as_partial_reflect)
    }

    fn change(&self, value: Option<&dyn PartialReflect>) -> Option<Change> {
        let Some(value) = value else {
            let fresh = (self.unsaved)();
            return Some(Box::new(|entity| match fresh.filter(|_| entity.contains::<T>()) {
                Some(fresh) => _ = entity.insert(fresh),
                None => _ = entity.remove::<T>(),
            }));
        };
        let component = (self.checked)(T::from_reflect(value)?)?;
        Some(Box::new(|entity| _ = entity.insert(component)))
    }
}

/// Accepts a component whose numbers are small enough to compute with.
pub fn in_range<T: PartialReflect>(component: T) -> Option<T> {
    out_of_range(&component, &FINITE).is_none().then_some(component)
}

/// In the order of registration, which is also the order of restoring.
#[derive(Resource, Default)]
struct SavedTypes(Vec<Arc<dyn AnySavedType>>);

impl<T: Component + FromReflect + Typed> SavedType<T> {
    /// A component that is removed when a save doesn't have it.
    pub fn optional(name: &'static str) -> Self {
        Self { name, scope: SaveScope::Simulation, unsaved: || None, checked: in_range }
    }

    /// A component that another one requires, and that is reset when a save doesn't have it.
    pub fn required(name: &'static str) -> Self
    where
        T: Default,
    {
        Self { unsaved: || Some(T::default()), ..Self::optional(name) }
    }

    /// Adds the type to `app`, in place of any other of its name.
    pub fn register(self, app: &mut App) {
        let all = &mut app.world_mut().get_resource_or_init::<SavedTypes>().into_inner().0;
        match all.iter_mut().find(|known| known.key().0 == self.name) {
            Some(known) => *known = Arc::new(self),
            None => all.push(Arc::new(self)),
        }
    }
}

fn types_in<'a>(
    world: &'a World,
    scopes: &'a [SaveScope],
) -> impl Iterator<Item = &'a dyn AnySavedType> {
    let all = world.get_resource::<SavedTypes>().into_iter().flat_map(|all| &all.0);
    all.map(Arc::as_ref).filter(|kind| scopes.contains(&kind.key().1))
}

/// The saved components of one entity, by name. This is a stored format.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct SavedState(BTreeMap<String, SavedValue>);

impl SavedState {
    /// Stores the components of `entity` that are registered for `scopes`.
    ///
    /// # Errors
    /// If one can't be stored. The text follows "it".
    pub fn capture(
        world: &World,
        entity: EntityRef,
        scopes: &[SaveScope],
        notes: &mut EntityNotes,
    ) -> Result<Self, String> {
        let present =
            types_in(world, scopes).filter_map(|kind| Some((kind.key().0, kind.get(entity)?)));
        let saved = present.map(|(name, value)| {
            let saved = SavedValue::of(value, &mut |entity| _ = notes.add(world, entity));
            Ok((name.to_owned(), saved.map_err(|cause| format!("{cause}, in {name:?}"))?))
        });
        saved.collect::<Result<_, String>>().map(Self)
    }

    /// Stores `value`, which holds no entity, as if it were the registered component `name`.
    ///
    /// # Errors
    /// If it can't be stored. The text follows "it".
    pub fn with(mut self, name: &str, value: &dyn PartialReflect) -> Result<Self, String> {
        self.0.insert(name.to_owned(), SavedValue::of(value, &mut |_| {})?);
        Ok(self)
    }

    /// Whether no component is stored.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Reads the components, without changing anything. `migrated` has those that came from an older format.
    ///
    /// # Errors
    /// If one is damaged. The text follows "it".
    pub fn load(
        &self,
        world: &World,
        scopes: &[SaveScope],
        migrated: &BTreeMap<&str, Box<dyn PartialReflect>>,
        find: &mut dyn FnMut(u64) -> Option<Entity>,
    ) -> Result<LoadedState, String> {
        let changes = types_in(world, scopes).map(|kind| {
            let (name, _, type_id) = kind.key();
            let saved = self.0.get(name).map(|it| it.to_reflect(Some(kind.info()), find));
            let saved = saved.transpose().map_err(|cause| format!("{cause}, in {name:?}"))?;
            let change = kind.change(saved.as_ref().or(migrated.get(name)).map(Box::as_ref));
            Ok((type_id, change.ok_or_else(|| format!("has the wrong values for {name:?}"))?))
        });
        let is_known = |name: &&String| types_in(world, scopes).any(|kind| kind.key().0 == *name);
        let unknown = self.0.keys().filter(|name| !is_known(name)).cloned().collect();
        Ok(LoadedState { changes: changes.collect::<Result<_, String>>()?, unknown })
    }
}

/// Components that have been read from a save without error.
pub struct LoadedState {
    changes: Vec<(TypeId, Change)>,
    /// The names of the saved components that this app doesn't save.
    pub unknown: Vec<String>,
}

impl LoadedState {
    /// Puts the components on `entity`, which is in another place than when it was saved, `by` that much.
    pub fn apply(self, world: &mut World, entity: Entity, by: &Relocation) {
        for name in self.unknown {
            warn!("A save has the state {name:?}, which this app doesn't save");
        }
        for (type_id, change) in self.changes {
            // A game's observer may despawn the entity at any insertion.
            if let Ok(mut entity) = world.get_entity_mut(entity) {
                change(&mut entity);
            }
            relocate_component(world, entity, type_id, by);
        }
    }
}
