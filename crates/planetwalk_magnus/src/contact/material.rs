//! Combines the materials of a ball and a surface into the coefficients of their contact.
//!
//! A ball and a [`BallSurface`] are modelled as two springs in series. The softer one stores more of a bounce's energy,
//! and each returns its own fraction of what it stores. So a soft football bounces well on turf, where a hard golf ball
//! hardly bounces at all.

use avian3d::prelude::*;
use bevy::{math::FloatPow, prelude::*};

use crate::{BallSurface, ball::properties::BallProperties};

/// The slope of the crater wall that brakes a landing ball, if the crater is one ball radius deep. The slope is
/// proportional to the depth. With this value, a golf ball that lands on a green at 13 m/s gets the 15° slope of
/// Penner's model of golf bounces.
const CRATER_SLOPE: f32 = 0.37;
/// The ball radius that [`BallSurface::rolling_resistance`] is stated for, in metres: a golf ball's.
const ROLLING_REFERENCE_RADIUS: f32 = 0.021_335;
/// The upper limit on a contact's rolling resistance and ploughing.
const MAX_BRAKING_COEFFICIENT: f32 = 1e3;

/// The coefficients of a contact between one ball and one surface. Each field means the same as the field of that name
/// in [`Ball`](crate::Ball).
#[derive(Clone, Copy)]
pub(crate) struct ContactMaterial {
    pub restitution: f32,
    pub glancing_gain: f32,
    pub slip_restitution: f32,
    pub friction: f32,
    pub rolling_resistance: f32,
    pub ploughing: f32,
}

impl ContactMaterial {
    /// The coefficients for a ball on a [`BallSurface`].
    pub fn from_surface(ball: &BallProperties, surface: &BallSurface) -> Self {
        let settings = ball.settings;
        // The fraction of the bounce's energy that is stored in the ball rather than in the surface.
        let ball_fraction = surface.stiffness / (surface.stiffness + settings.stiffness);
        // The ball's restitution setting includes the losses of the ground that it is usually played on. Keep only
        // the ball's own losses, because `surface` replaces that ground.
        let ball_restitution =
            ops::powf(ball.restitution.coefficient.clamp(0.0, 1.0), settings.own_loss);
        // How deep the ball would sink for each m/s of descent, if only the surface deformed. Stiffness is in kN/m.
        let depth_per_speed = (ball.mass / (1e3 * surface.stiffness)).sqrt();
        Self {
            restitution: surface
                .restitution
                .squared()
                .lerp(ball_restitution.squared(), ball_fraction)
                .sqrt(),
            glancing_gain: settings.glancing_gain * surface.glancing * ball_fraction,
            slip_restitution: settings.slip_restitution * ball_fraction,
            friction: ball.friction.dynamic_coefficient * surface.grip,
            rolling_resistance: settings.rolling_resistance * settings.own_loss
                + surface.rolling_resistance * (ROLLING_REFERENCE_RADIUS / ball.radius).sqrt(),
            ploughing: CRATER_SLOPE * (1.0 - ball_fraction) * depth_per_speed / ball.radius,
        }
    }

    /// The coefficients for a ball on a collider that has no [`BallSurface`]. A collider's own `Restitution` fully
    /// describes its bounce, so it switches off the ball's glancing gain and ploughing.
    pub fn from_collider(
        ball: &BallProperties,
        restitution: Option<&Restitution>,
        friction: Option<&Friction>,
    ) -> Self {
        let settings = ball.settings;
        let default_ground_scale = f32::from(restitution.is_none());
        Self {
            restitution: restitution
                .map_or(ball.restitution, |it| ball.restitution.combine(*it))
                .coefficient,
            glancing_gain: settings.glancing_gain * default_ground_scale,
            slip_restitution: settings.slip_restitution,
            friction: friction
                .map_or(ball.friction, |it| ball.friction.combine(*it))
                .dynamic_coefficient,
            rolling_resistance: settings.rolling_resistance,
            ploughing: settings.ploughing * default_ground_scale,
        }
    }

    /// Clamps each coefficient so that the contact can't add energy, whatever values the game has set.
    pub fn clamped(self) -> Self {
        // In this order, `max` and `min` also turn NaN into zero.
        let clamp = |value: f32, max: f32| 0.0_f32.max(value).min(max);
        Self {
            restitution: clamp(self.restitution, 1.0),
            glancing_gain: clamp(self.glancing_gain, 1.0),
            slip_restitution: clamp(self.slip_restitution, 1.0),
            friction: clamp(self.friction, f32::MAX),
            rolling_resistance: clamp(self.rolling_resistance, MAX_BRAKING_COEFFICIENT),
            ploughing: clamp(self.ploughing, MAX_BRAKING_COEFFICIENT),
        }
    }
}
