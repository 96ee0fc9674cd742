//! The material of the ground as balls feel it, with presets for courts, grass and sand.

use bevy::prelude::*;
use planetwalk_core::settings::{FRACTION, POSITIVE, slider};

/// A physics material that decides how every [`Ball`](crate::Ball) bounces and rolls on a collider. Put it on the
/// collider or on its rigid body. For balls it overrides the collider's `Restitution` and `Friction`.
///
/// ```
/// # use {avian3d::prelude::*, bevy::prelude::*, planetwalk_magnus::*};
/// let court = (RigidBody::Static, Collider::cuboid(11.0, 0.2, 24.0), BallSurface::clay());
/// let fast_green = BallSurface { rolling_resistance: 0.04, ..BallSurface::green() };
/// ```
#[doc(alias = "physics material")]
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_magnus::surface"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct BallSurface {
    /// The surface's stiffness in kN/m. It is compared with a ball's stiffness to decide which of the two deforms.
    /// Default: 100,000, as concrete.
    #[reflect(@POSITIVE, @slider(200.0, "kN/m"))]
    pub stiffness: f32,
    /// The fraction of its speed that a ball rebounds with, if the ball is far stiffer than the surface. Default: 0.5.
    #[reflect(@FRACTION)]
    pub restitution: f32,
    /// The multiplier on a ball's friction. Default: 1.
    #[reflect(@0.0..=10.0_f32, @slider(2.0, "×"))]
    pub grip: f32,
    /// The multiplier on a ball's `glancing_gain`. Default: 1.
    #[reflect(@0.0..=10.0_f32, @slider(2.0, "×"))]
    pub glancing: f32,
    /// The rolling resistance that the surface adds to a golf ball's own, as a fraction of gravity. A ball with four
    /// times the radius feels half as much. Default: 0.
    #[reflect(@0.0..=10.0_f32, @slider(1.0, ""))]
    pub rolling_resistance: f32,
}

impl Default for BallSurface {
    fn default() -> Self {
        Self::concrete()
    }
}

impl BallSurface {
    /// Concrete, steel or stone.
    pub const fn concrete() -> Self {
        Self { stiffness: 1e5, restitution: 0.5, grip: 1.0, glancing: 1.0, rolling_resistance: 0.0 }
    }

    /// An acrylic tennis court.
    pub const fn hard_court() -> Self {
        Self { stiffness: 2e4, ..Self::concrete() }
    }

    /// A clay tennis court.
    pub const fn clay() -> Self {
        Self {
            stiffness: 4e3,
            grip: 1.19,
            glancing: 1.27,
            rolling_resistance: 0.03,
            ..Self::concrete()
        }
    }

    /// A table tennis table.
    pub const fn table() -> Self {
        Self { stiffness: 3e3, ..Self::concrete() }
    }

    /// A football pitch.
    pub const fn turf() -> Self {
        Self::soft(31.0, 0.3, 0.12)
    }

    /// A putting green of medium pace.
    pub const fn green() -> Self {
        Self::soft(30.0, 0.27, 0.07)
    }

    /// A mown fairway.
    pub const fn fairway() -> Self {
        Self::soft(45.0, 0.32, 0.16)
    }

    /// Long grass.
    pub const fn rough() -> Self {
        Self::soft(8.0, 0.15, 0.6)
    }

    /// A bunker or a beach.
    pub const fn sand() -> Self {
        Self::soft(3.0, 0.05, 1.0)
    }

    const fn soft(stiffness: f32, restitution: f32, rolling_resistance: f32) -> Self {
        Self { stiffness, restitution, rolling_resistance, ..Self::concrete() }
    }
}
