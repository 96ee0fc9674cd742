//! Finds the direction in which a shot flies to a target, by Newton's method on heading, elevation and time of flight.
//!
//! 1. Start from each of a short list of directions, with those for the requested arc first.
//! 2. Predict the flight, ignoring all colliders, as far as its closest approach to the target.
//! 3. Build the Jacobian of the miss. Heading and elevation come from finite differences, and the column for time is
//!    the ball's velocity. Take a Newton step, and repeat until the flight passes through the target.
//! 4. Sweep that flight against the colliders. If something is in the way, go on to the next initial direction.
//!
//! A direction is a `Vec2` of angles in radians: `x` is the heading to the left of the target, and `y` the elevation.

use std::f32::consts::PI;

use bevy::prelude::*;
use planetwalk_collision::SurfaceHit;

use crate::{
    BallPredictor, BallShot, Launch,
    prediction::{aim::line_search::backtrack, trajectory::PredictedFlight},
};

/// The search ends once the ball passes within this many metres of the target.
const CONVERGED_MISS: f32 = 0.002;
/// If the search stops improving, its best flight is still accepted if it passes within this many metres of the
/// target.
const MAX_ACCEPTED_MISS: f32 = 0.025;
const MAX_ITERATIONS: usize = 14;
/// The largest angle in radians by which one Newton iteration may turn the launch direction.
const MAX_STEP_ANGLE: f32 = 0.4;
/// The angle in radians by which the launch direction is varied, to estimate the derivatives of the miss by finite
/// differences.
const FINITE_DIFFERENCE_ANGLE: f32 = 2e-3;
/// Two solutions whose angles differ by less than this, in radians, are the same solution.
const SAME_SOLUTION_ANGLE: f32 = 1e-3;
/// The steepest launch elevation, in radians, which is just short of vertical. Spin is defined relative to the
/// launch's right-hand side, so past the vertical both that side and the spin would flip.
const MAX_ELEVATION: f32 = 0.4999 * PI;

/// A change of heading turns the launch direction by only that change times the cosine of the elevation. The solver
/// corrects for this in its finite differences and in its step limit. These two constants are the lower limits on the
/// cosine in those two places, so that the heading of a nearly vertical shot can't swing wildly.
const MIN_COS_FOR_DIFFERENCE: f32 = 0.05;
const MIN_COS_FOR_STEP: f32 = 0.3;

/// How many points between the start and the target are sampled to measure the target's height.
const HEIGHT_SAMPLES: u8 = 16;

/// A ball on a shallow path touches the ground well before its centre would reach a target on that ground. Such an
/// early hit still counts as reaching the target if it falls short by less than `EARLY_HIT_RADII` ball radii or
/// `EARLY_HIT_DISTANCE` metres, whichever is further.
const EARLY_HIT_RADII: f32 = 12.0;
const EARLY_HIT_DISTANCE: f32 = 1.0;
/// If the ball lands just short of the target, a small sphere is swept over the remaining distance to check for
/// obstacles. This is that sphere's radius, in ball radii.
const CLEARANCE_PROBE_RADII: f32 = 0.1;

/// Aims one shot through the air at one target.
pub(super) struct AirborneSolver<'a> {
    predictor: &'a BallPredictor<'a, 'a>,
    shot: &'a BallShot,
    target: Vec3,
    /// The up direction at the start.
    up: Vec3,
    /// The horizontal direction from the start toward the target.
    forward: Vec3,
    /// The target's height above the start, in metres. It is summed in short pieces, each along its own local up
    /// direction, so that it is right on a curved planet too.
    target_height: f32,
}

/// A direction from which to start the search.
struct InitialGuess {
    angles: Vec2,
    /// Whether the ball must reach the target on its way down.
    is_lob: bool,
}

/// A flight's closest approach to the target.
#[derive(Clone, Copy)]
struct Approach {
    /// The heading and elevation of the launch.
    angles: Vec2,
    /// The time of flight in seconds.
    time: f32,
    /// The vector from the target to the ball, relative to the planet's ground.
    miss: Vec3,
    /// The ball's velocity relative to the planet's ground.
    velocity: Vec3,
}

