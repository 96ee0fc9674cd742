//! A ball's settings, and the presets.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::CustomCollision;
use planetwalk_core::settings::{FRACTION, NON_NEGATIVE, POSITIVE, slider};
use planetwalk_gravity::LocalGravity;

use crate::{
    AeroCoefficients, Aerodynamics, BallFlight, ball::generated_components::GeneratedComponents,
    flight::step_plan::StepPlan,
};

/// A ball or other projectile that is slowed by drag and curved by its spin (the Magnus effect). Throw it with a
/// [`Launch`](crate::Launch), or with avian's `LinearVelocity` and `AngularVelocity`.
///
/// A ball is a dynamic body. Its `Collider`, `Mass`, `AngularInertia`, `Restitution` and `Friction` are generated from
/// these settings, except for any that you insert yourself. If your collider is not a sphere, the ball flies and
/// bounces as a sphere whose diameter is the longest side of the collider's bounding box.
///
/// A setting out of range is clamped, and one that is not finite gets its default, with one warning. The default
/// ball is a football.
///
/// ```
/// # use {avian3d::prelude::*, bevy::prelude::*, planetwalk_magnus::*};
/// let curveball = (
///     Ball::baseball(),
///     Transform::from_xyz(0.0, 1.8, 0.0),
///     LinearVelocity(Vec3::NEG_Z * 35.0),
///     AngularVelocity(Vec3::new(-200.0, 150.0, 0.0)),
/// );
/// ```
#[doc(alias = "projectile")]
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_magnus::ball"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(
    Transform,
    RigidBody::Dynamic,
    LocalGravity,
    CustomCollision,
    BallFlight,
    StepPlan,
    GeneratedComponents
)]
pub struct Ball {
    /// The ball's mass in kilograms. Default: 0.43.
    #[reflect(@POSITIVE, @slider(2.0, "kg"))]
    pub mass: f32,
    /// The ball's radius in metres. Default: 0.11.
    #[reflect(@1e-4..=1e4_f32, @slider(0.5, "m"))]
    pub radius: f32,
    /// The moment of inertia divided by mass × radius²: 0.4 if solid, and 2/3 if hollow. Default: 2/3.
    #[reflect(@0.01..=1.0_f32)]
    pub inertia_factor: f32,
    /// How spin curves the ball's flight. Default: aerodynamic.
    pub model: FlightModel,
    /// The drag, lift and spin decay in the aerodynamic model. Default: a football's.
    pub aerodynamics: Aerodynamics,
    /// Bounciness: the fraction of the speed into a surface that the ball rebounds with. If the surface has a
    /// `Restitution`, the two are combined by avian's rules. Default: 0.75.
    #[reflect(@FRACTION)]
    pub restitution: f32,
    /// Extra bounciness at shallow angles. In a fully glancing bounce, the restitution is raised toward 1 by this
    /// fraction. Default: 0.
    #[reflect(@FRACTION)]
    pub glancing_gain: f32,
    /// Tangential restitution: the fraction of the contact point's sliding velocity that is reversed in a bounce with
    /// enough friction to grip. Default: 0.1.
    #[reflect(@FRACTION)]
    pub slip_restitution: f32,
    /// The coefficient of friction. If the surface has a `Friction`, the two are combined by avian's rules.
    /// Default: 0.6.
    #[reflect(@0.0..=10.0_f32, @slider(2.0, ""))]
    pub friction: f32,
    /// The deceleration of a rolling ball, as a fraction of gravity. Default: 0.08.
    #[reflect(@FRACTION)]
    pub rolling_resistance: f32,
    /// How much a landing ball is braked by digging into ground that has no `BallSurface` or `Restitution`. The value
    /// is the slope of the crater that the ball digs, for each m/s of its landing speed along the normal. Default: 0.
    #[reflect(@FRACTION, @slider(0.1, "per m/s"))]
    pub ploughing: f32,
    /// The ball's stiffness in kN/m. It is compared with that of a [`BallSurface`](crate::BallSurface) to decide which
    /// of the two deforms in a bounce. Default: 35.
    #[reflect(@POSITIVE, @slider(200.0, "kN/m"))]
    pub stiffness: f32,
    /// The fraction of the losses in `restitution` and `rolling_resistance` that the ball itself causes. The rest is
    /// caused by the ground that those settings assume, such as grass for a football. On a
    /// [`BallSurface`](crate::BallSurface), that surface's losses replace the assumed ground's. Default: 0.52.
    #[reflect(@0.01..=1.0_f32)]
    pub own_loss: f32,
}

