//! The input and the output of sampling gravity.

use avian3d::prelude::*;
use bevy::prelude::*;

/// Gravity weaker than this, in m/s², counts as weightlessness. Fields that cancel each other leave a rounding error
/// that may point in any direction, and that must not be taken for "down".
const MIN_GRAVITY: f32 = 1e-4;

/// A position at which to sample gravity, and the body to sample it for. A plain `Vec3` converts into a `SamplePoint`.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_gravity::*};
/// fn pull_on_ship(sampler: &GravitySampler, ship: Entity, position: Vec3) -> Vec3 {
///     // Leave out the ship's own deck gravity.
///     sampler.sample(SamplePoint::at(position).with_body(ship)).gravity
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SamplePoint {
    /// The position in world space.
    pub position: Vec3,
    /// The collision layers that the sampled body is a member of. Default: all.
    pub layers: LayerMask,
    /// The rigid body to sample gravity for. That body's own fields are left out. Default: none.
    pub body: Option<Entity>,
    /// Another rigid body whose fields are left out. Default: none.
    pub ignored: Option<Entity>,
    /// The field that was dominant in the previous sample, which hysteresis favours. Default: none.
    pub previous: Option<Entity>,
    /// How many seconds into the future to sample. Fields are extrapolated by their linear and angular velocities.
    /// Default: 0.
    pub ahead: f32,
}

impl SamplePoint {
    /// A sample point at `position`, with the defaults for everything else.
    #[inline]
    pub fn at(position: Vec3) -> Self {
        Self {
            position,
            layers: LayerMask::ALL,
            body: None,
            ignored: None,
            previous: None,
            ahead: 0.0,
        }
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

    /// Sets [`ignored`](Self::ignored).
    #[inline]
    pub fn ignoring(self, ignored: Option<Entity>) -> Self {
        Self { ignored, ..self }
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
#[type_path = "planetwalk_gravity::sample"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct GravitySample {
    /// The acceleration of gravity in m/s², which is always finite. It excludes the gravity in which the
    /// [`carrier`](Self::carrier) is itself falling: on an orbiting planet, only the sun's tidal force is left.
    pub gravity: Vec3,
    /// The dominant ("ruling") field here: the first field that overrides or, if none does, the first that adds.
    /// `None` where only avian's `Gravity` acts.
    #[entities]
    pub field: Option<Entity>,
    /// The rigid body that the dominant field is on, if that field [carries](crate::GravityField::carries) bodies.
    #[entities]
    pub carrier: Option<Entity>,
    /// The acceleration of the [`carrier`](Self::carrier) in m/s². A free body gets this acceleration in addition to
    /// [`gravity`](Self::gravity), but it doesn't affect the up direction.
    pub carrier_acceleration: Vec3,
}

impl GravitySample {
    /// The up direction, which is opposite to gravity, or `None` in weightlessness.
    #[inline]
    pub fn up(&self) -> Option<Dir3> {
        let (up, strength) = Dir3::new_and_length(-self.gravity).ok()?;
        (strength > MIN_GRAVITY).then_some(up)
    }
}

/// A point's relation to one gravity field, whether or not that field is dominant there.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FieldSample {
    /// The field's entity.
    pub field: Entity,
    /// The height in metres above the field's [surface](crate::GravityField::surface).
    pub height: f32,
    /// The unit direction opposite to this field's own gravity, or zero where the field doesn't pull.
    pub up: Vec3,
    /// The field's rotation in the world.
    pub rotation: Quat,
    /// The velocity in m/s that the point would have if it were fixed to the field.
    pub velocity: Vec3,
}
