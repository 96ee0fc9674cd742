//! Answers "what is the gravity here?" for walkers, props and games alike.

use std::cmp::Ordering;

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use smallvec::SmallVec;

use crate::{
    Falloff, FieldBlend, GravityField,
    placement::{PlacedField, PlacedFields},
};

/// A question for the [`GravitySampler`]. A bare `Vec3` converts into one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GravityProbe {
    /// The point in the world.
    pub point: Vec3,
    /// The collision layers that the asker is a member of. Default: all.
    pub layers: LayerMask,
    /// The rigid body that asks. Its own fields are left out. Default: none.
    pub body: Option<Entity>,
    /// The field that ruled before, which hysteresis favours. Default: none.
    pub previous: Option<Entity>,
    /// Seconds to look ahead, during which fields keep their velocity and spin. Default: 0.
    pub ahead: f32,
}

impl GravityProbe {
    /// Asks about `point`, with the defaults.
    pub fn at(point: Vec3) -> Self {
        Self { point, layers: LayerMask::ALL, body: None, previous: None, ahead: 0.0 }
    }

    /// Sets [`layers`](Self::layers).
    pub fn with_layers(self, layers: impl Into<LayerMask>) -> Self {
        Self { layers: layers.into(), ..self }
    }

    /// Sets [`body`](Self::body).
    pub fn with_body(self, body: Entity) -> Self {
        Self { body: Some(body), ..self }
    }

    /// Sets [`previous`](Self::previous).
    pub fn with_previous(self, previous: Option<Entity>) -> Self {
        Self { previous, ..self }
    }

    /// Sets [`ahead`](Self::ahead).
    pub fn with_ahead(self, ahead: f32) -> Self {
        Self { ahead, ..self }
    }
}

impl From<Vec3> for GravityProbe {
    fn from(point: Vec3) -> Self {
        Self::at(point)
    }
}

/// The gravity at one point, before any `GravityScale`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, bevy::ecs::entity::MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct GravitySample {
    /// The pull in m/s². Always finite.
    pub gravity: Vec3,
    /// The field that rules here: the first that overrides or, failing that, the first that adds.
    /// `None` where only avian's `Gravity` acts.
    #[entities]
    pub field: Option<Entity>,
    /// The rigid body that the ruling field is on, if it [carries](GravityField::carries) things.
    #[entities]
    pub carrier: Option<Entity>,
    /// The acceleration of that body in m/s². A free body gets it on top of the pull; it plays no
    /// part in which way is up.
    pub carrier_acceleration: Vec3,
}

impl GravitySample {
    /// The direction opposite to the pull, or `None` in weightlessness.
    pub fn up(&self) -> Option<Dir3> {
        // Opposed fields leave a rounding error that points anywhere.
        let (up, strength) = Dir3::new_and_length(-self.gravity).ok()?;
        (strength > 1e-4).then_some(up)
    }
}

/// How a point lies in one field, whether or not that field rules there.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FieldSample {
    /// The field's entity.
    pub field: Entity,
    /// The height in metres above the field's [surface](GravityField::surface).
    pub height: f32,
    /// The unit direction against this field's own pull, or zero where it has none.
    pub up: Vec3,
    /// The field's rotation in the world.
    pub rotation: Quat,
    /// The velocity in m/s that the point would have if it were fixed to the field.
    pub velocity: Vec3,
}

