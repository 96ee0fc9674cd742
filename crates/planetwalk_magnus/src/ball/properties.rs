//! The physical properties that a ball is simulated with.

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, math::FloatPow};
use planetwalk_collision::FreeAxes;

use crate::Ball;

/// A ball's effective properties. Where the game has inserted its own avian components, those override the settings.
#[derive(Clone, Copy)]
pub(crate) struct BallProperties<'a> {
    pub settings: &'a Ball,
    pub mass: f32,
    pub radius: f32,
    /// The moment of inertia in kg·m², taken to be the same about every axis.
    pub inertia: f32,
    pub restitution: Restitution,
    pub friction: Friction,
    /// The axes that `LockedAxes` leaves free.
    pub free_axes: FreeAxes,
    pub dominance: i8,
}

impl<'a> BallProperties<'a> {
    /// The properties of a ball with no overriding components.
    pub fn new(settings: &'a Ball) -> Self {
        Self {
            settings,
            mass: settings.mass,
            radius: settings.radius,
            inertia: settings.inertia_factor * settings.mass * settings.radius.squared(),
            restitution: Restitution::new(settings.restitution),
            friction: Friction::new(settings.friction),
            free_axes: FreeAxes::ALL,
            dominance: 0,
        }
    }

    /// The factor by which the ball accelerates more slowly when it rolls down a slope than when it slides freely.
    pub fn rolling_inertia_factor(&self) -> f32 {
        1.0 + self.inertia / (self.mass * self.radius.squared())
    }
}

/// The components that [`BallProperties`] are read from.
#[derive(QueryData)]
pub(crate) struct BallComponents {
    pub settings: &'static Ball,
    pub collider: Option<&'static Collider>,
    pub mass: Option<&'static Mass>,
    pub inertia: Option<&'static AngularInertia>,
    pub restitution: Option<&'static Restitution>,
    pub friction: Option<&'static Friction>,
    pub locks: Option<&'static LockedAxes>,
    pub dominance: Option<&'static Dominance>,
}

impl<'w> BallComponentsItem<'w, '_> {
    /// The ball's effective properties. The settings stand in for a component that is missing, and for a mass, radius
    /// or inertia that is not positive and finite.
    #[inline]
    pub fn properties(&self) -> BallProperties<'w> {
        let fallback = BallProperties::new(self.settings);
        let radius = self.collider.map(|collider| match collider.shape_scaled().as_ball() {
            Some(sphere) => sphere.radius,
            None => collider.shape_scaled().compute_local_aabb().half_extents().max_element(),
        });
        let inertia = self.inertia.map(|inertia| inertia.principal.element_sum() / 3.0);
        BallProperties {
            settings: self.settings,
            mass: self.mass.map(|mass| mass.0).filter(is_valid_divisor).unwrap_or(fallback.mass),
            radius: radius.filter(is_valid_divisor).unwrap_or(fallback.radius),
            inertia: inertia.filter(is_valid_divisor).unwrap_or(fallback.inertia),
            restitution: self.restitution.copied().unwrap_or(fallback.restitution),
            friction: self.friction.copied().unwrap_or(fallback.friction),
            free_axes: FreeAxes::of(self.locks),
            dominance: self.dominance.map_or(0, |dominance| dominance.0),
        }
    }
}

fn is_valid_divisor(value: &f32) -> bool {
    value.is_normal() && *value > 0.0
}
