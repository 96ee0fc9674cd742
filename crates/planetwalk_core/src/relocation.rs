//! Relocations: rigid moves that give no speed, such as a shift of the origin or a time skip.
//!
//! State that holds a place or a direction in world space implements [`Relocate`], and is registered once. Whoever
//! makes a relocation then calls [`Relocations::apply`], and needs to know none of those types.

use std::any::TypeId;

use bevy::{
    ecs::{
        change_detection::Tick, component::Mutable, entity::EntityHashMap,
        entity_disabling::Disabled,
    },
    math::DVec3,
    prelude::*,
    utils::TypeIdMap,
};

use crate::math::rotated;

/// A rigid move that nothing inside it can feel. Its methods convert values in world space from before to after.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Relocation {
    /// The centre of the rotation, before and after.
    centers: [DVec3; 2],
    rotation: Quat,
    /// The velocity of that centre, before and after.
    velocities: [Vec3; 2],
    includes_carrier: bool,
}

impl Relocation {
    /// Adds `offset` to every position.
    pub fn shift(offset: DVec3) -> Self {
        Self {
            centers: [DVec3::ZERO, offset],
            rotation: Quat::IDENTITY,
            velocities: [Vec3::ZERO; 2],
            includes_carrier: true,
        }
    }

    /// Takes a body from one position and rotation to another.
    pub fn between(from: (Vec3, Quat), to: (Vec3, Quat)) -> Self {
        let rotation =
            if from.1 == to.1 { Quat::IDENTITY } else { (to.1 * from.1.inverse()).normalize() };
        Self { centers: [from.0, to.0].map(Vec3::as_dvec3), rotation, ..Self::shift(DVec3::ZERO) }
    }

    /// Also changes that body's velocity `from` one value `to` another.
    pub fn with_velocities(self, from: Vec3, to: Vec3) -> Self {
        Self { velocities: [from, to], ..self }
    }

    /// Marks this as the relocation of one body, which leaves the body that carried it behind.
    #[doc(hidden)]
    pub fn without_carrier(self, is_left: bool) -> Self {
        Self { includes_carrier: !is_left, ..self }
    }

    /// Whether a body's carrier is relocated in the same way as the body.
    #[doc(hidden)]
    pub fn includes_carrier(&self) -> bool {
        self.includes_carrier
    }

    /// Where `point` goes.
    pub fn point(&self, point: Vec3) -> Vec3 {
        (self.centers[1] + self.long_direction(point.as_dvec3() - self.centers[0])).as_vec3()
    }

    /// Turns a direction, an angular velocity, or a velocity that is relative to the ground.
    pub fn direction(&self, direction: Vec3) -> Vec3 {
        rotated(self.rotation, direction)
    }

    /// Like [`direction`](Self::direction), in `f64`.
    pub fn long_direction(&self, direction: DVec3) -> DVec3 {
        self.rotation.as_dquat().normalize() * direction
    }

    /// Converts a velocity that is relative to the world.
    pub fn velocity(&self, velocity: Vec3) -> Vec3 {
        self.velocities[1] + self.direction(velocity - self.velocities[0])
    }

    /// Turns a rotation.
    pub fn rotation(&self, rotation: Quat) -> Quat {
        if self.rotation == Quat::IDENTITY {
            rotation
        } else {
            (self.rotation * rotation).normalize()
        }
    }
}

/// State that holds a place or a direction in world space, and so has to follow a shift of the origin or a time skip.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_core::relocation::*};
/// #[derive(Component)]
/// struct Grapple {
///     hook: Vec3,
/// }
///
/// impl Relocate for Grapple {
///     fn relocate(&mut self, by: &Relocation) {
///         self.hook = by.point(self.hook);
///     }
/// }
///
/// App::new().relocate_with_bodies::<Grapple>();
/// ```
pub trait Relocate {
    /// Whether to hide a relocation from change detection, for state in which a change means that the game wrote it.
    #[doc(hidden)]
    const IS_SILENT: bool = false;

    /// Converts every value that is in world space.
    fn relocate(&mut self, by: &Relocation);

    /// Used in place of [`relocate`](Self::relocate) if the game has shifted the origin by hand and then written to
    /// this component. Whatever a game can write is in the new coordinates already.
    #[doc(hidden)]
    fn relocate_after_write(&mut self, by: &Relocation) {
        self.relocate(by);
    }

