//! Lets a movement ability, such as a jetpack, keep its state in a walker's save.

use std::collections::BTreeMap;

use bevy::{prelude::*, reflect::Typed};
use planetwalk_core::{
    rollback::{Registered, RollbackState},
    saves::{EntityFinder, LoadedState, SaveScope, SavedEntity, SavedType, in_range},
};

use crate::{WalkerSave, WalkerSaveError};

/// A component on a walker that goes into its [`WalkerSave`]. Its fields are stored by name, through reflection.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// #[derive(Component, Reflect)]
/// struct Fuel {
///     litres: f32,
/// }
///
/// impl SavedMove for Fuel {
///     const NAME: &str = "fuel";
/// }
///
/// App::new().save_with_walkers::<Fuel>();
/// ```
///
/// Fields may be numbers, text, entities, durations, and lists, maps, structs and enums of those. An entity is found
/// again by name, or else comes back as `None` or `Entity::PLACEHOLDER`. Give a field that you add later
/// `#[reflect(default)]`, so that older saves still open. If the component holds places or directions in world space,
/// implement [`Relocate`](planetwalk_core::relocation::Relocate), and they follow a ground that has moved.
pub trait SavedMove: Component + FromReflect + Typed {
    /// The name that identifies this component in saves.
    const NAME: &str;

    /// What replaces this component on a walker when the save doesn't have it. By default the component is removed.
    fn unsaved() -> Option<Self> {
        None
    }

    /// Checks a component that has been read. Return `None` if the save is damaged.
    fn checked(self) -> Option<Self> {
        Some(self)
    }

    /// Reads the component from a save of version 1, which stored a list of numbers. Return `None` if that is damaged.
    fn from_version_1(_save: &MoveSave) -> Option<Self> {
        None
    }
}

/// The state of one [`SavedMove`] in a save of version 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MoveSave {
    /// The numbers that the move stored.
    pub numbers: Vec<f32>,
    /// The entity that the move referred to, if it is found.
    pub entity: Option<Entity>,
}

/// Adds [`SavedMove`]s to an app.
pub trait RegisterSavedMove {
    /// Makes each [`WalkerSave`] hold the walker's `T`.
    fn save_with_walkers<T: SavedMove>(&mut self) -> &mut Self;
}

/// Each move's [`SavedMove::from_version_1`], by name.
#[derive(Resource, Default)]
struct Migrations(BTreeMap<&'static str, fn(&MoveSave) -> Option<Box<dyn PartialReflect>>>);

impl RegisterSavedMove for App {
    fn save_with_walkers<T: SavedMove>(&mut self) -> &mut Self {
        register(self, T::checked);
        self
    }
}

fn register<T: SavedMove>(app: &mut App, checked: fn(T) -> Option<T>) {
    SavedType { name: T::NAME, scope: SaveScope::Walker, unsaved: T::unsaved, checked }
        .register(app);
    let mut migrations = app.world_mut().get_resource_or_init::<Migrations>();
    migrations.0.insert(T::NAME, |save| Some(Box::new(T::from_version_1(save)?)));
}

impl WalkerSave {
    /// Reads the saved moves without changing the walker. Where a move refers to a name that several entities have, the
    /// walker's `support` is chosen if it is one of them.
    pub(super) fn read_moves(
        &self,
        world: &World,
        finder: &EntityFinder,
        support: Option<Entity>,
    ) -> Result<LoadedState, WalkerSaveError> {
        let find = |saved: &SavedEntity| match &finder.candidates(world, saved, |_| true)[..] {
            [only] => Some(*only),
            several => support.filter(|support| several.contains(support)),
        };
        let (mut migrated, mut unknown) = (BTreeMap::new(), Vec::new());
        for old in &self.moves {
            let Some(migrate) =
                world.get_resource::<Migrations>().and_then(|it| it.0.get(&*old.name))
            else {
                unknown.push(old.name.clone());
                continue;
            };
            let entity = old.entity.as_ref().and_then(|it| find(&self.describe(it)));
            let damaged =
                || WalkerSaveError::Damaged(format!("has the wrong numbers for {:?}", old.name));
            let value = migrate(&MoveSave { numbers: old.numbers.clone(), entity });
            migrated.insert(&*old.name, value.ok_or_else(damaged)?);
        }
        let mut by_id = |id| self.entities.iter().find(|saved| saved.id == id).and_then(find);
        let loaded = self.state.load(world, &[SaveScope::Walker], &migrated, &mut by_id);
        let mut loaded = loaded.map_err(WalkerSaveError::Damaged)?;
        loaded.unknown.extend(unknown);
        Ok(loaded)
    }
}

/// Extends a registered component with a call that also stores it in each [`WalkerSave`].
pub trait SavedStateRegistry {
    /// Stores the component in each [`WalkerSave`].
    fn saved_move(self) -> Self;
}

impl<T: RollbackState + SavedMove> SavedStateRegistry for Registered<'_, T> {
    fn saved_move(self) -> Self {
        self.also(|app| register::<T>(app, |state| in_range(T::checked(state)?)))
    }
}
