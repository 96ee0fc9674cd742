//! Drag and lift coefficients.

use bevy::{math::FloatPow, prelude::*};
use planetwalk_core::settings::{NON_NEGATIVE, slider};

/// How air acts on a ball in [`FlightModel::Aerodynamic`](crate::FlightModel::Aerodynamic).
#[derive(Clone, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_magnus::aerodynamics"]
#[reflect(Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Aerodynamics {
    /// The drag and lift coefficients, as functions of speed and spin. Default: a football's.
    pub coefficients: AeroCoefficients,
    /// The multiplier on lift, to exaggerate the curve. Default: 1.
    #[reflect(@0.0..=100.0_f32, @slider(5.0, "×"))]
    pub lift_scale: f32,
    /// The multiplier on drag. Default: 1.
    #[reflect(@0.0..=100.0_f32, @slider(5.0, "×"))]
    pub drag_scale: f32,
    /// The fraction of its spin that the ball loses as it flies one radius through air of 1.194 kg/m³.
    /// Default: 0.
    #[reflect(@0.0..=0.01_f32, @slider(0.0002, "per radius"))]
    pub spin_decay: f32,
}

impl Default for Aerodynamics {
    fn default() -> Self {
        AeroCoefficients::Football.into()
    }
}

impl From<AeroCoefficients> for Aerodynamics {
    fn from(coefficients: AeroCoefficients) -> Self {
        Self { coefficients, lift_scale: 1.0, drag_scale: 1.0, spin_decay: 0.0 }
    }
}

/// A ball's drag and lift coefficients. They depend on its speed and its *spin factor*: radius × spin / airspeed,
/// counting only the spin about an axis perpendicular to the ball's path.
///
/// Constants that are credited to papers were taken from public implementations of them, not from the papers.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_magnus::aerodynamics"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum AeroCoefficients {
    /// A baseball's coefficients, fitted to measured pitches.
    Baseball,
    /// A golf ball's coefficients, fitted to measured shots. They include a drag crisis: the drag coefficient rises
    /// below 30 m/s.
    Golf,
    /// A football's coefficients, based on the papers of Goff and Carré, and of Asai.
    Football,
    /// Štěpánek's fit to measurements of tennis balls.
    Tennis,
    /// A table tennis ball's coefficients, fitted to measured rallies.
    TableTennis,
    /// Your own curves, as points in any order. Each curve is linear between its points, constant beyond them, and
    /// zero if it has no points.
    Curves {
        /// The drag coefficient (y) against the speed in m/s (x).
        #[reflect(@NON_NEGATIVE)]
        drag: Vec<Vec2>,
        /// What spin adds to the drag coefficient (y) against the spin factor (x).
        spin_drag: Vec<Vec2>,
        /// The lift coefficient (y) against the spin factor (x).
        lift: Vec<Vec2>,
    },
}

/// A football's lift coefficient (y) against the spin factor (x).
const FOOTBALL_LIFT: [Vec2; 7] = [
    vec2(0.0, 0.0),
    vec2(0.05, 0.05),
    vec2(0.11, 0.22),
    vec2(0.16, 0.24),
    vec2(0.2, 0.29),
    vec2(0.49, 0.285),
    vec2(0.71, 0.31),
];

/// A table tennis ball's lift coefficient (y) against the spin factor (x). The lift dips near a spin factor of 1, where
/// the side of the ball that turns with the airflow is at rest relative to the air.
const TABLE_TENNIS_LIFT: [Vec2; 5] =
    [vec2(0.0, 0.0), vec2(0.25, 0.232), vec2(0.65, 0.283), vec2(1.0, 0.241), vec2(1.6, 0.393)];

