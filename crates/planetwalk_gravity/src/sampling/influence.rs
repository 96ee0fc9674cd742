//! What one field does at one point, and which of two comes first.

use std::cmp::Ordering;

use avian3d::prelude::*;
use bevy::prelude::*;

use crate::{
    GravityBlend, GravityField, SamplePoint,
    placement::{PlacedField, ScaledField},
};

pub(crate) struct Influence<'a> {
    pub field: &'a PlacedField,
    pub scaled: &'a ScaledField,
    pub pull: Vec3,
    pub weight: f32,
    pub rotation: Quat,
    /// The point, in the field's own space.
    pub point: Vec3,
    pub height: f32,
    /// The hysteresis, if the field ruled before.
    pub favour: f32,
    pub standing: Standing,
    /// The distance to the field's surface, less hysteresis.
    remoteness: f32,
}

/// What a field's body is to the body that asks.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Standing {
    World,
    /// Each pulls the other, and neither is much the heavier.
    Peer,
    /// It goes round the asker.
    Satellite,
}

impl<'a> Influence<'a> {
    #[inline]
    pub fn of(field: &'a PlacedField, asked: &SamplePoint) -> Option<Self> {
        let (place, scaled) = (&field.place, field.scaled.as_deref()?);
        let settings = &scaled.settings;
        let offset = asked.position - place.pose.translation - place.velocity * asked.ahead;
        let on_layer = settings.layers == LayerMask::ALL || settings.layers.0 & asked.layers.0 != 0;
        let is_own = place.carrier.is_some() && place.carrier == asked.body;
        // Parry panics on a point that is not finite.
        let distance_squared = offset.length_squared();
        let in_reach =
            distance_squared.is_finite() && distance_squared <= scaled.extent * scaled.extent;
        if !in_reach || !on_layer || is_own {
            return None;
        }

        let mut rotation = place.pose.rotation;
        if place.spin != Vec3::ZERO {
            rotation = Quat::from_scaled_axis(place.spin * asked.ahead) * rotation;
        }
        let point = Some(rotation.inverse() * offset).filter(|point| point.is_finite())?;
        let pull = scaled.attractor.pull(point);
        let favour = if asked.previous == Some(field.entity) { settings.hysteresis } else { 0.0 };
        let depth = scaled.depth(point, pull.distance);
        if depth + favour < 0.0 {
            return None;
        }
        Some(Self {
            field,
            scaled,
            pull: rotation * pull.direction * settings.strength_at(pull.distance),
            weight: if settings.fade > 0.0 {
                SmoothStepCurve.sample_clamped(depth / settings.fade)
            } else {
                1.0
            },
            rotation,
            point,
            height: (pull.distance - settings.surface) * settings.strength.signum(),
            favour,
            standing: Standing::World,
            remoteness: (pull.distance - settings.surface).abs() - favour,
        })
    }

    #[inline]
    pub fn settings(&self) -> &'a GravityField {
        &self.scaled.settings
    }

    pub fn velocity_at(&self, asked: &SamplePoint) -> Vec3 {
        let place = &self.field.place;
        let offset = asked.position - place.pose.translation - place.velocity * asked.ahead;
        place.velocity + place.spin.cross(offset)
    }

    #[inline]
    pub fn overrides(&self) -> bool {
        self.settings().blend == GravityBlend::Override
    }

    /// Two bodies that carried each other would pass one acceleration to and fro for ever.
    #[inline]
    pub fn carries(&self) -> bool {
        self.settings().carries && self.standing == Standing::World
    }

    pub fn precedence(&self, other: &Self) -> Ordering {
        let tie_break = |influence: &Self| {
            [influence.pull, influence.field.place.pose.translation, Vec3::splat(influence.weight)]
                .map(|vector| vector.to_array().map(f32::to_bits))
        };
        // A moon that ruled its planet would cut that planet off from its sun.
        let is_satellite = |influence: &Self| influence.standing == Standing::Satellite;
        (other.settings().priority.cmp(&self.settings().priority))
            .then(self.overrides().cmp(&other.overrides()))
            .then(is_satellite(self).cmp(&is_satellite(other)))
            .then(self.remoteness.total_cmp(&other.remoteness))
            .then_with(|| tie_break(self).cmp(&tie_break(other)))
    }

    /// The speed of a circle about the field's origin, if it pulls toward that.
    pub fn orbital_speed(&self) -> Option<f32> {
        let squared = -self.pull.dot(self.rotation * self.point) * self.weight;
        (squared > 0.0 && self.scaled.attractor.plane_down().is_none()).then(|| squared.sqrt())
    }
}
