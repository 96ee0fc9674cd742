//! Finds a body's position on its ellipse at a given time, by solving Kepler's equation.
//!
//! 1. The mean anomaly M grows steadily with time. Whole orbits are removed from it in `f64`, so the position after a
//!    year is as exact as at the start.
//! 2. Newton's method solves Kepler's equation, M = E − e sin E, for the eccentric anomaly E.
//! 3. The position relative to the focus is a (cos E − e) + b sin E, where a and b are the ellipse's semi-axes.
//!
//! Sines and cosines are computed with only the four basic operations, so that they are identical on every machine.

use std::f64::consts::{PI, TAU};

use bevy::math::{DQuat, DVec3};

use super::settings::KeplerOrbit;

/// The initial guess for the eccentric anomaly differs from the mean anomaly by this factor times the eccentricity.
/// From that guess, Newton's method converges for every eccentricity.
const INITIAL_GUESS_FACTOR: f64 = 0.85;
/// Newton's method gives up after this many iterations, and returns its latest estimate.
const MAX_NEWTON_ITERATIONS: usize = 32;
/// Newton's method has converged when its correction is smaller than this, in radians.
const NEWTON_TOLERANCE: f64 = 1e-13;
/// The number of terms after the first in the Taylor series for sine and cosine.
const TAYLOR_TERMS: i32 = 8;

/// The shape and the timing of one orbit, in world axes and relative to the focus that the body orbits.
#[derive(Clone, Copy)]
pub(crate) struct Ellipse {
    /// The semi-major axis, which points toward the periapsis, the orbit's nearest point.
    semi_major: DVec3,
    /// The semi-minor axis, which points in the body's direction of travel at the periapsis.
    semi_minor: DVec3,
    eccentricity: f64,
    /// The mean anomaly at time zero, in radians.
    phase: f64,
    /// The mean angular speed, in rad/s.
    mean_motion: f64,
}

impl Ellipse {
    pub fn new(orbit: &KeplerOrbit, mean_motion: f64) -> Self {
        let tilt = DQuat::from_rotation_arc(DVec3::Y, orbit.axis.as_dvec3().normalize_or(DVec3::Y));
        let plane = tilt * rotation_from_scaled_axis(DVec3::Y * f64::from(orbit.periapsis));
        let (radius, eccentricity) = (f64::from(orbit.radius), f64::from(orbit.eccentricity));
        Self {
            semi_major: plane * DVec3::X * radius,
            semi_minor: plane
                * DVec3::NEG_Z
                * (radius * (1.0 - eccentricity * eccentricity).sqrt()),
            eccentricity,
            phase: orbit.phase.into(),
            mean_motion,
        }
    }

    /// The offset from the ellipse's focus to the body, at `seconds` after time zero.
    pub fn offset(&self, seconds: f64) -> DVec3 {
        let mean_anomaly = wrap_angle(self.phase + self.mean_motion * seconds);
        let (sine, cosine) = self.eccentric_anomaly_sin_cos(mean_anomaly);
        self.semi_major * (cosine - self.eccentricity) + self.semi_minor * sine
    }

    /// Solves Kepler's equation, M = E − e sin E, by Newton's method. Returns the sine and the cosine of E.
    fn eccentric_anomaly_sin_cos(&self, mean_anomaly: f64) -> (f64, f64) {
        let mut angle =
            mean_anomaly + INITIAL_GUESS_FACTOR * self.eccentricity * mean_anomaly.signum();
        for _ in 0..MAX_NEWTON_ITERATIONS {
            let (sine, cosine) = sin_cos(angle);
            let correction = (angle - self.eccentricity * sine - mean_anomaly)
                / (1.0 - self.eccentricity * cosine);
            if correction.abs() < NEWTON_TOLERANCE {
                return (sine, cosine);
            }
            angle -= correction;
        }
        sin_cos(angle)
    }
}

/// The rotation about `scaled_axis` by its length in radians, which may be any number of full turns. Unlike
/// `DQuat::from_scaled_axis`, this function gives the same result on every machine.
pub(crate) fn rotation_from_scaled_axis(scaled_axis: DVec3) -> DQuat {
    let (sine, cosine) = sin_cos(0.5 * scaled_axis.length());
    DQuat::from_vec4((scaled_axis.normalize_or_zero() * sine).extend(cosine))
}

/// Wraps an angle into the range from −π to π.
fn wrap_angle(angle: f64) -> f64 {
    (angle + PI).rem_euclid(TAU) - PI
}

/// A deterministic sine and cosine for `f64`. Bevy has deterministic ones only for `f32`.
///
/// The Taylor series is evaluated at a quarter of the angle, where it converges quickly. Then the double-angle formulas
/// are applied twice.
fn sin_cos(angle: f64) -> (f64, f64) {
    let quarter = 0.25 * wrap_angle(angle);
    let (mut sine, mut cosine) = (1.0, 1.0);
    for power in (1..=TAYLOR_TERMS).rev().map(|term| f64::from(2 * term)) {
        sine = 1.0 - sine * quarter * quarter / (power * (power + 1.0));
        cosine = 1.0 - cosine * quarter * quarter / (power * (power - 1.0));
    }
    let double_angle = |sine: f64, cosine: f64| (2.0 * sine * cosine, 1.0 - 2.0 * sine * sine);
    let (half_sine, half_cosine) = double_angle(sine * quarter, cosine);
    double_angle(half_sine, half_cosine)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keplers_equation_holds_all_around_any_ellipse() {
        for eccentricity in [0.0, 0.3, 0.9, 0.99] {
            let ellipse =
                Ellipse::new(&KeplerOrbit { eccentricity, ..KeplerOrbit::default() }, 1.0);
            for mean in (-314..=314).map(|step| f64::from(step) / 100.0) {
                let (sine, cosine) = ellipse.eccentric_anomaly_sin_cos(mean);
                assert!((sine * sine + cosine * cosine - 1.0).abs() < 1e-14);
                let (expected_sine, expected_cosine) = sin_cos(mean + ellipse.eccentricity * sine);
                assert!((expected_sine - sine).abs() + (expected_cosine - cosine).abs() < 1e-11);
            }
        }
    }

    #[test]
    fn sines_are_those_of_the_tables() {
        let (sine, cosine) = sin_cos(PI / 6.0 + 1000.0 * TAU);
        assert!((sine - 0.5).abs() < 1e-11 && (cosine - 0.75_f64.sqrt()).abs() < 1e-11);
    }
}
