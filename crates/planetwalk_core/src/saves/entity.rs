//! Describes an entity so that it can be found again, in the same world or another.
//!
//! An entity goes by its `Name` and those of its ancestors. Where that leaves a choice, or it has no name, it goes by its
//! *traits*: a few of its settings, such as an orbit's radius.

use std::{any::TypeId, cell::OnceCell, collections::BTreeMap, hash::BuildHasher};

use bevy::{
    ecs::entity::EntityHashMap,
    platform::{collections::HashMap, hash::RandomState},
    prelude::*,
};

use crate::Lineage;

/// Numbers that tell an entity from others of its kind, by name. Those names are a stored format.
pub type Traits = BTreeMap<String, f32>;

/// Tells one run of a game from another. Entity ids mean something only within one.
#[derive(Resource)]
pub struct SessionId(pub u64);

impl Default for SessionId {
    fn default() -> Self {
        Self(RandomState::default().hash_one(()))
    }
}

#[derive(Resource, Default)]
struct Describers(Vec<(TypeId, Box<dyn Fn(EntityRef, &mut Traits) + Send + Sync>)>);

/// Gives each entity with a `T` the traits that `describe` returns.
pub fn add_describer<T: Component, const N: usize>(
    app: &mut App,
    describe: fn(&T) -> [(&'static str, f32); N],
) {
    let mut all = app.init_resource::<SessionId>().world_mut().get_resource_or_init::<Describers>();
    all.0.retain(|(known, _)| *known != TypeId::of::<T>());
    all.0.push((
        TypeId::of::<T>(),
        Box::new(move |entity, traits| {
            let own = entity.get().into_iter().flat_map(describe);
            traits
                .extend(own.map(|(name, it)| (name.into(), if it.is_finite() { it } else { 0.0 })));
        }),
    ));
}

fn traits_of(world: &World, entity: Entity) -> Traits {
    let mut traits = Traits::new();
    if let (Some(all), Ok(entity)) = (world.get_resource::<Describers>(), world.get_entity(entity))
    {
        all.0.iter().for_each(|(_, describe)| describe(entity, &mut traits));
    }
    traits
}

/// The names of `entity` and its named ancestors, nearest first, or none if it has no name itself.
fn name_path(world: &World, entity: Entity) -> impl Iterator<Item = &str> {
    let lineage = world.get::<Name>(entity).into_iter().flat_map(move |_| world.lineage(entity));
    lineage.filter_map(|entity| world.get(entity).map(Name::as_str))
}

/// An entity as a save describes it. This is a stored format.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub struct SavedEntity {
    /// The bits of the `Entity` when it was saved. The rest of the save refers to it by this.
    pub id: u64,
    /// Its name, and then those of its named ancestors. Empty if it has no name itself.
    pub names: Vec<String>,
    /// Its traits.
    pub traits: Traits,
}

impl SavedEntity {
    /// Describes `entity`.
    pub fn of(world: &World, entity: Entity) -> Self {
        let names = name_path(world, entity).map(str::to_owned).collect();
        Self { id: entity.to_bits(), names, traits: traits_of(world, entity) }
    }

    /// What to call the entity in a message.
    pub fn label(&self) -> String {
        let kinds =
            Vec::from_iter(self.traits.iter().map(|(name, value)| format!("{name} {value}")));
        match self.names.first() {
            Some(name) => format!("{name:?}"),
            None => format!("an entity without a `Name` ({})", kinds.join(", ")),
        }
    }

    /// How unlike the saved entity's traits `other` are. It is zero for equal ones, and 1 or more for each that only
    /// one has.
    fn difference(&self, other: &Traits) -> f32 {
        let relative = |a: f32, b: f32| (a - b).abs() / (a.abs() + b.abs()).max(1e-6);
        let own =
            self.traits.iter().map(|(name, a)| other.get(name).map_or(2.0, |b| relative(*a, *b)));
        own.sum::<f32>()
            + 2.0 * other.keys().filter(|it| !self.traits.contains_key(*it)).count() as f32
    }
}

/// Collects the descriptions of the entities that a save refers to.
#[derive(Default)]
pub struct EntityNotes(BTreeMap<u64, SavedEntity>);

impl EntityNotes {
    /// Adds `entity`, and returns its id.
    pub fn add(&mut self, world: &World, entity: Entity) -> u64 {
        self.0.entry(entity.to_bits()).or_insert_with(|| SavedEntity::of(world, entity)).id
    }

    /// The descriptions, by rising id.
    pub fn finish(self) -> Vec<SavedEntity> {
        self.0.into_values().collect()
    }
}

/// Finds saved entities in one world.
#[derive(Default)]
pub struct EntityFinder {
    /// Saved entities whose counterparts are known. These win over names.
    pub known: EntityHashMap<Entity>,
    /// Whether the save was made in this run of the game.
    pub is_same_session: bool,
    /// Entities with their traits, by name or else by the names of those traits.
    index: OnceCell<HashMap<Vec<String>, Vec<(Entity, Traits)>>>,
}

fn index_key(name: Option<&str>, traits: &Traits) -> Vec<String> {
    let by_traits = || traits.keys().cloned().chain([String::new()]).collect();
    name.map_or_else(by_traits, |name| vec![name.to_owned()])
}

impl EntityFinder {
    /// A finder that starts from a map of saved entities to present ones.
    pub fn new(known: EntityHashMap<Entity>, is_same_session: bool) -> Self {
        Self { known, is_same_session, ..default() }
    }

    /// The counterpart of `saved` that needs no search: a known one, or in the same session the entity itself.
    pub fn sure(&self, world: &World, saved: &SavedEntity) -> Option<Entity> {
        let old = Entity::try_from_bits(saved.id)?;
        let is_itself = || {
            self.is_same_session
                && name_path(world, old).next() == saved.names.first().map(String::as_str)
        };
        let entity = self.known.get(&old).copied().or(is_itself().then_some(old));
        entity.filter(|entity| world.get_entity(*entity).is_ok())
    }

    /// The suitable entities that match `saved` best. Several match equally well, and can't be told apart.
    pub fn candidates(
        &self,
        world: &World,
        saved: &SavedEntity,
        is_suitable: impl Fn(Entity) -> bool,
    ) -> Vec<Entity> {
        if let Some(entity) = self.sure(world, saved).filter(|it| is_suitable(*it)) {
            return vec![entity];
        }
        if saved.names.is_empty() && saved.traits.is_empty() {
            return Vec::new();
        }
        let key = index_key(saved.names.first().map(String::as_str), &saved.traits);
        let alike = self.index.get_or_init(|| build_index(world)).get(&key).into_iter().flatten();
        let scored =
            Vec::from_iter(alike.filter(|it| is_suitable(it.0)).map(|(entity, traits)| {
                let names = name_path(world, *entity).zip(&saved.names).take_while(|(a, b)| a == b);
                // A save of an older format has no traits, which says nothing about the entity.
                let difference =
                    if saved.traits.is_empty() { 0.0 } else { saved.difference(traits) };
                (*entity, (saved.names.len() - names.count(), difference))
            }));
        let best =
            scored.iter().map(|it| it.1).min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        scored.into_iter().filter(|it| Some(it.1) == best).map(|it| it.0).collect()
    }
}

fn build_index(world: &World) -> HashMap<Vec<String>, Vec<(Entity, Traits)>> {
    let mut index = HashMap::<_, Vec<_>>::new();
    for entity in world.iter_entities() {
        let (name, traits) = (entity.get().map(Name::as_str), traits_of(world, entity.id()));
        if name.is_some() || !traits.is_empty() {
            index.entry(index_key(name, &traits)).or_default().push((entity.id(), traits));
        }
    }
    index
}