impl AeroCoefficients {
    /// The drag and lift coefficients, in that order, at an airspeed above zero. `total_spin_factor` is like
    /// `spin_factor`, but also counts the spin about the direction of flight.
    pub(crate) fn at(&self, speed: f32, spin_factor: f32, total_spin_factor: f32) -> (f32, f32) {
        match self {
            Self::Baseball => (0.337, 0.468 * spin_factor / (0.276 + total_spin_factor)),
            Self::Golf => {
                let spin_drag =
                    0.182 * spin_factor.squared() / (0.182_f32.squared() + spin_factor.squared());
                let crisis_drag = 0.298 * (1.0 - smooth_ramp(speed, 12.0, 30.0));
                (0.192 + spin_drag + crisis_drag, 0.498 * spin_factor / (0.198 + spin_factor))
            }
            Self::Football => {
                let spinless_drag =
                    0.155 + 0.346 / (1.0 + ops::exp(((speed - 12.19) / 1.309).min(50.0)));
                // The published models switch abruptly between one formula for a ball without spin and another for a
                // ball with spin. Blend the two, because the aim solver would not converge across a discontinuity.
                let spin_blend =
                    smooth_ramp(spin_factor, 0.03, 0.07) * smooth_ramp(speed, 10.19, 14.19);
                (
                    spinless_drag.lerp(0.4127 * ops::powf(spin_factor, 0.3056), spin_blend),
                    sample_curve(&FOOTBALL_LIFT, spin_factor),
                )
            }
            Self::Tennis => (
                0.508 + ops::powf(22.503 + 4.196 * ops::powf(spin_factor, -2.5), -0.4),
                spin_factor / (2.022 * spin_factor + 0.981),
            ),
            Self::TableTennis => (0.542, sample_curve(&TABLE_TENNIS_LIFT, spin_factor)),
            Self::Curves { drag, spin_drag, lift } => (
                (sample_curve(drag, speed) + sample_curve(spin_drag, spin_factor)).max(0.0),
                sample_curve(lift, spin_factor),
            ),
        }
    }
}

/// Rises smoothly from 0 to 1 as `value` goes from `from` to `to`.
fn smooth_ramp(value: f32, from: f32, to: f32) -> f32 {
    SmoothStepCurve.sample_clamped(f32::inverse_lerp(from, to, value))
}

/// Samples the piecewise linear curve through `points`, which may be in any order.
fn sample_curve(points: &[Vec2], x: f32) -> f32 {
    let by_x = |a: &&Vec2, b: &&Vec2| a.x.total_cmp(&b.x);
    let before = points.iter().filter(|point| point.x <= x).max_by(by_x);
    let after = points.iter().filter(|point| point.x > x).min_by(by_x);
    match (before, after) {
        (Some(before), Some(after)) => {
            before.y.lerp(after.y, f32::inverse_lerp(before.x, after.x, x))
        }
        (before, after) => before.or(after).map_or(0.0, |end| end.y),
    }
}

#[cfg(test)]
mod tests {
    use super::{AeroCoefficients::*, *};

    #[test]
    fn no_fit_jumps_and_none_lifts_without_spin() {
        for fit in [Baseball, Golf, Football, Tennis, TableTennis] {
            assert_eq!(fit.at(20.0, 0.0, 0.0).1, 0.0, "{fit:?}");
            for step in (0..2000_u16).map(|step| f32::from(step) / 20.0) {
                for [a, b] in [
                    [(5.0 + 0.2 * step, 30.0), (5.01 + 0.2 * step, 30.0)],
                    [(13.0, step), (13.0, step + 0.05)],
                ] {
                    let [a, b] = [a, b].map(|(speed, spin)| {
                        Vec2::from(fit.at(speed, 0.1 * spin / speed, 0.1 * spin / speed))
                    });
                    assert!(a.distance(b) < 0.005, "{fit:?} at {step}");
                }
            }
        }
    }

    #[test]
    fn a_curve_takes_its_points_in_any_order() {
        let points = [vec2(3.0, 1.0), vec2(1.0, 5.0), vec2(4.0, 2.0)];
        assert_eq!([0.0, 2.0, 3.5, 9.0].map(|x| sample_curve(&points, x)), [5.0, 3.0, 1.5, 2.0]);
        assert_eq!(sample_curve(&[], 1.0), 0.0);
    }
}
