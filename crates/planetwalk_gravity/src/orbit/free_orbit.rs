//! Moves a free body along its orbit by any length of time.
//!
//! In a field that pulls toward a point, an orbit stays in one plane, and its distance repeats. So we integrate from one
//! nearest point to the next, and leap over all whole repeats. That works for any falloff, and not only for an ellipse.

use bevy::math::{DVec3, dvec3};

use super::kepler::rotation_from_scaled_axis;

/// One integration step covers about this many radians of a circular orbit.
const STEP_ANGLE: f64 = 0.02;
/// A body that hasn't come round after this many steps is leaving for good.
const MAX_STEPS: usize = 4000;
/// An orbit whose distance varies by less than this fraction is a circle, and has no nearest point.
const CIRCLE_TOLERANCE: f64 = 1e-5;

/// A field that pulls toward the origin.
pub(super) struct CentralField<F> {
    /// Gives the strength at a distance, in m/s².
    pub strength: F,
    /// A body that comes nearer than this hits the ground.
    pub ground: f64,
    /// A body that goes further than this leaves the field.
    pub reach: f64,
}

impl<F: Fn(f64) -> f64> CentralField<F> {
    /// The position and the velocity after `seconds`, or `None` if the body is not in a lasting orbit.
    pub fn advance(
        &self,
        position: DVec3,
        velocity: DVec3,
        seconds: f64,
    ) -> Option<(DVec3, DVec3)> {
        if seconds < 0.0 {
            return self.advance(position, -velocity, -seconds).map(|(at, back)| (at, -back));
        }
        let (outward, momentum) = (position.try_normalize()?, position.cross(velocity));
        let (axis, momentum) = (momentum.try_normalize()?, momentum.length());
        // The distance (x), the outward speed (y) and the angle that has been covered (z).
        let start = dvec3(position.length(), velocity.dot(outward), 0.0);
        let (period, angle) = self.find_repeat(start, momentum)?;
        let repeats = (seconds / period).floor();
        let (mut state, mut left) = (start, seconds - repeats * period);
        for _ in 0..MAX_STEPS {
            let step = self.step_length(state).min(left);
            (state, left) = (self.step(state, momentum, step), left - step);
            if left <= 0.0 {
                break;
            }
        }
        let outward = rotation_from_scaled_axis(axis * (state.z + repeats * angle)) * outward;
        let velocity = outward * state.y + axis.cross(outward) * (momentum / state.x);
        Some((outward * state.x, velocity)).filter(|(at, velocity)| (at + velocity).is_finite())
    }

    /// The time and the angle from one nearest point to the next.
    fn find_repeat(&self, start: DVec3, momentum: f64) -> Option<(f64, f64)> {
        let (mut state, mut time, mut first, mut variation) = (start, 0.0, None, 0.0_f64);
        for _ in 0..MAX_STEPS {
            let step = self.step_length(state);
            let next = self.step(state, momentum, step);
            if !(self.ground..self.reach).contains(&next.x) {
                return None;
            }
            variation = variation.max((next.x / start.x - 1.0).abs());
            if variation < CIRCLE_TOLERANCE && next.z > std::f64::consts::TAU {
                return Some((time + step, next.z));
            }
            if state.y < 0.0 && next.y >= 0.0 {
                let part = step * state.y / (state.y - next.y);
                let nearest = (time + part, self.step(state, momentum, part).z);
                if let Some((first_time, first_angle)) = first.replace(nearest) {
                    return Some((nearest.0 - first_time, nearest.1 - first_angle));
                }
            }
            (state, time) = (next, time + step);
        }
        None
    }

    fn step_length(&self, state: DVec3) -> f64 {
        STEP_ANGLE * (state.x / (self.strength)(state.x)).sqrt()
    }

    /// One step of the classic Runge-Kutta method.
    fn step(&self, state: DVec3, momentum: f64, seconds: f64) -> DVec3 {
        let rate = |state: DVec3| {
            let angular_speed = momentum / (state.x * state.x);
            let outward = angular_speed * angular_speed * state.x - (self.strength)(state.x);
            dvec3(state.y, outward, angular_speed)
        };
        let first = rate(state);
        let second = rate(state + first * (0.5 * seconds));
        let third = rate(state + second * (0.5 * seconds));
        let fourth = rate(state + third * seconds);
        state + (first + 2.0 * (second + third) + fourth) * (seconds / 6.0)
    }
}
