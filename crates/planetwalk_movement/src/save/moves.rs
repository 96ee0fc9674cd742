//! Lets a move keep its memory in a walker's save.

use bevy::{ecs::entity::EntityHashMap, prelude::*, reflect::GetTypeRegistration};
use planetwalk_core::rollback::{RollbackRole, RollbackState, StateRegistry};

use super::{
    error::WalkerSaveError,
    format::{SavedEntity, StoredMove, WalkerSave},
};

/// A move's memory as it is stored.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MoveSave {
    /// Finite numbers. Keep directions in the walker's [frame](crate::WalkerState::frame), since its
    /// ground may have turned by the time that it is restored.
    pub numbers: Vec<f32>,
    /// An entity that the move refers to. It is found again as the ground is, or comes back as `None`.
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
    /// What saves know it by.
    const NAME: &str;

    /// Writes it down.
    fn save(&self) -> MoveSave;

    /// Reads it back. `None` says that the save is damaged.
    fn restore(save: &MoveSave) -> Option<Self>;

    /// What a walker that has this component gets from a save without it. By default it loses it.
    fn unsaved() -> Option<Self> {
        None
    }
}

/// Adds [`SavedMove`]s to an app.
pub trait RegisterSavedMove {
    /// From now on each [`WalkerSave`] holds the walker's `T`.
    fn save_with_walkers<T: SavedMove>(&mut self) -> &mut Self;
}

type Change = Box<dyn FnOnce(&mut EntityWorldMut)>;

#[derive(Clone, Copy)]
struct MoveKind {
    name: &'static str,
    save: fn(&World, Entity) -> Option<MoveSave>,
    read: fn(Option<&MoveSave>) -> Option<Change>,
}

#[derive(Resource, Default)]
struct MoveKinds(Vec<MoveKind>);

fn kinds_of(world: &World) -> &[MoveKind] {
    world.get_resource::<MoveKinds>().map_or(&[], |kinds| &kinds.0)
}

fn read<T: SavedMove>(save: Option<&MoveSave>) -> Option<Change> {
    let Some(save) = save else {
        return Some(Box::new(|walker| match T::unsaved().filter(|_| walker.contains::<T>()) {
            Some(fresh) => _ = walker.insert(fresh),
            None => _ = walker.remove::<T>(),
        }));
    };
    let memory = T::restore(save)?;
    Some(Box::new(|walker| _ = walker.insert(memory)))
}

impl RegisterSavedMove for App {
    fn save_with_walkers<T: SavedMove>(&mut self) -> &mut Self {
        let mut kinds = self.world_mut().get_resource_or_init::<MoveKinds>();
        kinds.0.retain(|kind| kind.name != T::NAME);
        let save = |world: &World, walker| world.get(walker).map(T::save);
        kinds.0.push(MoveKind { name: T::NAME, save, read: read::<T> });
        self
    }
}

pub(super) fn capture_moves(world: &World, walker: Entity) -> Vec<StoredMove> {
    let stored = kinds_of(world).iter().filter_map(|kind| {
        let MoveSave { numbers, entity } = (kind.save)(world, walker)?;
        let entity = entity.map(|entity| SavedEntity::of(world, entity));
        Some(StoredMove { name: kind.name.to_owned(), numbers, entity })
    });
    stored.collect()
}

/// The moves of a save, known to be sound.
pub(super) struct ReadMoves(Vec<Change>);

impl ReadMoves {
    pub fn put_on(self, world: &mut World, walker: Entity) {
        for change in self.0 {
            if let Ok(mut walker) = world.get_entity_mut(walker) {
                change(&mut walker);
            }
        }
    }
}

impl WalkerSave {
    /// Of several entities with one name, a move means the walker's `support`.
    pub(super) fn read_moves(
        &self,
        world: &mut World,
        map: &EntityHashMap<Entity>,
        support: Option<Entity>,
    ) -> Result<ReadMoves, WalkerSaveError> {
        let kinds = kinds_of(world).to_vec();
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
        changes.collect::<Result<_, _>>().map(ReadMoves)
    }
}

/// Adds saves to the one call that registers a component.
pub trait SavedStateRegistry: StateRegistry {
    /// Registers `T` for reflection and rollback, and stores it in each [`WalkerSave`].
    fn saved_state<T: RollbackState + GetTypeRegistration + SavedMove>(
        &mut self,
        role: RollbackRole,
    ) {
        self.state_with::<T>(role, |app| _ = app.save_with_walkers::<T>());
    }
}

impl<R: StateRegistry> SavedStateRegistry for R {}