impl<'a> AirborneSolver<'a> {
    /// Returns `None` if there is no direction to the target, because it is at the start or is not finite.
    pub fn new(
        predictor: &'a BallPredictor<'a, 'a>,
        shot: &'a BallShot,
        target: Vec3,
    ) -> Option<Self> {
        let to_target = target - shot.from;
        let direction = to_target.try_normalize()?;
        let projectile = predictor.start_shot(shot, &shot.launch).projectile;
        let up_at = |point| {
            predictor.scene.gravity.sample(projectile.sample_point(point)).up().map(Vec3::from)
        };
        let up = up_at(shot.from).unwrap_or(direction.any_orthonormal_vector());
        let right = direction.cross(up).try_normalize().unwrap_or(up.any_orthonormal_vector());
        let forward = up.cross(right).normalize();
        let samples = f32::from(HEIGHT_SAMPLES);
        let target_height = (0..HEIGHT_SAMPLES)
            .filter_map(|index| up_at(shot.from + to_target * ((f32::from(index) + 0.5) / samples)))
            .map(|up| up.dot(to_target) / samples)
            .sum();
        Some(Self { predictor, shot, target, up, forward, target_height })
    }

    /// Returns the first unobstructed launch that reaches the target. The error holds what blocks the first launch that
    /// was found, or `None` if no launch reaches the target.
    pub fn solve(&self, prefer_high_arc: bool) -> Result<Launch, Option<SurfaceHit>> {
        let mut blocked: Vec<(Vec2, SurfaceHit)> = Vec::new();
        for guess in self.initial_guesses(prefer_high_arc) {
            let Some(approach) = self.refine(guess.angles, guess.is_lob) else {
                continue;
            };
            if blocked
                .iter()
                .any(|(angles, _)| angles.distance(approach.angles) < SAME_SOLUTION_ANGLE)
            {
                continue;
            }
            match self.find_obstacle(&approach) {
                None => return Ok(self.launch(approach.angles)),
                Some(hit) => blocked.push((approach.angles, hit)),
            }
        }
        Err(blocked.first().map(|&(_, hit)| hit))
    }

    /// The directions from which to start the search, in order of preference.
    fn initial_guesses(&self, prefer_high_arc: bool) -> impl Iterator<Item = InitialGuess> {
        let to_target = self.target - self.shot.from;
        let line_of_sight = ops::atan2(to_target.dot(self.up), to_target.dot(self.forward));
        // First head straight for the target, at elevations between the line of sight and the vertical.
        let mut straight = [(0.0, false), (0.2, false), (0.45, false), (0.7, true), (0.88, true)]
            .map(|(fraction, is_lob)| InitialGuess {
                angles: vec2(0.0, line_of_sight.lerp(MAX_ELEVATION, fraction)),
                is_lob,
            });
        if prefer_high_arc {
            straight.reverse();
        }
        // Wind and spin can bend a shot so far that it must start out sideways, or even backward.
        let sideways = [(0.5, 0.6), (-0.5, 0.6), (1.6, 1.3), (-1.6, 1.3), (PI, 1.4)]
            .map(|angles| InitialGuess { angles: Vec2::from(angles), is_lob: true });
        straight.into_iter().chain(sideways)
    }

    /// The shot's launch, turned to this heading and elevation.
    fn launch(&self, angles: Vec2) -> Launch {
        let heading = Quat::from_axis_angle(self.up, angles.x) * self.forward;
        Launch {
            direction: heading * ops::cos(angles.y) + self.up * ops::sin(angles.y),
            ..self.shot.launch
        }
    }

