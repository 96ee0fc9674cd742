//! Lets a movement ability, such as a jetpack, keep its state in a walker's save.

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use planetwalk_core::rollback::{Registered, RollbackState};

use super::format::{SavedEntity, StoredMove};
use crate::{WalkerSave, WalkerSaveError};

/// The stored state of one [`SavedMove`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MoveSave {
    /// Finite numbers. Keep directions in the walker's [frame](crate::WalkerState::frame), since its ground may have
    /// turned by the time that the walker is restored.
    pub numbers: Vec<f32>,
    /// An entity that the move refers to. It is found again by name, as the ground is, or else comes back as `None`.
    pub entity: Option<Entity>,
}

/// A component on a walker that goes into its [`WalkerSave`].
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// #[derive(Component)]
/// struct Fuel(f32);
///
/// impl SavedMove for Fuel {
///     const NAME: &str = "fuel";
///
///     fn save(&self) -> MoveSave {
///         MoveSave { numbers: vec![self.0], ..default() }
///     }
///
///     fn restore(save: &MoveSave) -> Option<Self> {
///         save.numbers.first().copied().map(Self)
///     }
/// }
///
/// App::new().save_with_walkers::<Fuel>();
/// ```
pub trait SavedMove: Component + Sized {
    /// The name that identifies this component in saves.
    const NAME: &str;

    /// Converts the component to its stored form.
    fn save(&self) -> MoveSave;

    /// Reads the component back. Return `None` if the save is damaged.
    fn restore(save: &MoveSave) -> Option<Self>;

    /// What replaces this component on a walker when the save doesn't have it. By default the component is removed.
    fn unsaved() -> Option<Self> {
        None
    }
}

/// Adds [`SavedMove`]s to an app.
pub trait RegisterSavedMove {
    /// Makes each [`WalkerSave`] hold the walker's `T`.
    fn save_with_walkers<T: SavedMove>(&mut self) -> &mut Self;
}

/// Inserts one restored component on a walker, or removes it.
type ApplyMove = Box<dyn FnOnce(&mut EntityWorldMut)>;

/// The type-erased functions of one [`SavedMove`].
#[derive(Clone, Copy)]
struct MoveType {
    name: &'static str,
    save: fn(&World, Entity) -> Option<MoveSave>,
    read: fn(Option<&MoveSave>) -> Option<ApplyMove>,
}

#[derive(Resource, Default)]
struct MoveTypes(Vec<MoveType>);

fn move_types(world: &World) -> &[MoveType] {
    world.get_resource::<MoveTypes>().map_or(&[], |kinds| &kinds.0)
}

/// Prepares the change that restores `T`, or returns `None` if the save is damaged.
fn read<T: SavedMove>(save: Option<&MoveSave>) -> Option<ApplyMove> {
    let Some(save) = save else {
        return Some(Box::new(|walker| match T::unsaved().filter(|_| walker.contains::<T>()) {
            Some(fresh) => _ = walker.insert(fresh),
            None => _ = walker.remove::<T>(),
        }));
    };
    let component = T::restore(save)?;
    Some(Box::new(|walker| _ = walker.insert(component)))
}

impl RegisterSavedMove for App {
    fn save_with_walkers<T: SavedMove>(&mut self) -> &mut Self {
        let mut kinds = self.world_mut().get_resource_or_init::<MoveTypes>();
        kinds.0.retain(|kind| kind.name != T::NAME);
        let save = |world: &World, walker| world.get(walker).map(T::save);
        kinds.0.push(MoveType { name: T::NAME, save, read: read::<T> });
        self
    }
}

/// Stores each registered move that `walker` has.
pub(super) fn capture_moves(world: &World, walker: Entity) -> Vec<StoredMove> {
    let stored = move_types(world).iter().filter_map(|kind| {
        let MoveSave { numbers, entity } = (kind.save)(world, walker)?;
        let entity = entity.map(|entity| SavedEntity::of(world, entity));
        Some(StoredMove { name: kind.name.to_owned(), numbers, entity })
    });
    stored.collect()
}

/// The moves of a save, all read without error and ready to be applied.
pub(super) struct ParsedMoves(Vec<ApplyMove>);

impl ParsedMoves {
    pub fn apply(self, world: &mut World, walker: Entity) {
        for change in self.0 {
            if let Ok(mut walker) = world.get_entity_mut(walker) {
                change(&mut walker);
            }
        }
    }
}

impl WalkerSave {
    /// Reads the saved moves without changing the walker. Where a move refers to a name that several entities have, the
    /// walker's `support` is chosen if it is one of them.
    pub(super) fn read_moves(
        &self,
        world: &mut World,
        map: &EntityHashMap<Entity>,
        support: Option<Entity>,
    ) -> Result<ParsedMoves, WalkerSaveError> {
        let kinds = move_types(world).to_vec();
        for StoredMove { name, .. } in &self.moves {
            if kinds.iter().all(|kind| kind.name != name) {
                warn!("A walker's save has the move {name:?}, which this app doesn't save");
            }
        }
        let changes = kinds.iter().map(|kind| {
            let save = self.moves.iter().find(|stored| stored.name == kind.name).map(|stored| {
                let found = stored.entity.as_ref().map(|it| it.candidates(world, map, |_, _| true));
                let entity = match found.as_deref().unwrap_or_default() {
                    [only] => Some(*only),
                    several => support.filter(|support| several.contains(support)),
                };
                MoveSave { numbers: stored.numbers.clone(), entity }
            });
            (kind.read)(save.as_ref()).ok_or_else(|| {
                WalkerSaveError::Damaged(format!("has the wrong numbers for {:?}", kind.name))
            })
        });
        changes.collect::<Result<_, _>>().map(ParsedMoves)
    }
}

/// Extends a registered component with a call that also stores it in each [`WalkerSave`].
pub trait SavedStateRegistry {
    /// Stores the component in each [`WalkerSave`].
    fn saved_move(self) -> Self;
}

impl<T: RollbackState + SavedMove> SavedStateRegistry for Registered<'_, T> {
    fn saved_move(self) -> Self {
        self.also(|app| _ = app.save_with_walkers::<T>())
    }
}
