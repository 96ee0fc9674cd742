//! Where on its ellipse a body is at a time.
//!
//! Whole laps are taken off in `f64`, so a year in is as exact as the start. The rest uses only the four
//! basic operations, whose bits are the same on every machine.

use std::f64::consts::{PI, TAU};

use bevy::math::{DQuat, DVec3};

use super::settings::KeplerOrbit;

#[derive(Clone, Copy)]
pub(crate) struct Ellipse {
    /// Its half axes: toward the nearest point, and the way that the body moves there.
    major: DVec3,
    minor: DVec3,
    eccentricity: f64,
    phase: f64,
    /// The mean rate, in rad/s.
    rate: f64,
}

impl Ellipse {
    pub fn new(orbit: &KeplerOrbit, rate: f64) -> Self {
        let tilt = DQuat::from_rotation_arc(DVec3::Y, orbit.axis.as_dvec3().normalize_or(DVec3::Y));
        let plane = tilt * turn(DVec3::Y * f64::from(orbit.periapsis));
        let (radius, eccentricity) = (f64::from(orbit.radius), f64::from(orbit.eccentricity));
        Self {
            major: plane * DVec3::X * radius,
            minor: plane * DVec3::NEG_Z * (radius * (1.0 - eccentricity * eccentricity).sqrt()),
            eccentricity,
            phase: orbit.phase.into(),
            rate,
        }
    }

    /// From the focus to the body.
    pub fn offset(&self, seconds: f64) -> DVec3 {
        let (sine, cosine) = self.solve(wrap(self.phase + self.rate * seconds));
        self.major * (cosine - self.eccentricity) + self.minor * sine
    }

    /// The sine and cosine of E in Kepler's equation, M = E − e sin E, by Newton's method.
    fn solve(&self, mean: f64) -> (f64, f64) {
        // From this start it converges for every eccentricity.
        let mut angle = mean + 0.85 * self.eccentricity * mean.signum();
        for _ in 0..32 {
            let (sine, cosine) = sin_cos(angle);
            let step =
                (angle - self.eccentricity * sine - mean) / (1.0 - self.eccentricity * cosine);
            if step.abs() < 1e-13 {
                return (sine, cosine);
            }
            angle -= step;
        }
        sin_cos(angle)
    }
}

/// The rotation about a vector by its length, however many laps that is.
pub(crate) fn turn(scaled_axis: DVec3) -> DQuat {
    let (sine, cosine) = sin_cos(0.5 * scaled_axis.length());
    DQuat::from_vec4((scaled_axis.normalize_or_zero() * sine).extend(cosine))
}

fn wrap(angle: f64) -> f64 {
    (angle + PI).rem_euclid(TAU) - PI
}

/// By Taylor's series at a quarter of the angle. Bevy has portable ones only for `f32`.
fn sin_cos(angle: f64) -> (f64, f64) {
    let quarter = 0.25 * wrap(angle);
    let (mut sine, mut cosine) = (1.0, 1.0);
    for term in (1..=8).rev().map(|half| f64::from(2 * half)) {
        sine = 1.0 - sine * quarter * quarter / (term * (term + 1.0));
        cosine = 1.0 - cosine * quarter * quarter / (term * (term - 1.0));
    }
    let doubled = |(sine, cosine): (f64, f64)| (2.0 * sine * cosine, 1.0 - 2.0 * sine * sine);
    doubled(doubled((sine * quarter, cosine)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keplers_equation_holds_all_round_any_ellipse() {
        for eccentricity in [0.0, 0.3, 0.9, 0.99] {
            let ellipse =
                Ellipse::new(&KeplerOrbit { eccentricity, ..KeplerOrbit::default() }, 1.0);
            for mean in (-314..=314).map(|step| f64::from(step) / 100.0) {
                let (sine, cosine) = ellipse.solve(mean);
                assert!((sine * sine + cosine * cosine - 1.0).abs() < 1e-14);
                let (own_sine, own_cosine) = sin_cos(mean + ellipse.eccentricity * sine);
                assert!((own_sine - sine).abs() + (own_cosine - cosine).abs() < 1e-11);
            }
        }
    }

    #[test]
    fn sines_are_those_of_the_tables() {
        let (sine, cosine) = sin_cos(PI / 6.0 + 1000.0 * TAU);
        assert!((sine - 0.5).abs() < 1e-11 && (cosine - 0.75_f64.sqrt()).abs() < 1e-11);
    }
}