    fn start_prediction(&self, angles: Vec2) -> PredictedFlight<'a> {
        self.predictor.start_shot(self.shot, &self.launch(angles))
    }

    /// The first point at which a flight stops getting closer to the target, or else the point at which it ends. With
    /// `is_lob`, only the descending part of the flight counts.
    fn closest_approach(&self, angles: Vec2, is_lob: bool) -> Approach {
        let mut flight = self.start_prediction(angles);
        let approach_of = |flight: &PredictedFlight| {
            let ball = flight.over_ground();
            Approach {
                angles,
                time: flight.time,
                miss: ball.position - self.target,
                velocity: ball.velocity,
            }
        };
        let (mut previous, mut height) = (approach_of(&flight), 0.0);
        while flight.advance(self.shot.max_time).is_some() {
            let current = approach_of(&flight);
            let undo_planet_rotation = flight
                .projectile
                .carrier
                .map_or(Quat::IDENTITY, |carrier| carrier.turn(-current.time));
            let climb = -(current.miss - previous.miss)
                .dot(undo_planet_rotation * flight.gravity.normalize_or_zero());
            height += climb;
            // The dot product of the offset from the target and the velocity is negative while the ball approaches
            // the target, and positive while it moves away.
            let [receding_before, receding_now] =
                [previous, current].map(|it| it.miss.dot(it.velocity));
            if receding_before < 0.0 && receding_now >= 0.0 && (climb <= 0.0 || !is_lob) {
                let fraction = receding_before / (receding_before - receding_now);
                return Approach {
                    time: previous.time.lerp(current.time, fraction),
                    miss: previous.miss.lerp(current.miss, fraction),
                    ..current
                };
            }
            previous = current;
            // Give up on a ball that is below the target, falling and moving away from it.
            if receding_now >= 0.0 && climb < 0.0 && height < self.target_height {
                break;
            }
        }
        previous
    }

    /// The derivative of the miss with respect to one angle, at the time of `approach`. `delta` changes that angle, and
    /// is zero for the other.
    fn miss_derivative(&self, approach: &Approach, delta: Vec2) -> Vec3 {
        let mut flight = self.start_prediction(approach.angles + delta);
        while flight.advance(approach.time).is_some() {}
        (flight.over_ground().position - self.target - approach.miss) / delta.element_sum()
    }

    /// Runs Newton's method from `angles`. Returns the best flight, if that passes close enough to the target.
    fn refine(&self, angles: Vec2, is_lob: bool) -> Option<Approach> {
        let mut best = self.closest_approach(angles, is_lob);
        for _ in 0..MAX_ITERATIONS {
            if best.miss.length() < CONVERGED_MISS {
                break;
            }
            let deltas = [
                Vec2::X * FINITE_DIFFERENCE_ANGLE
                    / ops::cos(best.angles.y).max(MIN_COS_FOR_DIFFERENCE),
                // Vary the elevation toward the horizontal, so that it never crosses the vertical.
                Vec2::Y * FINITE_DIFFERENCE_ANGLE.copysign(-best.angles.y),
            ];
            let [per_heading, per_elevation] =
                deltas.map(|delta| self.miss_derivative(&best, delta));
            let jacobian = Mat3::from_cols(per_heading, per_elevation, best.velocity);
            let step = -(jacobian.inverse() * best.miss).xy();
            let step_angle =
                (step * vec2(ops::cos(best.angles.y).max(MIN_COS_FOR_STEP), 1.0)).length();
            // Stop if the Jacobian was singular, or the step is zero.
            if !step_angle.is_normal() {
                break;
            }
            let step = step * (MAX_STEP_ANGLE / step_angle).min(1.0);
            let improved = backtrack(best.miss.length(), |fraction| {
                let angles = best.angles + step * fraction;
                let angles = angles.with_y(angles.y.clamp(-MAX_ELEVATION, MAX_ELEVATION));
                let approach = self.closest_approach(angles, is_lob);
                (approach, approach.miss.length())
            });
            match improved {
                Some(improved) => best = improved,
                None => break,
            }
        }
        (best.miss.length() < MAX_ACCEPTED_MISS).then_some(best)
    }

    /// What the flight hits before it reaches the target, unless that is the surface that the target lies on.
    fn find_obstacle(&self, approach: &Approach) -> Option<SurfaceHit> {
        let scene = &self.predictor.scene;
        let flight = self.start_prediction(approach.angles);
        let (filter, radius) = (flight.projectile.filter, flight.projectile.properties.radius);
        let path = flight.path_to_first_hit(approach.time);
        let hit = path.hit?;
        let stopped_at = path.points.last()?.over_ground;
        let shortfall = stopped_at.distance(self.target);
        let target_surface = scene.nearest_surface(self.target, radius + CONVERGED_MISS, &filter);
        let hit_target_surface = target_surface.is_some_and(|(surface, _)| {
            let remaining = surface.point + surface.normal * radius - stopped_at;
            let probe_radius = CLEARANCE_PROBE_RADII * radius;
            surface.body == hit.body
                && shortfall < (EARLY_HIT_RADII * radius).max(EARLY_HIT_DISTANCE)
                && scene.solids.free_fraction(stopped_at, probe_radius, remaining, &filter) == 1.0
        });
        (shortfall > MAX_ACCEPTED_MISS && !hit_target_surface).then_some(hit)
    }
}