    /// The entity whose relocation this state follows, if that isn't the entity that it is on.
    #[doc(hidden)]
    fn subject(&self) -> Option<Entity> {
        None
    }
}

impl<T: Relocate> Relocate for Option<T> {
    fn relocate(&mut self, by: &Relocation) {
        self.iter_mut().for_each(|it| it.relocate(by));
    }
}

impl Relocate for Transform {
    fn relocate(&mut self, by: &Relocation) {
        (self.translation, self.rotation) =
            (by.point(self.translation), by.rotation(self.rotation));
    }
}

impl Relocate for Isometry3d {
    fn relocate(&mut self, by: &Relocation) {
        *self = Self::new(by.point(self.translation.into()), by.rotation(self.rotation));
    }
}

/// Which entities are relocated, and how.
pub enum Relocations {
    /// A shift of the origin.
    Everything {
        /// The shift.
        by: Relocation,
        /// When the game made the shift, if it did so by hand.
        made_at: Option<Tick>,
    },
    /// Only these entities.
    Each(EntityHashMap<Relocation>),
}

impl Relocations {
    /// How `entity` is relocated.
    pub fn of(&self, entity: Entity) -> Option<&Relocation> {
        match self {
            Self::Everything { by, .. } => Some(by),
            Self::Each(each) => each.get(&entity),
        }
    }

    /// Relocates all registered state. Poses and velocities are the caller's to write, before this.
    pub fn apply(&self, world: &mut World) {
        let all = world.get_resource::<Relocators>().map(|all| all.0.clone());
        all.into_iter().flatten().for_each(|(_, relocate)| relocate(world, self));
    }
}

#[derive(Resource, Default)]
struct Relocators(Vec<(TypeId, fn(&mut World, &Relocations))>);

/// For each registered component, the function that relocates it on one entity.
#[derive(Resource, Default)]
struct ComponentRelocators(TypeIdMap<fn(&mut World, Entity, &Relocation)>);

/// Relocates one component of `entity`, if its type is registered.
pub(crate) fn relocate_component(
    world: &mut World,
    entity: Entity,
    type_id: TypeId,
    by: &Relocation,
) {
    let all = world.get_resource::<ComponentRelocators>();
    if let Some(&relocate) = all.and_then(|all| all.0.get(&type_id)) {
        relocate(world, entity, by);
    }
}

/// Registers a function that relocates `T`, for state that isn't one component, such as a resource.
pub fn add_relocator<T: 'static>(app: &mut App, relocate: fn(&mut World, &Relocations)) {
    let mut all = app.world_mut().get_resource_or_init::<Relocators>();
    if all.0.iter().all(|(known, _)| *known != TypeId::of::<T>()) {
        all.0.push((TypeId::of::<T>(), relocate));
    }
}

/// Adds components that implement [`Relocate`] to an app.
pub trait RegisterRelocate {
    /// Relocates each `T` in a shift of the origin, and in a time skip that moves its entity or an ancestor.
    fn relocate_with_bodies<T: Component<Mutability = Mutable> + Relocate>(&mut self) -> &mut Self;
}

impl RegisterRelocate for App {
    fn relocate_with_bodies<T: Component<Mutability = Mutable> + Relocate>(&mut self) -> &mut Self {
        add_relocator::<T>(self, relocate_components::<T>);
        let mut all = self.world_mut().get_resource_or_init::<ComponentRelocators>();
        all.0.insert(TypeId::of::<T>(), |world, entity, by| {
            world.get_mut::<T>(entity).into_iter().for_each(|mut state| state.relocate(by));
        });
        self
    }
}

fn relocate_components<T: Component<Mutability = Mutable> + Relocate>(
    world: &mut World,
    relocations: &Relocations,
) {
    let now = world.change_tick();
    let mut all = world.query_filtered::<(Entity, &mut T), Allow<Disabled>>();
    for (entity, mut state) in all.iter_mut(world) {
        let last_changed = state.last_changed();
        match (relocations, relocations.of(state.subject().unwrap_or(entity))) {
            (Relocations::Everything { made_at: Some(made_at), by }, _)
                if !made_at.is_newer_than(last_changed, now) =>
            {
                state.relocate_after_write(by);
            }
            (_, Some(by)) => state.relocate(by),
            (_, None) => {}
        }
        if T::IS_SILENT {
            state.set_last_changed(last_changed);
        }
    }
}
