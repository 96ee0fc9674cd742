//! The system parameter through which walkers, props and games all sample gravity.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    blend::{dominant_field, for_each_contribution},
    influence::Influence,
};
use crate::{
    FieldSample, GravitySample, SamplePoint,
    field::{field_set::FieldSet, placement::PlacedFields},
};

/// `circular_orbit` treats its normalised `heading` as vertical if the horizontal part is no longer than this. A
/// vertical heading doesn't say which way to orbit.
const MIN_HORIZONTAL_HEADING: f32 = 1e-4;

/// A system parameter that gives the gravity at any point. It sees the fields as they were in the latest tick, and also
/// the fields that were inserted since.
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
#[doc(alias = "gravity query")]
#[derive(SystemParam)]
pub struct GravitySampler<'w> {
    pub(crate) fields: Res<'w, PlacedFields>,
    pub(crate) global_gravity: Res<'w, Gravity>,
}

impl GravitySampler<'_> {
    /// The gravity at a `Vec3` or a [`SamplePoint`], and the dominant field there.
    #[inline]
    pub fn sample(&self, point: impl Into<SamplePoint>) -> GravitySample {
        self.fields.set.sample(&point.into(), self.global_gravity.0)
    }

    /// Every field whose region contains a point, in the order in which they are blended.
    pub fn fields_at(&self, point: impl Into<SamplePoint>) -> impl Iterator<Item = FieldSample> {
        let point = point.into();
        self.fields.set.influences(&point).into_iter().map(move |influence| FieldSample {
            field: influence.field.entity,
            height: influence.height,
            up: -influence.gravity.normalize_or_zero(),
            rotation: influence.rotation,
            velocity: influence.velocity_at(&point),
        })
    }

    /// Calls `visit` with each dynamic body whose field pulls at a point, and with that field's part of the gravity in
    /// m/s². A caller that applies this gravity to a body must apply the opposite force to the source.
    #[doc(hidden)]
    pub fn for_each_dynamic_source(
        &self,
        point: impl Into<SamplePoint>,
        mut visit: impl FnMut(Entity, Vec3),
    ) {
        if self.has_dynamic_sources() {
            let influences = self.fields.set.influences(&point.into());
            for_each_contribution(&influences, |influence, gravity| {
                let state = &influence.field.state;
                let body =
                    state.carrier.filter(|_| state.dynamic_mass.is_some() && gravity != Vec3::ZERO);
                body.into_iter().for_each(|body| visit(body, gravity));
            });
        }
    }

    /// The velocity that a point would have if it were fixed to the rigid body of the dominant field there. The result
    /// is zero if there is no such body, or if that field doesn't [carry](crate::GravityField::carries) things.
    pub fn carrier_velocity(&self, point: impl Into<SamplePoint>) -> Vec3 {
        if !self.fields.has_moving_carrier {
            return Vec3::ZERO;
        }
        let point = point.into();
        let influences = self.fields.set.influences(&point);
        let dominant = dominant_field(&influences).filter(|dominant| dominant.carries());
        dominant.map_or(Vec3::ZERO, |dominant| dominant.velocity_at(&point))
    }

    /// The world-space velocity that puts a body at `position` into a circular orbit around a field, in the direction
    /// that is nearest to `heading`. `around` is the field's entity or its rigid body.
    ///
    /// Returns `None` if that field doesn't pull inward at `position`, or if `heading` is straight up or down.
    ///
    /// ```
    /// # use {avian3d::prelude::*, bevy::prelude::*, planetwalk_gravity::*};
    /// fn put_in_orbit(planet: In<Entity>, sampler: GravitySampler, mut commands: Commands) {
    ///     let position = Vec3::new(0.0, 80.0, 0.0);
    ///     if let Some(velocity) = sampler.circular_orbit(*planet, position, Vec3::X) {
    ///         let body = (RigidBody::Dynamic, Collider::sphere(0.5), LinearVelocity(velocity));
    ///         commands.spawn((body, Transform::from_translation(position)));
    ///     }
    /// }
    /// ```
    pub fn circular_orbit(&self, around: Entity, position: Vec3, heading: Vec3) -> Option<Vec3> {
        let is_requested =
            |it: &&Influence| it.field.entity == around || it.field.state.carrier == Some(around);
        let influences = self.fields.set.influences(&position.into());
        let mut requested = influences.iter().filter(is_requested);
        let (influence, speed) = requested.find_map(|it| Some((it, it.orbital_speed()?)))?;
        let horizontal = heading.normalize_or_zero().reject_from(influence.gravity);
        (horizontal.length() > MIN_HORIZONTAL_HEADING)
            .then(|| influence.field.state.velocity + horizontal.normalize() * speed)
    }

    /// Whether any field is on a dynamic body.
    #[doc(hidden)]
    pub fn has_dynamic_sources(&self) -> bool {
        !self.fields.set.by_dynamic_body.is_empty()
    }

    /// Takes a snapshot of the fields, which later ticks don't change.
    #[doc(hidden)]
    pub fn frozen(&self) -> FrozenGravity {
        let mut fields = FieldSet { list: self.fields.set.list.clone(), ..default() };
        fields.build_index(|_| false);
        FrozenGravity { fields, global_gravity: self.global_gravity.0 }
    }

    /// Whether any sample may have changed since the calling system last ran.
    #[doc(hidden)]
    pub fn is_changed(&self) -> bool {
        self.fields.is_changed() || self.global_gravity.is_changed()
    }
}

/// A snapshot of the gravity in one tick, for work that is spread over many ticks, such as baking navigation.
pub struct FrozenGravity {
    fields: FieldSet,
    global_gravity: Vec3,
}

impl FrozenGravity {
    /// The gravity at `point` when the snapshot was taken. See [`GravitySampler::sample`].
    pub fn sample(&self, point: SamplePoint) -> GravitySample {
        self.fields.sample(&point, self.global_gravity)
    }
}
