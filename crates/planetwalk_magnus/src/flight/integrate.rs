//! Integrates free flight through uniform air and gravity, by the fourth-order Runge–Kutta method.
//!
//! 1. Measure how fast the air changes the ball's velocity, and split the time into enough substeps to be stable.
//! 2. If the air changes the velocity very little, take a single step by the midpoint rule instead.
//! 3. Otherwise take one Runge–Kutta step for each substep.

use bevy::prelude::*;

use crate::{
    air::forces::{AirForces, FlightConditions},
    ball::{motion::BallMotion, properties::BallProperties},
};

/// The number of substeps is chosen so that air forces change the airspeed by no more than this fraction in each.
/// This keeps the integration stable.
const TARGET_SUBSTEP_CHANGE: f32 = 0.2;
const MAX_SUBSTEPS: f32 = 32.0;
/// The air forces are scaled down so that they never change more than this fraction of the airspeed in one substep.
/// This guards against cases such as a feather in water, for which [`MAX_SUBSTEPS`] is not enough.
const MAX_SUBSTEP_CHANGE: f32 = 4.0 * TARGET_SUBSTEP_CHANGE;
/// If air forces change the airspeed by less than this fraction over the whole interval, the midpoint rule is used
/// instead of Runge–Kutta. It is accurate enough then, and costs half as much.
const MAX_MIDPOINT_CHANGE: f32 = 0.01;

/// The derivatives of a ball's velocity and spin.
#[derive(Clone, Copy)]
struct Acceleration {
    linear: Vec3,
    angular: Vec3,
}

impl FlightConditions {
    /// Returns the ball's displacement after `seconds` of free flight, and its motion at that time.
    ///
    /// The displacement is returned separately because subtracting two positions would lose precision.
    pub fn integrate(
        &self,
        ball: &BallProperties,
        start: BallMotion,
        seconds: f32,
    ) -> (Vec3, BallMotion) {
        let BallMotion { mut velocity, mut spin, .. } = start;
        let mut start_forces = self.air_forces(ball, velocity, spin);
        let substeps = (start_forces.change_rate * seconds / TARGET_SUBSTEP_CHANGE)
            .ceil()
            .clamp(1.0, MAX_SUBSTEPS);
        let dt = seconds / substeps;
        let use_midpoint_rule = start_forces.change_rate * seconds < MAX_MIDPOINT_CHANGE;
        let acceleration_from = |forces: AirForces| {
            let scale = (MAX_SUBSTEP_CHANGE / (forces.change_rate * dt)).min(1.0);
            let (linear, angular) =
                ((forces.drag + forces.lift) * scale, forces.spin_decay * scale);
            // Ignore air forces that have overflowed.
            let (linear, angular) =
                if (linear + angular).is_finite() { (linear, angular) } else { default() };
            Acceleration {
                linear: (self.gravity + linear) * ball.free_axes.linear,
                angular: angular * ball.free_axes.angular,
            }
        };
        let mut displacement = Vec3::ZERO;
        for substep in 0..substeps as u32 {
            if substep > 0 {
                start_forces = self.air_forces(ball, velocity, spin);
            }
            let acceleration_after = |previous: Acceleration, time: f32| {
                let (velocity, spin) =
                    (velocity + previous.linear * time, spin + previous.angular * time);
                acceleration_from(self.air_forces(ball, velocity, spin))
            };
            let k1 = acceleration_from(start_forces);
            let k2 = acceleration_after(k1, 0.5 * dt);
            if use_midpoint_rule {
                displacement = (velocity + (k1.linear + 2.0 * k2.linear) * (dt / 6.0)) * dt;
                (velocity, spin) = (velocity + k2.linear * dt, spin + k2.angular * dt);
                break;
            }
            let k3 = acceleration_after(k2, 0.5 * dt);
            let k4 = acceleration_after(k3, dt);
            displacement += (velocity + (k1.linear + k2.linear + k3.linear) * (dt / 6.0)) * dt;
            velocity += (k1.linear + 2.0 * (k2.linear + k3.linear) + k4.linear) * (dt / 6.0);
            spin += (k1.angular + 2.0 * (k2.angular + k3.angular) + k4.angular) * (dt / 6.0);
        }
        (displacement, BallMotion { position: start.position + displacement, velocity, spin })
    }
}
