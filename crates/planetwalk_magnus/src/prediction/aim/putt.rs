//! Finds the launch that rolls a ball to a target, by the Gauss–Newton method.
//!
//! 1. If the ball must stop on the target, estimate the speed from a few straight trial rolls.
//! 2. Start from each of a short list of headings.
//! 3. Predict the roll with all its collisions, so a solution may bounce off a cushion. Measure the miss where the ball
//!    stops, or where it comes closest if it needn't stop.
//! 4. Take a least-squares step in the heading, and in the speed if the ball must stop. Repeat until the miss is small.
//!
//! A guess is a `Vec2`: `x` is the heading in radians to the left of the target, and `y` the logarithm of the speed.

use bevy::prelude::*;
use planetwalk_collision::SurfaceHit;

use crate::{BallPath, BallPredictor, BallShot, Launch, prediction::aim::line_search::backtrack};

/// The search ends once the ball gets within this many metres of the target.
const CONVERGED_MISS: f32 = 0.003;
/// If the search stops improving, its best roll is still accepted if it gets within this many metres of the target,
/// because a ball may lie anywhere in a golf cup.
const MAX_ACCEPTED_MISS: f32 = 0.035;
/// The ball's centre may be its radius plus this many metres above or below the target without that being a miss.
const HEIGHT_TOLERANCE: f32 = 0.15;

/// The headings to start from, in radians to the left of the target. A slope may call for any of them.
const INITIAL_HEADINGS: [f32; 5] = [0.0, 0.45, -0.45, 1.0, -1.0];
/// The speed of the first trial roll in m/s, when the solver chooses the speed.
const INITIAL_SPEED: f32 = 2.0;
/// How many trial rolls are used to estimate the speed.
const SPEED_TRIALS: usize = 3;

const MAX_ITERATIONS: usize = 12;
/// The longest step that one iteration may take. A step is a vector of the change in heading, in radians, and the
/// change in the logarithm of the speed.
const MAX_STEP: f32 = 0.5;
/// The amount by which the heading, in radians, or the logarithm of the speed is varied, to estimate the derivatives
/// of the miss by finite differences.
const FINITE_DIFFERENCE_STEP: f32 = 4e-3;
/// Added to the diagonal of the normal equations. Without it they would be singular when the speed is fixed.
const DAMPING: f32 = 1e-6;

/// The surface nearest to the ball's start counts as the ground to putt along only if the cosine of its slope is
/// above this value.
const MIN_GROUND_SLOPE_COS: f32 = 0.5;
/// A surface counts as blocking a putt if it faces back toward the ball: the dot product of its normal and the
/// reversed direction to the target must be above this value.
const MIN_OBSTACLE_COS: f32 = 0.5;

/// Aims one shot along the ground at one target.
pub(super) struct PuttSolver<'a> {
    predictor: &'a BallPredictor<'a, 'a>,
    shot: &'a BallShot,
    target: Vec3,
    /// The normal of the ground under the ball, or the up direction if there is no ground.
    ground_normal: Vec3,
    /// The direction along the ground from the start toward the target.
    forward: Vec3,
    up_at_target: Vec3,
    /// Whether the ball must stop on the target, in which case the solver chooses the speed too.
    must_stop: bool,
}

/// How far one predicted roll is from the target.
#[derive(Clone, Copy)]
struct Miss {
    /// The vector from the target to the ball.
    offset: Vec3,
    /// Whether the ball had to stop, but was still moving when the prediction ended.
    failed_to_stop: bool,
}

impl<'a> PuttSolver<'a> {
    /// Returns `None` if there is no gravity at the start, or if the target is at the start or is not finite.
    pub fn new(
        predictor: &'a BallPredictor<'a, 'a>,
        shot: &'a BallShot,
        target: Vec3,
        must_stop: bool,
    ) -> Option<Self> {
        if !(shot.from - target).length_squared().is_normal() {
            return None;
        }
        let scene = &predictor.scene;
        let projectile = predictor.start_shot(shot, &shot.launch).projectile;
        let up_at =
            |point| scene.gravity.sample(projectile.sample_point(point)).up().map(Vec3::from);
        let up = up_at(shot.from)?;
        let ground_normal = scene
            .nearest_surface(shot.from, 2.0 * projectile.properties.radius, &projectile.filter)
            .map(|(surface, _)| surface.normal)
            .filter(|normal| normal.dot(up) > MIN_GROUND_SLOPE_COS)
            .unwrap_or(up);
        let forward = (target - shot.from).reject_from_normalized(ground_normal);
        let forward = forward.try_normalize().unwrap_or(ground_normal.any_orthonormal_vector());
        let up_at_target = up_at(target).unwrap_or(up);
        Some(Self { predictor, shot, target, ground_normal, forward, up_at_target, must_stop })
    }

