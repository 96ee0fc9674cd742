//! The effect of one field at one point, and the order in which overlapping fields are blended.

use std::cmp::Ordering;

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::math::rotated;

use crate::{
    GravityBlend, GravityField, SamplePoint,
    field::placed_field::{PlacedField, ScaledField},
};

/// The effect of one field at a sampled point, before it is blended with other fields.
pub(crate) struct Influence<'a> {
    pub field: &'a PlacedField,
    pub scaled: &'a ScaledField,
    /// The field's acceleration at the point in world space, in m/s², before `weight` is applied.
    pub gravity: Vec3,
    /// How far the field has faded in, from 0 at its region's boundary to 1 at the depth of its `fade`.
    pub weight: f32,
    /// The field's rotation in the world at the sampled time.
    pub rotation: Quat,
    /// The sampled point relative to the field's origin, in the field's axes.
    pub local_point: Vec3,
    /// The point's height above the field's surface, in metres.
    pub height: f32,
    /// The field's hysteresis in metres if the field was dominant before, and otherwise zero.
    pub hysteresis: f32,
    pub relation: Relation,
    /// The distance to the field's surface, minus `hysteresis`. Among fields that otherwise rank equally, the one
    /// with the smallest value is blended first.
    biased_distance: f32,
}

/// What a field's rigid body is to the body that gravity is sampled for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Relation {
    /// The usual case: the field's body is a planet, or the like, that can carry the sampled body along.
    Primary,
    /// The two bodies pull each other, and neither is much heavier than the other.
    Peer,
    /// The field's body orbits the sampled body on rails, or is pulled by it and is much lighter.
    Satellite,
}

impl<'a> Influence<'a> {
    /// Evaluates `field` at a point. Returns `None` if the field is inactive, is on the sampled or the ignored body,
    /// or doesn't act on that point or its layers. The [`relation`](Self::relation) is left as
    /// [`Relation::Primary`].
    #[inline]
    pub fn evaluate(field: &'a PlacedField, point: &SamplePoint) -> Option<Self> {
        let (state, scaled) = (&field.state, field.scaled.as_deref()?);
        let settings = &scaled.settings;
        let offset = point.position - state.pose.translation - state.velocity * point.ahead;
        let on_layer = settings.layers == LayerMask::ALL || settings.layers.0 & point.layers.0 != 0;
        let is_left_out = state.carrier.is_some()
            && (state.carrier == point.body || state.carrier == point.ignored);
        // Reject a point that isn't finite, because parry would panic on it.
        let distance_squared = offset.length_squared();
        let in_range = distance_squared.is_finite()
            && distance_squared <= scaled.bounding_radius * scaled.bounding_radius;
        if !in_range || !on_layer || is_left_out {
            return None;
        }

        let mut rotation = state.pose.rotation;
        if state.angular_velocity != Vec3::ZERO && point.ahead != 0.0 {
            rotation = Quat::from_scaled_axis(state.angular_velocity * point.ahead) * rotation;
        }
        let local_point = Some(rotated(rotation.inverse(), offset)).filter(|it| it.is_finite())?;
        let to_shape = scaled.attractor.project(local_point);
        let hysteresis =
            if point.previous == Some(field.entity) { settings.hysteresis } else { 0.0 };
        let depth = scaled.depth_in_region(local_point, to_shape.distance);
        if depth + hysteresis < 0.0 {
            return None;
        }
        Some(Self {
            field,
            scaled,
            gravity: rotated(rotation, to_shape.direction)
                * settings.strength_at(to_shape.distance),
            weight: if settings.fade > 0.0 {
                SmoothStepCurve.sample_clamped(depth / settings.fade)
            } else {
                1.0
            },
            rotation,
            local_point,
            height: (to_shape.distance - settings.surface) * settings.strength.signum(),
            hysteresis,
            relation: Relation::Primary,
            biased_distance: (to_shape.distance - settings.surface).abs() - hysteresis,
        })
    }

    #[inline]
    pub fn settings(&self) -> &'a GravityField {
        &self.scaled.settings
    }

    /// The velocity that `point` would have if it were fixed to the field.
    pub fn velocity_at(&self, point: &SamplePoint) -> Vec3 {
        let state = &self.field.state;
        let offset = point.position - state.pose.translation - state.velocity * point.ahead;
        state.velocity + state.angular_velocity.cross(offset)
    }

    #[inline]
    pub fn overrides(&self) -> bool {
        self.settings().blend == GravityBlend::Override
    }

    /// Whether the sampled body inherits the acceleration of the field's body. A peer or a satellite never carries,
    /// because two bodies that carried each other would pass one acceleration back and forth for ever.
    #[inline]
    pub fn carries(&self) -> bool {
        self.settings().carries && self.relation == Relation::Primary
    }

    /// Compares two fields for blending. The lesser field is blended first.
    pub fn blend_order(&self, other: &Self) -> Ordering {
        // Break ties by comparing the fields' gravity, position and weight rather than their entity IDs, so that the
        // order of spawning doesn't matter.
        let tie_break = |it: &Self| {
            [it.gravity, it.field.state.pose.translation, Vec3::splat(it.weight)]
                .map(|vector| vector.to_array().map(f32::to_bits))
        };
        // Sort the fields of the sampled body's own satellites after other fields of the same priority and blend
        // mode. Otherwise a moon could become its planet's dominant field, and cut that planet off from its sun's
        // gravity.
        let is_satellite = |influence: &Self| influence.relation == Relation::Satellite;
        (other.settings().priority.cmp(&self.settings().priority))
            .then(self.overrides().cmp(&other.overrides()))
            .then(is_satellite(self).cmp(&is_satellite(other)))
            .then(self.biased_distance.total_cmp(&other.biased_distance))
            .then_with(|| tie_break(self).cmp(&tie_break(other)))
    }

    /// The speed of a circular orbit around the field's origin, through the sampled point. Returns `None` if the field
    /// is directional, or doesn't pull toward its origin there.
    pub fn orbital_speed(&self) -> Option<f32> {
        let squared = -self.gravity.dot(self.rotation * self.local_point) * self.weight;
        (squared > 0.0 && self.scaled.attractor.plane_down().is_none()).then(|| squared.sqrt())
    }
}
