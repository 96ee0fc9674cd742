//! What the sampler is asked, and what it answers.

use avian3d::prelude::*;
use bevy::prelude::*;

/// A place to sample at, and who is asking. A bare `Vec3` converts into one.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_gravity::*};
/// fn pull_on_ship(sampler: &GravitySampler, ship: Entity, position: Vec3) -> Vec3 {
///     // Without the ship's own deck gravity.
///     sampler.sample(SamplePoint::at(position).with_body(ship)).gravity
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SamplePoint {
    /// The place in the world.
    pub position: Vec3,
    /// The collision layers that the asker is a member of. Default: all.
    pub layers: LayerMask,
    /// The rigid body that asks. Its own fields are left out. Default: none.
    pub body: Option<Entity>,
    /// The field that ruled before, which hysteresis favours. Default: none.
    pub previous: Option<Entity>,
    /// Seconds to look ahead, during which fields keep their velocity and spin. Default: 0.
    pub ahead: f32,
}

impl SamplePoint {
    /// Asks about `position`, with the defaults.
    #[inline]
    pub fn at(position: Vec3) -> Self {
        Self { position, layers: LayerMask::ALL, body: None, previous: None, ahead: 0.0 }
    }

    /// Sets [`layers`](Self::layers).
    #[inline]
    pub fn with_layers(self, layers: impl Into<LayerMask>) -> Self {
        Self { layers: layers.into(), ..self }
    }

    /// Sets [`body`](Self::body).
    #[inline]
    pub fn with_body(self, body: Entity) -> Self {
        Self { body: Some(body), ..self }
    }

    /// Sets [`previous`](Self::previous).
    #[inline]
    pub fn with_previous(self, previous: Option<Entity>) -> Self {
        Self { previous, ..self }
    }

    /// Sets [`ahead`](Self::ahead).
    #[inline]
    pub fn with_ahead(self, ahead: f32) -> Self {
        Self { ahead, ..self }
    }
}

impl From<Vec3> for SamplePoint {
    fn from(position: Vec3) -> Self {
        Self::at(position)
    }
}

/// The gravity at one point, before any `GravityScale`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, bevy::ecs::entity::MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct GravitySample {
    /// The pull in m/s², less what the [`carrier`](Self::carrier) falls with: on an orbiting planet,
    /// only the tide is left of its sun. Always finite.
    pub gravity: Vec3,
    /// The field that rules here: the first that overrides or, failing that, the first that adds.
    /// `None` where only avian's `Gravity` acts.
    #[entities]
    pub field: Option<Entity>,
    /// The rigid body that the ruling field is on, if it [carries](crate::GravityField::carries) things.
    #[entities]
    pub carrier: Option<Entity>,
    /// The acceleration of that body in m/s². A free body gets it on top of the pull; it plays no
    /// part in which way is up.
    pub carrier_acceleration: Vec3,
}

impl GravitySample {
    /// The direction opposite to the pull, or `None` in weightlessness.
    #[inline]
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
    /// The height in metres above the field's [surface](crate::GravityField::surface).
    pub height: f32,
    /// The unit direction against this field's own pull, or zero where it has none.
    pub up: Vec3,
    /// The field's rotation in the world.
    pub rotation: Quat,
    /// The velocity in m/s that the point would have if it were fixed to the field.
    pub velocity: Vec3,
}
