//! The components that last from one tick to the next.

use std::{any::TypeId, fmt::Debug};

use avian3d::prelude::*;
use bevy::{ecs::component::Mutable, prelude::*};

/// What a component needs in order to be rolled back.
pub trait RollbackState: Component<Mutability = Mutable> + Clone + PartialEq + Debug {}

impl<T: Component<Mutability = Mutable> + Clone + PartialEq + Debug> RollbackState for T {}

/// What a networked game does with one component.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RollbackRole {
    /// Send it as the input.
    Input,
    /// Replicate and predict it.
    Shared,
    /// Roll it back locally. The server has no say in it.
    Local,
    /// Roll it back locally, unless avian's `PhysicsTransformPlugin` is off.
    Drawn,
}

/// Takes a list of components to roll back, one type at a time.
///
/// Implement it to hand the library's list to your networking crate. An `App` is such a list too: what
/// you add to it goes into each [`TickSnapshot`](super::TickSnapshot).
///
/// ```
/// # use {bevy::prelude::*, planetwalk_core::register::*};
/// #[derive(Component, Clone, Debug, PartialEq)]
/// struct Fuel(f32);
///
/// App::new().roll_back::<Fuel>(RollbackRole::Shared);
/// ```
pub trait RollbackList {
    /// Adds `T` to the list.
    fn roll_back<T: RollbackState>(&mut self, role: RollbackRole);
}

/// Puts one component back as it was.
pub(super) type Restorer = Box<dyn Fn(&mut EntityWorldMut) + Send + Sync>;

#[derive(Resource, Default)]
pub(super) struct StateKinds(pub Vec<(TypeId, fn(EntityRef) -> Restorer)>);

impl RollbackList for App {
    fn roll_back<T: RollbackState>(&mut self, _: RollbackRole) {
        let mut kinds = self.world_mut().get_resource_or_init::<StateKinds>();
        if kinds.0.iter().all(|(known, _)| *known != TypeId::of::<T>()) {
            kinds.0.push((TypeId::of::<T>(), |entity| match entity.get::<T>().cloned() {
                Some(saved) => Box::new(move |entity| _ = entity.insert(saved.clone())),
                None => Box::new(|entity| _ = entity.remove::<T>()),
            }));
        }
    }
}

/// Lists the state of any rigid body.
pub fn list_body_state(list: &mut impl RollbackList) {
    list.roll_back::<Position>(RollbackRole::Shared);
    list.roll_back::<Rotation>(RollbackRole::Shared);
    list.roll_back::<LinearVelocity>(RollbackRole::Shared);
    list.roll_back::<AngularVelocity>(RollbackRole::Shared);
    list.roll_back::<Transform>(RollbackRole::Drawn);
}
