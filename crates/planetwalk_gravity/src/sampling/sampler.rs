//! Answers "what is the gravity here?" for walkers, props and games alike.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};

use crate::{
    FieldSample, GravitySample, SamplePoint,
    blend::{ruler_of, share_out},
    influence::Influence,
    placement::{FieldSet, PlacedFields},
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
    pub(crate) fields: Res<'w, PlacedFields>,
    pub(crate) beneath: Res<'w, Gravity>,
}

impl GravitySampler<'_> {
    /// The gravity at a `Vec3` or a [`SamplePoint`], and the field that rules there.
    #[inline]
    pub fn sample(&self, point: impl Into<SamplePoint>) -> GravitySample {
        self.fields.set.sample(&point.into(), self.beneath.0)
    }

    /// Every field whose region holds a point, in order of precedence.
    pub fn fields_at(&self, point: impl Into<SamplePoint>) -> impl Iterator<Item = FieldSample> {
        let asked = point.into();
        self.fields.set.influences(&asked).into_iter().map(move |influence| FieldSample {
            field: influence.field.entity,
            height: influence.height,
            up: -influence.pull.normalize_or_zero(),
            rotation: influence.rotation,
            velocity: influence.velocity_at(&asked),
        })
    }

    /// Calls `visit` with each dynamic body whose field pulls at a point, and that pull in m/s².
    /// Whatever is pulled owes such a body the opposite force.
    #[doc(hidden)]
    pub fn for_each_dynamic_source(
        &self,
        point: impl Into<SamplePoint>,
        mut visit: impl FnMut(Entity, Vec3),
    ) {
        if self.has_dynamic_sources() {
            share_out(&self.fields.set.influences(&point.into()), |influence, pull| {
                let place = &influence.field.place;
                let body = place.carrier.filter(|_| place.mass.is_some() && pull != Vec3::ZERO);
                body.into_iter().for_each(|body| visit(body, pull));
            });
        }
    }

    /// The velocity at a point of the body whose field rules there and
    /// [carries](crate::GravityField::carries).
    pub fn carrier_velocity(&self, point: impl Into<SamplePoint>) -> Vec3 {
        if !self.fields.has_moving_body {
            return Vec3::ZERO;
        }
        let asked = point.into();
        let influences = self.fields.set.influences(&asked);
        let ruler = ruler_of(&influences).filter(|ruler| ruler.carries());
        ruler.map_or(Vec3::ZERO, |ruler| ruler.velocity_at(&asked))
    }

    /// The velocity in the world with which a body at `position` circles a field, as nearly along
    /// `heading` as can be. `around` is the field's entity or its rigid body.
    ///
    /// `None` if that field doesn't pull inward there, or `heading` is straight up or down.
    ///
    /// ```
    /// # use {avian3d::prelude::*, bevy::prelude::*, planetwalk_gravity::*};
    /// fn put_in_orbit(planet: In<Entity>, sampler: GravitySampler, mut commands: Commands) {
    ///     let place = Vec3::new(0.0, 80.0, 0.0);
    ///     if let Some(velocity) = sampler.circular_orbit(*planet, place, Vec3::X) {
    ///         let body = (RigidBody::Dynamic, Collider::sphere(0.5), LinearVelocity(velocity));
    ///         commands.spawn((body, Transform::from_translation(place)));
    ///     }
    /// }
    /// ```
    pub fn circular_orbit(&self, around: Entity, position: Vec3, heading: Vec3) -> Option<Vec3> {
        let is_meant =
            |it: &&Influence| it.field.entity == around || it.field.place.carrier == Some(around);
        let influences = self.fields.set.influences(&position.into());
        let mut meant = influences.iter().filter(is_meant);
        let (field, speed) = meant.find_map(|it| Some((it, it.orbital_speed()?)))?;
        let across = heading.normalize_or_zero().reject_from(field.pull);
        (across.length() > 1e-4).then(|| field.field.place.velocity + across.normalize() * speed)
    }

    /// Whether any field is on a dynamic body.
    #[doc(hidden)]
    pub fn has_dynamic_sources(&self) -> bool {
        !self.fields.set.of_dynamic_body.is_empty()
    }

    /// A copy of the fields as they are now.
    #[doc(hidden)]
    pub fn frozen(&self) -> FrozenGravity {
        let mut fields = FieldSet { list: self.fields.set.list.clone(), ..default() };
        fields.build_index(|_| false);
        FrozenGravity { fields, beneath: self.beneath.0 }
    }

    /// Whether any answer may differ from when the calling system last ran.
    pub(crate) fn is_changed(&self) -> bool {
        self.fields.is_changed() || self.beneath.is_changed()
    }
}

/// The gravity of one tick, for work that takes many.
pub struct FrozenGravity {
    fields: FieldSet,
    beneath: Vec3,
}

impl FrozenGravity {
    /// See [`GravitySampler::sample`].
    pub fn sample(&self, point: SamplePoint) -> GravitySample {
        self.fields.sample(&point, self.beneath)
    }
}
