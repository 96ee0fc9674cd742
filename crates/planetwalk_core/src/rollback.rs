//! Registers the components that last from one tick to the next.
//!
//! Each crate has one `register_state` function that names its components to a [`StateRegistry`]. Given the `App`,
//! that function registers them for reflection, snapshots, relocations and saves. Given a game's [`RollbackList`], it only lists
//! them.

use std::{any::TypeId, fmt::Debug, marker::PhantomData};

use avian3d::prelude::*;
use bevy::{
    ecs::component::Mutable,
    prelude::*,
    reflect::{GetTypeRegistration, Typed},
};

use crate::{
    relocation::{RegisterRelocate, Relocate},
    saves::SavedType,
};

/// What a component needs in order to be rolled back.
pub trait RollbackState: Component<Mutability = Mutable> + Clone + PartialEq + Debug {}

impl<T: Component<Mutability = Mutable> + Clone + PartialEq + Debug> RollbackState for T {}

/// What a component needs in order to be sent over a network: with the `serde` feature, `Serialize` and `Deserialize`.
#[cfg(feature = "serde")]
pub trait ReplicatedState: RollbackState + serde::Serialize + serde::de::DeserializeOwned {}

#[cfg(feature = "serde")]
impl<T: RollbackState + serde::Serialize + serde::de::DeserializeOwned> ReplicatedState for T {}

/// What a component needs in order to be sent over a network: with the `serde` feature, `Serialize` and `Deserialize`.
#[cfg(not(feature = "serde"))]
pub trait ReplicatedState: RollbackState {}

#[cfg(not(feature = "serde"))]
impl<T: RollbackState> ReplicatedState for T {}

/// What a networked game does with one component.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RollbackRole {
    /// Send the component as the player's input.
    Input,
    /// Replicate and predict the component.
    Shared,
    /// Roll the component back locally. The server doesn't send it.
    Local,
    /// For the rendered pose, `Transform`. Treat it as [`Local`](Self::Local) while avian's `PhysicsTransformPlugin`
    /// is on. If that plugin is off, as it is with lightyear, don't roll the component back.
    Drawn,
}

/// Takes a list of components to roll back, one type at a time.
///
/// Implement this trait to hand the library's list to your networking crate. An `App` is such a list too: what
/// you add to it goes into each `TickSnapshot`.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_core::rollback::*};
/// #[derive(Component, Clone, Debug, PartialEq)]
/// struct Fuel(f32);
///
/// App::new().roll_back::<Fuel>(RollbackRole::Shared);
/// ```
pub trait RollbackList {
    /// Adds `T` to the list.
    fn roll_back<T: RollbackState>(&mut self, role: RollbackRole);

    /// Adds a `T` that can be serialized. The library's components all come through here, so override this to register
    /// them for replication. By default it calls [`roll_back`](Self::roll_back).
    fn replicate<T: ReplicatedState>(&mut self, role: RollbackRole) {
        self.roll_back::<T>(role);
    }
}

impl RollbackList for App {
    fn roll_back<T: RollbackState>(&mut self, _: RollbackRole) {
        let mut types = self.world_mut().get_resource_or_init::<RollbackTypes>();
        if types.0.iter().all(|(known, _)| *known != TypeId::of::<T>()) {
            types.0.push((TypeId::of::<T>(), |entity| match entity.get::<T>().cloned() {
                Some(saved) => Box::new(move |entity| _ = entity.insert(saved.clone())),
                None => Box::new(|entity| _ = entity.remove::<T>()),
            }));
        }
    }
}

/// Where a crate registers its state, with one call for each component.
pub trait StateRegistry {
    /// Registers `T` for reflection and rollback.
    fn state<T: ReplicatedState + GetTypeRegistration>(
        &mut self,
        role: RollbackRole,
    ) -> Registered<'_, T>;
}

/// A component that has been registered, to say more about it.
pub struct Registered<'a, T>(Option<&'a mut App>, PhantomData<T>);

impl<T: RollbackState> Registered<'_, T> {
    /// Calls `register` on the app, if the registry is one.
    pub fn also(mut self, register: impl FnOnce(&mut App)) -> Self {
        self.0.as_deref_mut().map(register);
        self
    }

    /// Puts the component into saves.
    pub fn saved(self, how: SavedType<T>) -> Self
    where
        T: FromReflect + Typed,
    {
        self.also(|app| how.register(app))
    }

    /// Says that the component holds places or directions in world space.
    pub fn relocated(self) -> Self
    where
        T: Relocate,
    {
        self.also(|app| _ = app.relocate_with_bodies::<T>())
    }
}

impl StateRegistry for App {
    fn state<T: ReplicatedState + GetTypeRegistration>(
        &mut self,
        role: RollbackRole,
    ) -> Registered<'_, T> {
        self.register_type::<T>().roll_back::<T>(role);
        Registered(Some(self), PhantomData)
    }
}

/// A [`StateRegistry`] that only passes each component on to a game's [`RollbackList`].
pub struct RollbackOnly<'a, L>(pub &'a mut L);

impl<L: RollbackList> StateRegistry for RollbackOnly<'_, L> {
    fn state<T: ReplicatedState>(&mut self, role: RollbackRole) -> Registered<'_, T> {
        self.0.replicate::<T>(role);
        Registered(None, PhantomData)
    }
}

/// Registers the state of any rigid body.
pub fn register_body_state(registry: &mut impl StateRegistry) {
    registry.state::<Position>(RollbackRole::Shared);
    registry.state::<Rotation>(RollbackRole::Shared);
    registry.state::<LinearVelocity>(RollbackRole::Shared);
    registry.state::<AngularVelocity>(RollbackRole::Shared);
    registry.state::<Transform>(RollbackRole::Drawn);
}

/// Puts one component back as it was, or removes it if the entity didn't have it.
type Restorer = Box<dyn Fn(&mut EntityWorldMut) + Send + Sync>;

/// Each registered type, with a function that copies it off an entity.
#[derive(Resource, Default)]
struct RollbackTypes(Vec<(TypeId, fn(EntityRef) -> Restorer)>);

/// Copies of all the registered components of one entity.
pub struct CapturedComponents(Vec<Restorer>);

impl CapturedComponents {
    /// Copies the components of `entity` that are registered in `world`.
    pub fn capture(world: &World, entity: EntityRef) -> Self {
        let types = world.get_resource::<RollbackTypes>().into_iter().flat_map(|types| &types.0);
        Self(types.map(|(_, capture)| capture(entity)).collect())
    }

    /// Writes the copies back, and removes registered components that the entity has gained since.
    pub fn restore(&self, entity: &mut EntityWorldMut) {
        for restore in &self.0 {
            // A game's observer may despawn the entity at any insertion.
            if !entity.is_despawned() {
                restore(entity);
            }
        }
    }
}
