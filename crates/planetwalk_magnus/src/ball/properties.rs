//! The avian components that go with a ball's settings.

use avian3d::prelude::*;
use bevy::{
    ecs::{entity_disabling::Disabled, query::QueryData},
    math::FloatPow,
    prelude::*,
};
use planetwalk_collision::FreeAxes;
use planetwalk_core::settings::repair;

use crate::{Ball, BallFlight, change::Handover, supplied::Supplied};

/// A ball as it really is, with the game's own components in place of its settings.
#[derive(Clone, Copy)]
pub(crate) struct BallBody<'a> {
    pub settings: &'a Ball,
    pub mass: f32,
    pub radius: f32,
    pub inertia: f32,
    pub restitution: Restitution,
    pub friction: Friction,
    pub free: FreeAxes,
    pub dominance: i8,
}

impl<'a> BallBody<'a> {
    pub fn new(settings: &'a Ball) -> Self {
        Self {
            settings,
            mass: settings.mass,
            radius: settings.radius,
            inertia: settings.inertia_factor * settings.mass * settings.radius.squared(),
            restitution: Restitution::new(settings.restitution),
            friction: Friction::new(settings.friction),
            free: FreeAxes::ALL,
            dominance: 0,
        }
    }

    /// How much more slowly it rolls down a slope than it would slide.
    pub fn rolling_inertia(&self) -> f32 {
        1.0 + self.inertia / (self.mass * self.radius.squared())
    }
}

#[derive(QueryData)]
pub(crate) struct Parts {
    settings: &'static Ball,
    collider: Option<&'static Collider>,
    mass: Option<&'static Mass>,
    inertia: Option<&'static AngularInertia>,
    restitution: Option<&'static Restitution>,
    friction: Option<&'static Friction>,
    locks: Option<&'static LockedAxes>,
    dominance: Option<&'static Dominance>,
}

fn usable(value: &f32) -> bool {
    value.is_normal() && *value > 0.0
}

impl<'w> PartsItem<'w, '_> {
    #[inline]
    pub fn build(&self) -> BallBody<'w> {
        let plain = BallBody::new(self.settings);
        let radius = self.collider.map(|collider| match collider.shape_scaled().as_ball() {
            Some(sphere) => sphere.radius,
            None => collider.shape_scaled().compute_local_aabb().half_extents().max_element(),
        });
        let inertia = self.inertia.map(|inertia| inertia.principal.element_sum() / 3.0);
        BallBody {
            settings: self.settings,
            mass: self.mass.map(|mass| mass.0).filter(usable).unwrap_or(plain.mass),
            radius: radius.filter(usable).unwrap_or(plain.radius),
            inertia: inertia.filter(usable).unwrap_or(plain.inertia),
            restitution: self.restitution.copied().unwrap_or(plain.restitution),
            friction: self.friction.copied().unwrap_or(plain.friction),
            free: FreeAxes::of(self.locks),
            dominance: self.dominance.map_or(0, |dominance| dominance.0),
        }
    }
}

/// Inserts `wanted`, unless the entity has a component that the game gave it.
fn supply<C: Component + Copy + PartialEq>(
    entity: &mut EntityWorldMut,
    made: &mut Option<C>,
    wanted: C,
) {
    let present = entity.get::<C>().copied();
    if present.is_none() || present == *made {
        *made = Some(wanted);
        if present != Some(wanted) {
            entity.insert(wanted);
        }
    }
}

fn fit(mut entity: EntityWorldMut) {
    let (Some(mut ball), Some(mut made)) =
        (entity.get::<Ball>().cloned(), entity.get::<Supplied>().cloned())
    else {
        return;
    };
    repair(&mut ball);
    let radius = entity.get::<Collider>().map(|collider| Some(collider.shape().as_ball()?.radius));
    let is_ours = radius.is_none_or(|radius| radius.is_some() && radius == made.radius);
    if is_ours && !entity.contains::<ColliderConstructor>() {
        made.radius = Some(ball.radius);
        if radius != Some(made.radius) {
            entity.insert(Collider::sphere(ball.radius));
        }
    }
    supply(&mut entity, &mut made.mass, Mass(ball.mass));
    supply(&mut entity, &mut made.restitution, Restitution::new(ball.restitution));
    supply(&mut entity, &mut made.friction, Friction::new(ball.friction));

    let parts = PartsItem {
        settings: &ball,
        collider: entity.get(),
        mass: entity.get(),
        inertia: None,
        restitution: None,
        friction: None,
        locks: None,
        dominance: None,
    };
    let BallBody { mass, radius, .. } = parts.build();
    let principal = Vec3::splat(ball.inertia_factor * mass * radius * radius);
    let inertia = AngularInertia { principal, local_frame: Quat::IDENTITY };
    supply(&mut entity, &mut made.inertia, inertia);
    entity.insert(made);
    // It may have grown into the ground, or be too light now for the wind.
    if entity.contains::<Sleeping>() {
        let ball = entity.id();
        entity.world_scope(|world| _ = WakeBody(ball).apply(world));
    }
}

pub(crate) fn fit_new_ball(inserted: On<Insert, Ball>, mut commands: Commands) {
    commands.entity(inserted.entity).queue_silenced(fit);
}

/// Leaves a plain rigid body, on which the last tick's handover would otherwise go on acting.
pub(crate) fn release(removed: On<Remove, Ball>, mut commands: Commands) {
    commands.entity(removed.entity).try_remove::<(Handover, BallFlight)>();
}

pub(crate) fn fit_bodies(
    changed: Query<
        Entity,
        (With<Ball>, Or<(Changed<Ball>, Changed<Collider>, Changed<Mass>)>, Allow<Disabled>),
    >,
    mut commands: Commands,
) {
    for ball in &changed {
        commands.entity(ball).queue_silenced(fit);
    }
}