impl Default for Ball {
    fn default() -> Self {
        Self::football()
    }
}

impl Ball {
    /// An association football on grass.
    pub fn football() -> Self {
        Self {
            mass: 0.43,
            radius: 0.11,
            inertia_factor: 2.0 / 3.0,
            model: FlightModel::Aerodynamic,
            aerodynamics: AeroCoefficients::Football.into(),
            restitution: 0.75,
            slip_restitution: 0.1,
            friction: 0.6,
            rolling_resistance: 0.08,
            glancing_gain: 0.0,
            ploughing: 0.0,
            stiffness: 35.0,
            own_loss: 0.52,
        }
    }

    /// A baseball.
    pub fn baseball() -> Self {
        Self {
            mass: 0.14529,
            radius: 0.03689,
            inertia_factor: 0.4,
            aerodynamics: AeroCoefficients::Baseball.into(),
            restitution: 0.546,
            friction: 0.5,
            stiffness: 700.0,
            own_loss: 1.0,
            ..Self::football()
        }
    }

    /// A golf ball on turf.
    pub fn golf() -> Self {
        Self {
            mass: 0.04593,
            radius: 0.021_335,
            inertia_factor: 0.4,
            aerodynamics: Aerodynamics { spin_decay: 2e-5, ..AeroCoefficients::Golf.into() },
            restitution: 0.3,
            slip_restitution: 0.0,
            friction: 0.4,
            ploughing: 0.021,
            stiffness: 2000.0,
            own_loss: 0.185,
            ..Self::football()
        }
    }

    /// A tennis ball on a hard court.
    pub fn tennis() -> Self {
        Self {
            mass: 0.057,
            radius: 0.033,
            inertia_factor: 0.55,
            aerodynamics: AeroCoefficients::Tennis.into(),
            restitution: 0.77,
            glancing_gain: 0.41,
            slip_restitution: 0.68,
            friction: 0.75,
            rolling_resistance: 0.03,
            stiffness: 20.0,
            own_loss: 1.0,
            ..Self::football()
        }
    }

    /// A table tennis ball.
    pub fn table_tennis() -> Self {
        Self {
            mass: 0.0027,
            radius: 0.02,
            aerodynamics: AeroCoefficients::TableTennis.into(),
            restitution: 0.935,
            glancing_gain: 0.86,
            slip_restitution: 0.0,
            friction: 0.225,
            rolling_resistance: 0.01,
            stiffness: 50.0,
            own_loss: 1.0,
            ..Self::football()
        }
    }
}

/// How spin curves a [`Ball`]'s flight.
///
/// The arcade models have no drag and feel no wind. Their force fades in air under 0.6 kg/m³, so
/// that nothing curves in a vacuum, and is off while the ball rolls.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_magnus::ball"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum FlightModel {
    /// Drag and lift from the ball's [`Aerodynamics`].
    Aerodynamic,
    /// A curving force of `force` × (unit spin × unit velocity). On a high lob it reverses as the ball falls.
    Arcade {
        /// The force in newtons.
        #[reflect(@NON_NEGATIVE, @slider(20.0, "N"))]
        force: f32,
    },
    /// A curving force of `force` × (unit spin × launch direction), which keeps its direction until the first impact.
    ArcadeLocked {
        /// The force in newtons.
        #[reflect(@NON_NEGATIVE, @slider(20.0, "N"))]
        force: f32,
    },
}
