//! Finds the launch that rolls a ball to a target.
//!
//! The Gauss–Newton method on the heading, and on the logarithm of the speed if that is free, from a
//! few first headings. It rolls among all that is solid, so an answer may go off a cushion.

use bevy::prelude::*;
use planetwalk_collision::SurfaceHit;

use crate::{BallPath, BallPredictor, BallShot, Launch};

/// The search ends this near to the target, in metres.
const CLOSE: f32 = 0.003;
/// A search that can get no nearer still counts within this. A ball may lie anywhere in a cup.
const NEAR_ENOUGH: f32 = 0.035;
/// The ball's centre may pass this many metres above or below the target, beyond its radius.
const HEADROOM: f32 = 0.15;
/// In radians to the left of the straight line. A slope may call for any of them.
const FIRST_HEADINGS: [f32; 5] = [0.0, 0.45, -0.45, 1.0, -1.0];
const MAX_ROUNDS: usize = 12;
/// The largest change in one round, and the change by which slopes are measured.
const MAX_CHANGE: f32 = 0.5;
const NUDGE: f32 = 4e-3;
/// Where the shot has no speed to start from, in m/s.
const FIRST_SPEED: f32 = 2.0;

pub(crate) struct Putt<'a> {
    predictor: &'a BallPredictor<'a, 'a>,
    shot: &'a BallShot,
    target: Vec3,
    /// The ground's normal under the ball, the way along that toward the target, and up at the target.
    normal: Vec3,
    forward: Vec3,
    up_there: Vec3,
    /// It is to stop at the target, at whatever speed that takes.
    stops: bool,
}

impl<'a> Putt<'a> {
    pub fn new(
        predictor: &'a BallPredictor<'a, 'a>,
        shot: &'a BallShot,
        target: Vec3,
        stops: bool,
    ) -> Option<Self> {
        let (scene, projectile) =
            (&predictor.scene, predictor.course(shot, &shot.launch).projectile);
        let up_at =
            |point| scene.gravity.sample(projectile.sample_point(point)).up().map(Vec3::from);
        let up =
            up_at(Some(shot.from).filter(|from| (*from - target).length_squared().is_normal())?)?;
        let ground = scene.nearest(shot.from, 2.0 * projectile.build.radius, &projectile.filter);
        let normal =
            ground.map(|it| it.0.normal).filter(|normal| normal.dot(up) > 0.5).unwrap_or(up);
        let forward = (target - shot.from).reject_from_normalized(normal);
        let forward = forward.try_normalize().unwrap_or(normal.any_orthonormal_vector());
        Some(Self {
            predictor,
            shot,
            target,
            normal,
            forward,
            up_there: up_at(target).unwrap_or(up),
            stops,
        })
    }

    pub fn solve(&self) -> Option<Launch> {
        let pace = self.first_pace();
        let found = FIRST_HEADINGS.into_iter().find_map(|heading| self.refine(vec2(heading, pace)));
        found.map(|guess| self.launch(guess))
    }

    /// What a straight try runs into before the target.
    pub fn obstacle(&self) -> Option<SurfaceHit> {
        let distance = self.target.distance(self.shot.from);
        let mut hits = self.path(Vec2::Y * self.first_pace()).bounces.into_iter().map(|it| it.hit);
        hits.find(|hit| {
            hit.normal.dot(self.forward) < -0.5 && hit.point.distance(self.shot.from) < distance
        })
    }

    /// A guess is a heading, and the logarithm of a speed.
    fn launch(&self, guess: Vec2) -> Launch {
        let speed = if self.stops { ops::exp(guess.y) } else { self.shot.launch.speed };
        Launch {
            direction: Quat::from_axis_angle(self.normal, guess.x) * self.forward,
            speed,
            ..self.shot.launch
        }
    }

    fn path(&self, guess: Vec2) -> BallPath {
        let course = self.predictor.course(self.shot, &self.launch(guess));
        course.path_to_rest(self.shot.max_time, &self.predictor.materials, false)
    }

    /// A roll's length goes with the square of its speed.
    fn first_pace(&self) -> f32 {
        let distance = self.target.distance(self.shot.from);
        (0..if self.stops { 3 } else { 0 }).fold(ops::ln(FIRST_SPEED), |pace, _| {
            let line = Vec::from_iter(self.path(Vec2::Y * pace).line());
            let length: f32 = line.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
            pace + (0.5 * ops::ln(distance / length.max(1e-3))).clamp(-1.0, 1.0)
        })
    }

    /// From the target to where the ball stops, or else to where it comes nearest.
    fn miss(&self, guess: Vec2) -> (Vec3, bool) {
        let path = self.path(guess);
        let from_target = |point: Vec3| {
            let (miss, allowed) = (point - self.target, self.shot.ball.radius + HEADROOM);
            miss - self.up_there * miss.dot(self.up_there).clamp(-allowed, allowed)
        };
        let line = Vec::from_iter(path.line().map(from_target));
        let passes =
            line.windows(2).map(|pair| Segment3d::new(pair[0], pair[1]).closest_point(Vec3::ZERO));
        let miss = match self.stops {
            true => line.last().copied(),
            false => passes.min_by(|a, b| a.length().total_cmp(&b.length())),
        };
        (miss.unwrap_or(Vec3::NAN), path.rest.is_some() || !self.stops)
    }

    fn refine(&self, mut guess: Vec2) -> Option<Vec2> {
        let (mut miss, mut counts) = self.miss(guess);
        for _ in 0..MAX_ROUNDS {
            if miss.length() < CLOSE {
                break;
            }
            let slope = |nudge: Vec2| (self.miss(guess + nudge * NUDGE).0 - miss) / NUDGE;
            let (turn, pace) =
                (slope(Vec2::X), if self.stops { slope(Vec2::Y) } else { Vec3::ZERO });
            let products = Mat2::from_cols(
                vec2(turn.dot(turn), turn.dot(pace)),
                vec2(turn.dot(pace), pace.dot(pace)),
            );
            let change = (products + Mat2::IDENTITY * 1e-6).inverse()
                * -vec2(turn.dot(miss), pace.dot(miss));
            let better =
                [1.0, 0.4, 0.12].into_iter().filter(|_| change.is_finite()).find_map(|share| {
                    let next = guess + change.clamp_length_max(MAX_CHANGE) * share;
                    Some((next, self.miss(next)))
                        .filter(|(_, new)| new.0.length() < 0.98 * miss.length())
                });
            match better {
                Some(better) => (guess, (miss, counts)) = better,
                None => break,
            }
        }
        (counts && miss.length() < NEAR_ENOUGH).then_some(guess)
    }
}