    /// Returns the launch from the first initial heading that leads to a solution.
    pub fn solve(&self) -> Option<Launch> {
        let log_speed = self.initial_log_speed();
        let solution =
            INITIAL_HEADINGS.into_iter().find_map(|heading| self.refine(vec2(heading, log_speed)));
        solution.map(|guess| self.launch(guess))
    }

    /// What a straight putt runs into before the target. This explains why there is no solution.
    pub fn find_obstacle(&self) -> Option<SurfaceHit> {
        let distance = self.target.distance(self.shot.from);
        let bounces = self.predict(Vec2::Y * self.initial_log_speed()).bounces;
        bounces.into_iter().map(|bounce| bounce.hit).find(|hit| {
            hit.normal.dot(self.forward) < -MIN_OBSTACLE_COS
                && hit.point.distance(self.shot.from) < distance
        })
    }

    /// The shot's launch with the heading of `guess`, and also with its speed if the ball must stop on the target.
    fn launch(&self, guess: Vec2) -> Launch {
        let speed = if self.must_stop { ops::exp(guess.y) } else { self.shot.launch.speed };
        Launch {
            direction: Quat::from_axis_angle(self.ground_normal, guess.x) * self.forward,
            speed,
            ..self.shot.launch
        }
    }

    fn predict(&self, guess: Vec2) -> BallPath {
        let flight = self.predictor.start_shot(self.shot, &self.launch(guess));
        flight.path_to_rest(self.shot.max_time, &self.predictor.contacts, false)
    }

    /// Estimates the logarithm of the speed at which a straight putt rolls as far as the target. Each trial roll
    /// corrects the estimate, assuming that a roll's length is proportional to the square of its speed.
    fn initial_log_speed(&self) -> f32 {
        let distance = self.target.distance(self.shot.from);
        let trials = if self.must_stop { SPEED_TRIALS } else { 0 };
        (0..trials).fold(ops::ln(INITIAL_SPEED), |log_speed, _| {
            let line = Vec::from_iter(self.predict(Vec2::Y * log_speed).line());
            let length: f32 = line.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
            log_speed + (0.5 * ops::ln(distance / length.max(1e-3))).clamp(-1.0, 1.0)
        })
    }

    /// Measures the miss at the end of the roll if the ball must stop, and otherwise at its closest approach.
    fn measure_miss(&self, guess: Vec2) -> Miss {
        let path = self.predict(guess);
        let allowed_height = self.shot.ball.radius + HEIGHT_TOLERANCE;
        let offset_from_target = |point: Vec3| {
            let offset = point - self.target;
            offset
                - self.up_at_target
                    * offset.dot(self.up_at_target).clamp(-allowed_height, allowed_height)
        };
        let offsets = Vec::from_iter(path.line().map(offset_from_target));
        let closest_points = offsets
            .windows(2)
            .map(|pair| Segment3d::new(pair[0], pair[1]).closest_point(Vec3::ZERO));
        let offset = match self.must_stop {
            true => offsets.last().copied(),
            false => closest_points.min_by(|a, b| a.length().total_cmp(&b.length())),
        };
        Miss {
            offset: offset.unwrap_or(Vec3::NAN),
            failed_to_stop: self.must_stop && path.rest.is_none(),
        }
    }

    /// Runs the Gauss–Newton method from `guess`. Returns the best guess, if that gets close enough to the target.
    fn refine(&self, mut guess: Vec2) -> Option<Vec2> {
        let mut miss = self.measure_miss(guess);
        for _ in 0..MAX_ITERATIONS {
            if miss.offset.length() < CONVERGED_MISS {
                break;
            }
            let derivative = |axis: Vec2| {
                let varied = self.measure_miss(guess + axis * FINITE_DIFFERENCE_STEP);
                (varied.offset - miss.offset) / FINITE_DIFFERENCE_STEP
            };
            let per_heading = derivative(Vec2::X);
            let per_speed = if self.must_stop { derivative(Vec2::Y) } else { Vec3::ZERO };
            // Solve the normal equations, JᵀJ × step = −Jᵀ × miss.
            let normal_matrix = Mat2::from_cols(
                vec2(per_heading.dot(per_heading), per_heading.dot(per_speed)),
                vec2(per_heading.dot(per_speed), per_speed.dot(per_speed)),
            );
            let step = (normal_matrix + Mat2::IDENTITY * DAMPING).inverse()
                * -vec2(per_heading.dot(miss.offset), per_speed.dot(miss.offset));
            if !step.is_finite() {
                break;
            }
            let improved = backtrack(miss.offset.length(), |fraction| {
                let next_guess = guess + step.clamp_length_max(MAX_STEP) * fraction;
                let next_miss = self.measure_miss(next_guess);
                ((next_guess, next_miss), next_miss.offset.length())
            });
            match improved {
                Some(improved) => (guess, miss) = improved,
                None => break,
            }
        }
        (!miss.failed_to_stop && miss.offset.length() < MAX_ACCEPTED_MISS).then_some(guess)
    }
}
