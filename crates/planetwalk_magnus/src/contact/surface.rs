//! What the ground is made of, for balls.
//!
//! Ball and ground are two springs in a row. The softer one takes more of a bounce's energy, and each
//! gives back its own share of that. So a soft football is lively on turf, where a hard golf ball is dead.

use avian3d::prelude::*;
use bevy::{math::FloatPow, prelude::*};
use planetwalk_core::settings::{FRACTION, POSITIVE, slider};

use crate::body::BallBody;

/// The slope of a crater's far wall, for each radius that a ball sinks in. With it a golf ball on a
/// green has Penner's 15° at 13 m/s.
const CRATER_SLOPE: f32 = 0.37;
/// The radius in metres that rolling resistances are stated for: a golf ball's.
const STATED_RADIUS: f32 = 0.021_335;

/// Put on a collider, or on its rigid body, this gives every [`Ball`](crate::Ball) its bounce and its
/// roll there. For balls it wins over that collider's `Restitution` and `Friction`.
///
/// ```
/// # use {avian3d::prelude::*, bevy::prelude::*, planetwalk_magnus::*};
/// let court = (RigidBody::Static, Collider::cuboid(11.0, 0.2, 24.0), BallSurface::clay());
/// let fast_green = BallSurface { rolling_resistance: 0.04, ..BallSurface::green() };
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct BallSurface {
    /// How hard it is, in kN/m. Against a ball's own stiffness, this says which of the two gives way.
    /// Default: 100,000, as concrete.
    #[reflect(@POSITIVE, @slider(200.0, "kN/m"))]
    pub stiffness: f32,
    /// The share of its speed that a ball rebounds with, if the ball is far harder. Default: 0.5.
    #[reflect(@FRACTION)]
    pub restitution: f32,
    /// The factor on a ball's friction. Default: 1.
    #[reflect(@0.0..=10.0_f32, @slider(2.0, "×"))]
    pub grip: f32,
    /// The factor on a ball's `glancing_gain`. Default: 1.
    #[reflect(@0.0..=10.0_f32, @slider(2.0, "×"))]
    pub glancing: f32,
    /// What it adds to a golf ball's own resistance to rolling, as a share of gravity. A ball four times
    /// as large feels half of it. Default: 0.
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

    pub(crate) fn against(&self, ball: &BallBody) -> Pairing {
        let settings = ball.settings;
        let in_ball = self.stiffness / (self.stiffness + settings.stiffness);
        let own = ops::powf(ball.restitution.coefficient.clamp(0.0, 1.0), settings.own_loss);
        let contact_time = (ball.mass / (1e3 * self.stiffness)).sqrt();
        Pairing {
            restitution: self.restitution.squared().lerp(own.squared(), in_ball).sqrt(),
            glancing_gain: settings.glancing_gain * self.glancing * in_ball,
            slip_restitution: settings.slip_restitution * in_ball,
            friction: ball.friction.dynamic_coefficient * self.grip,
            rolling_resistance: settings.rolling_resistance * settings.own_loss
                + self.rolling_resistance * (STATED_RADIUS / ball.radius).sqrt(),
            ploughing: CRATER_SLOPE * (1.0 - in_ball) * contact_time / ball.radius,
        }
    }
}

/// How one ball and one surface act on each other. Each field means what it does in `Ball`.
#[derive(Clone, Copy)]
pub(crate) struct Pairing {
    pub restitution: f32,
    pub glancing_gain: f32,
    pub slip_restitution: f32,
    pub friction: f32,
    pub rolling_resistance: f32,
    pub ploughing: f32,
}

impl Pairing {
    /// Against a collider that has no [`BallSurface`]. One with a `Restitution` has said how it bounces.
    pub fn plain(
        ball: &BallBody,
        restitution: Option<&Restitution>,
        friction: Option<&Friction>,
    ) -> Self {
        let (settings, is_plain) = (ball.settings, f32::from(restitution.is_none()));
        Self {
            restitution: restitution
                .map_or(ball.restitution, |it| ball.restitution.combine(*it))
                .coefficient,
            glancing_gain: settings.glancing_gain * is_plain,
            slip_restitution: settings.slip_restitution,
            friction: friction
                .map_or(ball.friction, |it| ball.friction.combine(*it))
                .dynamic_coefficient,
            rolling_resistance: settings.rolling_resistance,
            ploughing: settings.ploughing * is_plain,
        }
    }

    /// With values that can't add energy, whatever the game has set.
    pub fn bounded(self) -> Self {
        // In this order, `max` and `min` also turn NaN into zero.
        let within = |value: f32, most: f32| 0.0_f32.max(value).min(most);
        Self {
            restitution: within(self.restitution, 1.0),
            glancing_gain: within(self.glancing_gain, 1.0),
            slip_restitution: within(self.slip_restitution, 1.0),
            friction: within(self.friction, f32::MAX),
            rolling_resistance: within(self.rolling_resistance, 1e3),
            ploughing: within(self.ploughing, 1e3),
        }
    }
}
