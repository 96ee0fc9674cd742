//! Free flight through uniform air and gravity.

use std::f32::consts::PI;

use bevy::{math::FloatPow, prelude::*};

use crate::{AirSample, FlightModel, body::BallBody, motion::Motion, seams::knuckling_at};

/// The arcade forces are at full strength in air this dense, in kg/m³.
const ARCADE_DENSITY: f32 = 0.6;
/// The density that [`spin_decay`](crate::Aerodynamics::spin_decay) is stated for.
const DECAY_DENSITY: f32 = 1.194;
/// In one stage the air may change the airspeed by this share, which keeps the method stable.
const STAGE_CHANGE: f32 = 0.2;
const MAX_STAGES: f32 = 32.0;
/// Where the air changes the velocity by less than this share in all, the midpoint rule is enough, and
/// takes half the time.
const GENTLE_CHANGE: f32 = 0.01;

/// What a ball flies through, taken as uniform for one tick.
#[derive(Clone, Copy)]
pub(crate) struct Medium {
    /// With the forces that the game has put on the ball.
    pub gravity: Vec3,
    pub air: AirSample,
    /// The direction that the locked model is locked to.
    pub launch_direction: Option<Vec3>,
    pub is_rolling: bool,
    /// The coefficients of the seams' steady force, and of their wandering one.
    pub seam_wake: f32,
    pub knuckle: Vec3,
}

/// What the air does to a ball, each in its unit per second.
#[derive(Clone, Copy, Default)]
pub(crate) struct AirForces {
    pub drag: Vec3,
    pub lift: Vec3,
    pub spin: Vec3,
    /// The share of the airspeed that these change in a second.
    rate: f32,
}

impl Medium {
    /// What belonged to the throw ends when the ball hits something.
    pub fn end_throw(&mut self) {
        (self.launch_direction, self.seam_wake) = (None, 0.0);
    }

    pub fn forces(&self, ball: &BallBody, velocity: Vec3, spin: Vec3) -> AirForces {
        let arcade = |force: f32, direction: Vec3| {
            let share = if self.is_rolling { 0.0 } else { self.air.density / ARCADE_DENSITY };
            spin.normalize_or_zero().cross(direction) * (force / ball.mass * share.min(1.0))
        };
        match ball.settings.model {
            FlightModel::Aerodynamic => self.aerodynamic(ball, velocity - self.air.velocity, spin),
            FlightModel::Arcade { force } => {
                let velocity = velocity - (self.air.velocity - self.air.wind);
                let lift = arcade(force, velocity.normalize_or_zero());
                AirForces { lift, rate: lift.length() / velocity.length().max(1e-6), ..default() }
            }
            FlightModel::ArcadeLocked { force } => AirForces {
                lift: arcade(force, self.launch_direction.unwrap_or_default()),
                ..default()
            },
        }
    }

    fn aerodynamic(&self, ball: &BallBody, airspeed: Vec3, spin: Vec3) -> AirForces {
        let speed = airspeed.length();
        if speed < 1e-4 || self.air.density == 0.0 {
            return AirForces::default();
        }
        let settings = &ball.settings.aerodynamics;
        let (heading, per_spin) = (airspeed / speed, ball.radius / speed);
        let sideways = spin.cross(heading);
        let (factor, whole) = (sideways.length() * per_spin, spin.length() * per_spin);
        let (drag, lift) = settings.coefficients.at(speed, factor, whole);
        let mut lift = sideways.normalize_or_zero() * lift;
        if self.seam_wake != 0.0 && !self.is_rolling {
            // Along the spin axis, and most when the spin is half across the path and half along it.
            let axis = spin.normalize_or_zero();
            lift +=
                axis.reject_from_normalized(heading) * (2.0 * axis.dot(heading) * self.seam_wake);
        }
        if self.knuckle != Vec3::ZERO && !self.is_rolling {
            lift += self.knuckle.reject_from_normalized(heading) * knuckling_at(whole);
        }
        let per_coefficient =
            self.air.density * PI * ball.radius.squared() / (2.0 * ball.mass) * speed;
        let drag = drag * settings.drag_scale * per_coefficient;
        let lift = lift * (settings.lift_scale * per_coefficient);
        let decay = settings.spin_decay * speed / ball.radius * self.air.density / DECAY_DENSITY;
        AirForces {
            drag: -airspeed * drag,
            lift: lift * speed,
            spin: -spin * decay,
            rate: (drag + lift.length()).max(decay),
        }
    }

    /// The way travelled in `seconds` and the motion at its end, by fourth-order Runge–Kutta or, in
    /// gentle air, the midpoint rule.
    /// The way is given by itself because a difference of positions would round it.
    pub fn advance(&self, ball: &BallBody, start: Motion, seconds: f32) -> (Vec3, Motion) {
        let Motion { mut velocity, mut spin, .. } = start;
        let mut first = self.forces(ball, velocity, spin);
        let stages = (first.rate * seconds / STAGE_CHANGE).ceil().clamp(1.0, MAX_STAGES);
        let (step, is_gentle) = (seconds / stages, first.rate * seconds < GENTLE_CHANGE);
        // A feather in water is beyond any number of stages, and is given less force instead.
        let slopes = |forces: AirForces| {
            let share = (4.0 * STAGE_CHANGE / (forces.rate * step)).min(1.0);
            let slopes = ((forces.drag + forces.lift) * share, forces.spin * share);
            let (air, spin) = if (slopes.0 + slopes.1).is_finite() { slopes } else { default() };
            ((self.gravity + air) * ball.free.linear, spin * ball.free.angular)
        };
        let mut travel = Vec3::ZERO;
        for stage in 0..stages as u32 {
            if stage > 0 {
                first = self.forces(ball, velocity, spin);
            }
            let after = |(acceleration, torque): (Vec3, Vec3), time: f32| {
                slopes(self.forces(ball, velocity + acceleration * time, spin + torque * time))
            };
            let a = slopes(first);
            let b = after(a, 0.5 * step);
            if is_gentle {
                travel = (velocity + (a.0 + 2.0 * b.0) * (step / 6.0)) * step;
                (velocity, spin) = (velocity + b.0 * step, spin + b.1 * step);
                break;
            }
            let c = after(b, 0.5 * step);
            let d = after(c, step);
            travel += (velocity + (a.0 + b.0 + c.0) * (step / 6.0)) * step;
            velocity += (a.0 + 2.0 * (b.0 + c.0) + d.0) * (step / 6.0);
            spin += (a.1 + 2.0 * (b.1 + c.1) + d.1) * (step / 6.0);
        }
        (travel, Motion { position: start.position + travel, velocity, spin })
    }
}