/// Samples the fields as of the latest tick.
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
    /// The gravity at a point, or for a [`GravityProbe`], and the field that rules there.
    pub fn sample(&self, probe: impl Into<GravityProbe>) -> GravitySample {
        let probe = probe.into();
        // Most worlds have one field, which needs no search and no order.
        match &self.fields.list[..] {
            [only] => self.blend(Effect::of(only, &probe).as_slice()),
            _ => self.blend(&self.effects(&probe)),
        }
    }

    #[inline]
    fn blend(&self, effects: &[Effect]) -> GravitySample {
        let mut sample = GravitySample::default();
        let mut uncovered = 1.0;
        for effect in effects {
            sample.gravity += effect.pull * (effect.weight * uncovered);
            if effect.settings.blend == FieldBlend::Override {
                uncovered *= 1.0 - effect.weight;
            }
        }
        if self.beneath.0.is_finite() {
            sample.gravity += self.beneath.0 * uncovered;
        }

        let overriding =
            effects.iter().find(|effect| effect.settings.blend == FieldBlend::Override);
        if let Some(ruler) = overriding.or(effects.first()) {
            sample.field = Some(ruler.field.entity);
            if ruler.settings.carries {
                sample.carrier = ruler.field.place.carrier;
                sample.carrier_acceleration = ruler.field.place.acceleration * ruler.weight;
            }
        }
        sample
    }

    /// Every field whose region holds the probe's point, in order of precedence.
    pub fn fields_at(&self, probe: impl Into<GravityProbe>) -> impl Iterator<Item = FieldSample> {
        let probe = probe.into();
        self.effects(&probe).into_iter().map(move |effect| {
            let place = &effect.field.place;
            let offset = probe.point - place.pose.translation - place.velocity * probe.ahead;
            FieldSample {
                field: effect.field.entity,
                height: effect.height,
                up: -effect.pull.normalize_or_zero(),
                rotation: effect.rotation,
                velocity: place.velocity + place.spin.cross(offset),
            }
        })
    }

    fn effects(&self, probe: &GravityProbe) -> SmallVec<[Effect<'_>; 4]> {
        let mut effects = SmallVec::new();
        self.fields.index.for_each_near(probe.point, probe.ahead, |index| {
            if let Some(effect) = Effect::of(&self.fields.list[index], probe) {
                effects.push(effect);
            }
        });
        // Summing in this order too keeps every bit independent of the order of spawning.
        effects.sort_unstable_by(Effect::precedence);
        effects
    }

    /// Whether any answer may differ from when the calling system last ran.
    pub(crate) fn is_changed(&self) -> bool {
        self.fields.is_changed() || self.beneath.is_changed()
    }
}

/// What one field does at one point.
struct Effect<'a> {
    field: &'a PlacedField,
    settings: &'a GravityField,
    pull: Vec3,
    weight: f32,
    rotation: Quat,
    height: f32,
    /// The distance to the field's surface, less hysteresis.
    remoteness: f32,
}

impl<'a> Effect<'a> {
    #[inline]
    fn of(field: &'a PlacedField, probe: &GravityProbe) -> Option<Self> {
        let (place, scaled) = (&field.place, field.scaled.as_ref()?);
        let settings = &scaled.settings;
        let offset = probe.point - place.pose.translation - place.velocity * probe.ahead;
        let on_layer = settings.layers == LayerMask::ALL || settings.layers.0 & probe.layers.0 != 0;
        let is_own = place.carrier.is_some() && place.carrier == probe.body;
        // Parry panics on a point that is not finite.
        let distance_squared = offset.length_squared();
        let in_reach =
            distance_squared.is_finite() && distance_squared <= scaled.extent * scaled.extent;
        if !in_reach || !on_layer || is_own {
            return None;
        }

        let mut rotation = place.pose.rotation;
        if place.spin != Vec3::ZERO {
            rotation = Quat::from_scaled_axis(place.spin * probe.ahead) * rotation;
        }
        let point = Some(rotation.inverse() * offset).filter(|point| point.is_finite())?;
        let pull = scaled.attractor.pull(point);
        let favour = if probe.previous == Some(field.entity) { settings.hysteresis } else { 0.0 };
        let depth = settings.region.depth(point, pull.distance);
        if depth + favour < 0.0 {
            return None;
        }
        let falloff = match settings.falloff {
            Falloff::InverseSquare { radius } if pull.distance > radius => {
                (radius / pull.distance).powi(2)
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

    fn precedence(&self, other: &Self) -> Ordering {
        let tie_break = |effect: &Self| {
            [effect.pull, effect.field.place.pose.translation, Vec3::splat(effect.weight)]
                .map(|vector| vector.to_array().map(f32::to_bits))
        };
        (other.settings.priority.cmp(&self.settings.priority))
            .then(self.settings.blend.cmp(&other.settings.blend))
            .then(self.remoteness.total_cmp(&other.remoteness))
            .then_with(|| tie_break(self).cmp(&tie_break(other)))
    }
}
