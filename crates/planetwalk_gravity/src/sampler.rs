//! Answers "what is the gravity here?" for walkers, props and games alike.

use std::cmp::Ordering;

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, math::FloatPow, prelude::*};
use smallvec::SmallVec;

use crate::{
    FieldSample, GravityBlend, GravityFalloff, GravityField, GravitySample, SamplePoint,
    placement::{PlacedField, PlacedFields},
};

/// Samples the fields as of the latest tick, and those that were inserted since.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_gravity::*};
/// fn stand_signs_up(mut signs: Query<&mut Transform>, sampler: GravitySampler) {
///     for mut sign in &mut signs {
///         if let Some(up) = sampler.sample(sign.translation).up() {
///             sign.rotation = Quat::from_rotation_arc(Vec3::Y, *up);
///         }
///     }
/// }
/// ```
#[derive(SystemParam)]
pub struct GravitySampler<'w> {
    fields: Res<'w, PlacedFields>,
    beneath: Res<'w, Gravity>,
}

impl GravitySampler<'_> {
    /// The gravity at a `Vec3` or a [`SamplePoint`], and the field that rules there.
    pub fn sample(&self, point: impl Into<SamplePoint>) -> GravitySample {
        let asked = point.into();
        // Most worlds have one field, which needs no search and no order.
        match &self.fields.list[..] {
            [only] => self.blend(Influence::of(only, &asked).as_slice()),
            _ => self.blend(&self.influences(&asked)),
        }
    }

    #[inline]
    fn blend(&self, influences: &[Influence]) -> GravitySample {
        let mut sample = GravitySample::default();
        let uncovered = share_out(influences, |_, pull| sample.gravity += pull);
        if self.beneath.0.is_finite() {
            sample.gravity += self.beneath.0 * uncovered;
        }

        if let Some(ruler) = ruler_of(influences) {
            sample.field = Some(ruler.field.entity);
            if ruler.settings.carries {
                sample.carrier = ruler.field.place.carrier;
                sample.carrier_acceleration = ruler.field.place.acceleration * ruler.weight;
            }
        }
        sample
    }

    /// Every field whose region holds a point, in order of precedence.
    pub fn fields_at(&self, point: impl Into<SamplePoint>) -> impl Iterator<Item = FieldSample> {
        let asked = point.into();
        self.influences(&asked).into_iter().map(move |influence| FieldSample {
            field: influence.field.entity,
            height: influence.height,
            up: -influence.pull.normalize_or_zero(),
            rotation: influence.rotation,
            velocity: influence.velocity_at(&asked),
        })
    }

    /// Calls `visit` with each dynamic body whose field pulls at a point, and that pull in m/s².
    /// Whatever is pulled owes such a body the opposite force.
    pub fn for_each_dynamic_source(
        &self,
        point: impl Into<SamplePoint>,
        mut visit: impl FnMut(Entity, Vec3),
    ) {
        if self.has_dynamic_sources() {
            share_out(&self.influences(&point.into()), |influence, pull| {
                let place = &influence.field.place;
                if let Some(body) = place.carrier.filter(|_| place.is_dynamic && pull != Vec3::ZERO)
                {
                    visit(body, pull);
                }
            });
        }
    }

    /// The velocity at a point of the body whose field rules there and [carries](GravityField::carries).
    pub fn carrier_velocity(&self, point: impl Into<SamplePoint>) -> Vec3 {
        if !self.fields.has_moving_body {
            return Vec3::ZERO;
        }
        let asked = point.into();
        let influences = self.influences(&asked);
        let ruler = ruler_of(&influences).filter(|ruler| ruler.settings.carries);
        ruler.map_or(Vec3::ZERO, |ruler| ruler.velocity_at(&asked))
    }

    /// Whether any field is on a dynamic body.
    pub fn has_dynamic_sources(&self) -> bool {
        self.fields.has_dynamic_body
    }

    fn influences(&self, asked: &SamplePoint) -> SmallVec<[Influence<'_>; 4]> {
        let mut influences = SmallVec::new();
        self.fields.index.for_each_near(asked.position, asked.ahead, |index| {
            if let Some(influence) = Influence::of(&self.fields.list[index], asked) {
                influences.push(influence);
            }
        });
        // Summing in this order too keeps every bit independent of the order of spawning.
        influences.sort_unstable_by(Influence::precedence);
        influences
    }

    /// Whether any answer may differ from when the calling system last ran.
    pub(crate) fn is_changed(&self) -> bool {
        self.fields.is_changed() || self.beneath.is_changed()
    }
}

#[inline]
fn ruler_of<'i, 'a>(influences: &'i [Influence<'a>]) -> Option<&'i Influence<'a>> {
    influences.iter().find(|influence| influence.overrides()).or(influences.first())
}

/// Gives each field's part of the pull, and returns the share of avian's `Gravity` that is left.
#[inline]
fn share_out(influences: &[Influence], mut visit: impl FnMut(&Influence, Vec3)) -> f32 {
    let mut uncovered = 1.0;
    for influence in influences {
        visit(influence, influence.pull * (influence.weight * uncovered));
        if influence.overrides() {
            uncovered *= 1.0 - influence.weight;
        }
    }
    uncovered
}

/// What one field does at one point.
struct Influence<'a> {
    field: &'a PlacedField,
    settings: &'a GravityField,
    pull: Vec3,
    weight: f32,
    rotation: Quat,
    height: f32,
    /// The distance to the field's surface, less hysteresis.
    remoteness: f32,
}

impl<'a> Influence<'a> {
    #[inline]
    fn of(field: &'a PlacedField, asked: &SamplePoint) -> Option<Self> {
        let (place, scaled) = (&field.place, field.scaled.as_ref()?);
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
        let depth = settings.region.depth(point, pull.distance);
        if depth + favour < 0.0 {
            return None;
        }
        let falloff = match settings.falloff {
            GravityFalloff::InverseSquare { radius } if pull.distance > radius => {
                (radius / pull.distance).squared()
            }
            _ => 1.0,
        };
        Some(Self {
            field,
            settings,
            pull: rotation * pull.direction * (settings.strength * falloff),
            weight: if settings.fade > 0.0 {
                SmoothStepCurve.sample_clamped(depth / settings.fade)
            } else {
                1.0
            },
            rotation,
            height: (pull.distance - settings.surface) * settings.strength.signum(),
            remoteness: (pull.distance - settings.surface).abs() - favour,
        })
    }

    fn velocity_at(&self, asked: &SamplePoint) -> Vec3 {
        let place = &self.field.place;
        let offset = asked.position - place.pose.translation - place.velocity * asked.ahead;
        place.velocity + place.spin.cross(offset)
    }

    fn overrides(&self) -> bool {
        self.settings.blend == GravityBlend::Override
    }

    fn precedence(&self, other: &Self) -> Ordering {
        let tie_break = |influence: &Self| {
            [influence.pull, influence.field.place.pose.translation, Vec3::splat(influence.weight)]
                .map(|vector| vector.to_array().map(f32::to_bits))
        };
        (other.settings.priority.cmp(&self.settings.priority))
            .then(self.overrides().cmp(&other.overrides()))
            .then(self.remoteness.total_cmp(&other.remoteness))
            .then_with(|| tie_break(self).cmp(&tie_break(other)))
    }
}
