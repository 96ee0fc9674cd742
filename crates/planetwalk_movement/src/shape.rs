//! The walker's capsule, and the collider that goes with it.

use avian3d::prelude::*;
use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use planetwalk_core::settings::repair;

use crate::{Suspended, Walker, WalkerState};

/// An upright capsule.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Capsule {
    pub radius: f32,
    /// The height of its lowest point above the walker's origin.
    pub feet: f32,
    pub height: f32,
}

impl Capsule {
    fn new(radius: f32, feet: f32, height: f32) -> Self {
        let height = height.max(0.01);
        Self { radius: radius.max(0.005).min(0.5 * height), feet, height }
    }

    fn of(walker: &Walker) -> Self {
        Self::new(walker.radius, -0.5 * walker.height, walker.height)
    }

    fn with_height(self, height: f32) -> Self {
        Self { height: height.min(self.height).max(2.0 * self.radius), ..self }
    }

    /// The height above the origin of the lower sphere's centre.
    pub fn bottom(self) -> f32 {
        self.feet + self.radius
    }

    /// The height above the origin of the upper sphere's centre.
    pub fn top(self) -> f32 {
        self.feet + self.height - self.radius
    }

    fn collider(self) -> Collider {
        Collider::capsule_endpoints(self.radius, Vec3::Y * self.bottom(), Vec3::Y * self.top())
    }

    fn is(self, collider: &Collider) -> bool {
        collider.shape().as_capsule().is_some_and(|capsule| {
            capsule.radius == self.radius
                && capsule.segment.a == Vec3::Y * self.bottom()
                && capsule.segment.b == Vec3::Y * self.top()
        })
    }
}

/// The walker's size in world metres, derived from its settings or its collider.
#[derive(Component, Clone, Copy, Debug, Default)]
pub(crate) struct BodyShape {
    pub standing: Capsule,
    pub crouching: Capsule,
    /// The collider that was made for it, to tell that from one of the game's own.
    made: Option<Capsule>,
}

impl BodyShape {
    pub fn capsule(&self, crouching: bool) -> Capsule {
        if crouching { self.crouching } else { self.standing }
    }

    /// Takes the size from a collider of the game's own, or else from the settings. Returns the
    /// collider to insert if there is none or the one made earlier is out of date.
    fn fit(
        &mut self,
        walker: &Walker,
        crouching: bool,
        collider: Option<&Collider>,
        awaited: bool,
    ) -> Option<Collider> {
        let standing = Capsule::of(walker);
        let wanted = if crouching { standing.with_height(walker.crouch_height) } else { standing };
        let is_made = |collider: &&Collider| {
            wanted.is(collider) || self.made.is_some_and(|made| made.is(collider))
        };
        let own = collider.filter(|collider| !is_made(collider));
        let (radius, feet, height) =
            own.map_or((standing.radius, standing.feet, standing.height), |own| {
                let bounds = own.shape().compute_local_aabb();
                (bounds.half_extents().xz().max_element(), bounds.mins.y, bounds.extents().y)
            });
        let scale = collider.map_or(Vec3::ONE, |collider| collider.scale().abs());
        self.standing =
            Capsule::new(radius * scale.xz().max_element(), feet * scale.y, height * scale.y);
        self.crouching = self.standing.with_height(walker.crouch_height * scale.y);

        if own.is_some() || awaited {
            return None;
        }
        self.made = Some(wanted);
        collider.is_none_or(|collider| !wanted.is(collider)).then(|| wanted.collider())
    }
}

pub(crate) fn fit_new_walker(mut world: DeferredWorld, context: HookContext) {
    world.commands().entity(context.entity).queue_silenced(|mut entity: EntityWorldMut| {
        let Some(mut walker) = entity.get::<Walker>().cloned() else {
            return;
        };
        repair(&mut walker);
        let mut shape = entity.get::<BodyShape>().copied().unwrap_or_default();
        let awaited = entity.contains::<ColliderConstructor>();
        if let Some(collider) = shape.fit(&walker, false, entity.get(), awaited) {
            entity.insert(collider);
        }
        entity.insert(shape);
    });
}

pub(crate) fn fit_shapes(
    mut walkers: Query<
        (
            Entity,
            Ref<Walker>,
            &WalkerState,
            &mut BodyShape,
            Option<Ref<Collider>>,
            Has<ColliderConstructor>,
        ),
        Without<Suspended>,
    >,
    mut commands: Commands,
) {
    for (entity, walker, state, mut shape, collider, awaited) in &mut walkers {
        let made_crouching = shape.made.is_some_and(|made| made != Capsule::of(&walker));
        let is_current = collider.as_ref().is_some_and(|collider| !collider.is_changed());
        if is_current && !walker.is_changed() && made_crouching == state.crouching {
            continue;
        }
        if let Some(collider) = shape.fit(&walker, state.crouching, collider.as_deref(), awaited) {
            commands.entity(entity).insert(collider);
        }
    }
}
