//! Computes the drag, lift and spin decay that the air causes.
//!
//! In the aerodynamic model, drag and lift are each ½ × density × cross-section × coefficient × airspeed². Drag opposes
//! the airspeed, and Magnus lift points along spin × airspeed. The arcade models have only a curving force.

use std::f32::consts::PI;

use bevy::{math::FloatPow, prelude::*};

use crate::{
    AirSample, FlightModel, air::seams::knuckle_strength, ball::properties::BallProperties,
};

/// The arcade flight models curve a ball at full strength in air of at least this density, in kg/m³. Their force
/// fades in thinner air.
const ARCADE_FULL_DENSITY: f32 = 0.6;
/// The air density that [`spin_decay`](crate::Aerodynamics::spin_decay) is stated for, in kg/m³.
const SPIN_DECAY_REFERENCE_DENSITY: f32 = 1.194;
/// Below this airspeed, in m/s, there are no aerodynamic forces. This avoids dividing by zero.
const MIN_AIRSPEED: f32 = 1e-4;

/// What the forces on a ball depend on, apart from the ball and its motion. All of it is uniform for one tick.
#[derive(Clone, Copy)]
pub(crate) struct FlightConditions {
    /// The acceleration from gravity plus that from the forces that the game applies to the ball, in m/s².
    pub gravity: Vec3,
    pub air: AirSample,
    /// The direction that [`FlightModel::ArcadeLocked`] uses in place of the velocity.
    pub launch_direction: Option<Vec3>,
    /// A rolling ball feels no arcade force and no seam forces.
    pub is_rolling: bool,
    /// The coefficient of the steady [`SeamWake`](crate::SeamWake) force.
    pub seam_wake: f32,
    /// The coefficient of the [`Knuckle`](crate::Knuckle) force along each world axis.
    pub knuckle: Vec3,
}

/// The accelerations that the air gives a ball.
#[derive(Clone, Copy, Default)]
pub(crate) struct AirForces {
    /// The acceleration from drag, in m/s².
    pub drag: Vec3,
    /// The acceleration from spin and seams, in m/s².
    pub lift: Vec3,
    /// The angular acceleration from spin decay, in rad/s².
    pub spin_decay: Vec3,
    /// How fast the air changes the ball's motion, in 1/s: the fraction of the airspeed or the fraction of the spin
    /// that changes in a second, whichever is greater. The integrator chooses its step size from this.
    pub change_rate: f32,
}

impl FlightConditions {
    /// Ends the effects that last only until a throw's first impact: the locked arcade force and the seam wake.
    pub fn end_throw(&mut self) {
        (self.launch_direction, self.seam_wake) = (None, 0.0);
    }

    /// The air's effect on a ball with this world-space `velocity` and `spin`, in the ball's [`FlightModel`].
    pub fn air_forces(&self, ball: &BallProperties, velocity: Vec3, spin: Vec3) -> AirForces {
        let arcade_lift = |force: f32, direction: Vec3| {
            let strength =
                if self.is_rolling { 0.0 } else { self.air.density / ARCADE_FULL_DENSITY };
            spin.normalize_or_zero().cross(direction) * (force / ball.mass * strength.min(1.0))
        };
        match ball.settings.model {
            FlightModel::Aerodynamic => {
                self.aerodynamic_forces(ball, velocity - self.air.velocity, spin)
            }
            FlightModel::Arcade { force } => {
                // Use the velocity relative to the planet, without the wind.
                let velocity = velocity - (self.air.velocity - self.air.wind);
                let lift = arcade_lift(force, velocity.normalize_or_zero());
                AirForces {
                    lift,
                    change_rate: lift.length() / velocity.length().max(1e-6),
                    ..default()
                }
            }
            FlightModel::ArcadeLocked { force } => AirForces {
                lift: arcade_lift(force, self.launch_direction.unwrap_or_default()),
                ..default()
            },
        }
    }

    /// The forces of [`FlightModel::Aerodynamic`]. `airspeed` is the ball's velocity relative to the air.
    fn aerodynamic_forces(&self, ball: &BallProperties, airspeed: Vec3, spin: Vec3) -> AirForces {
        let speed = airspeed.length();
        if speed < MIN_AIRSPEED || self.air.density == 0.0 {
            return AirForces::default();
        }
        let settings = &ball.settings.aerodynamics;
        let (heading, factor_per_spin) = (airspeed / speed, ball.radius / speed);
        let magnus = spin.cross(heading);
        let spin_factor = magnus.length() * factor_per_spin;
        let total_spin_factor = spin.length() * factor_per_spin;
        let (drag, lift) = settings.coefficients.at(speed, spin_factor, total_spin_factor);
        let mut lift = magnus.normalize_or_zero() * lift;
        if self.seam_wake != 0.0 && !self.is_rolling {
            // The seam force points along the part of the spin axis that is perpendicular to the path. It peaks when
            // the axis is at 45° to the path.
            let axis = spin.normalize_or_zero();
            lift +=
                axis.reject_from_normalized(heading) * (2.0 * axis.dot(heading) * self.seam_wake);
        }
        if self.knuckle != Vec3::ZERO && !self.is_rolling {
            lift +=
                self.knuckle.reject_from_normalized(heading) * knuckle_strength(total_spin_factor);
        }
        // Convert the drag and lift coefficients into rates, in 1/s. A rate times the airspeed is an acceleration.
        let rate_per_coefficient =
            self.air.density * PI * ball.radius.squared() / (2.0 * ball.mass) * speed;
        let drag_rate = drag * settings.drag_scale * rate_per_coefficient;
        let lift_rate = lift * (settings.lift_scale * rate_per_coefficient);
        let decay_rate = settings.spin_decay * speed / ball.radius * self.air.density
            / SPIN_DECAY_REFERENCE_DENSITY;
        AirForces {
            drag: -airspeed * drag_rate,
            lift: lift_rate * speed,
            spin_decay: -spin * decay_rate,
            change_rate: (drag_rate + lift_rate.length()).max(decay_rate),
        }
    }
}
