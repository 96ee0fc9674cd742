//! Finds the direction in which a shot reaches a target.
//!
//! Newton's method on heading, elevation and time of flight, from a short list of first guesses.
//! It flies through everything, and each answer is then checked against the solids.

use std::{error::Error, f32::consts::PI, fmt};

use bevy::prelude::*;
use planetwalk_collision::SurfaceHit;

use crate::{BallPredictor, BallShot, Launch, course::ImaginedFlight, putt::Putt};

/// The search ends this near to the target, in metres.
const CLOSE: f32 = 0.002;
/// A search that can get no nearer still counts within this, in metres.
const NEAR_ENOUGH: f32 = 0.025;
const MAX_ROUNDS: usize = 14;
/// The largest turn in one round, and the turn by which slopes are measured, in radians.
const MAX_TURN: f32 = 0.4;
const NUDGE: f32 = 2e-3;
/// Over the vertical, a launch's right and so its spin would flip.
const STEEPEST: f32 = 0.4999 * PI;

/// Which of the ways to a target to take. Where only one of `Low` and `High` is free, both give that one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum AimArc {
    /// The flat, quick one. The default.
    #[default]
    Low,
    /// The lob.
    High,
    /// Along the ground and over the target, at the shot's speed.
    Roll,
    /// Along the ground, at whatever speed has it stop on the target.
    RollToRest,
}

/// Why [`BallPredictor::aim`] has no launch to give.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum AimError {
    /// No direction gets there with that speed and spin, in the time allowed.
    OutOfReach,
    /// Every way that gets there runs into something. This is what the preferred one hits.
    Blocked(SurfaceHit),
}

impl fmt::Display for AimError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OutOfReach => write!(formatter, "the target is out of reach"),
            Self::Blocked(hit) => write!(formatter, "the way is blocked by {}", hit.collider),
        }
    }
}

impl Error for AimError {}

impl BallPredictor<'_, '_> {
    /// The shot's launch, turned so that the ball's centre passes through `target`. The target is
    /// a point in the world as it is now, and moves with the world that the shot starts on. It may
    /// lie on a surface, or just inside the thing to hit.
    ///
    /// # Errors
    /// If the target is out of reach, or every way to it is blocked.
    pub fn aim(&self, shot: &BallShot, target: Vec3, arc: AimArc) -> Result<Launch, AimError> {
        let shot = shot.repaired();
        if let AimArc::Roll | AimArc::RollToRest = arc {
            let stops = arc == AimArc::RollToRest;
            let putt = Putt::new(self, &shot, target, stops).ok_or(AimError::OutOfReach)?;
            let why_not = || putt.obstacle().map_or(AimError::OutOfReach, AimError::Blocked);
            return putt.solve().ok_or_else(why_not);
        }
        let search = Search::new(self, &shot, target).ok_or(AimError::OutOfReach)?;
        let mut blocked: Vec<(Vec2, SurfaceHit)> = Vec::new();
        for (angles, is_lob) in search.guesses(arc) {
            let Some(pass) = search.refine(angles, is_lob) else {
                continue;
            };
            if blocked.iter().any(|(known, _)| known.distance(pass.angles) < 1e-3) {
                continue;
            }
            match search.obstacle(&pass) {
                None => return Ok(search.launch(pass.angles)),
                Some(hit) => blocked.push((pass.angles, hit)),
            }
        }
        Err(blocked.first().map_or(AimError::OutOfReach, |&(_, hit)| AimError::Blocked(hit)))
    }
}

struct Search<'a> {
    predictor: &'a BallPredictor<'a, 'a>,
    shot: &'a BallShot,
    target: Vec3,
    up: Vec3,
    /// Across up, toward the target.
    forward: Vec3,
    /// How far the target is above the start, measured against gravity all the way.
    rise: f32,
}

/// A flight's nearest pass by the target.
#[derive(Clone, Copy)]
struct Pass {
    /// Heading to the left of the target, and elevation.
    angles: Vec2,
    time: f32,
    /// From the target to the ball, and the ball's velocity, both over the ground.
    miss: Vec3,
    velocity: Vec3,
}

impl<'a> Search<'a> {
    fn new(predictor: &'a BallPredictor<'a, 'a>, shot: &'a BallShot, target: Vec3) -> Option<Self> {
        let line = target - shot.from;
        let direction = line.try_normalize()?;
        let projectile = predictor.course(shot, &shot.launch).projectile;
        let up_at = |point| {
            predictor.scene.gravity.sample(projectile.sample_point(point)).up().map(Vec3::from)
        };
        let up = up_at(shot.from).unwrap_or(direction.any_orthonormal_vector());
        let right = direction.cross(up).try_normalize().unwrap_or(up.any_orthonormal_vector());
        let forward = up.cross(right).normalize();
        let rise = (0..16_u8)
            .filter_map(|piece| up_at(shot.from + line * ((f32::from(piece) + 0.5) / 16.0)))
            .map(|up| up.dot(line) / 16.0)
            .sum();
        Some(Self { predictor, shot, target, up, forward, rise })
    }

    /// Where to start, and whether to look only at the falling part of the flight.
    fn guesses(&self, arc: AimArc) -> impl Iterator<Item = (Vec2, bool)> {
        let line = self.target - self.shot.from;
        let sight = ops::atan2(line.dot(self.up), line.dot(self.forward));
        let mut ahead = [(0.0, false), (0.2, false), (0.45, false), (0.7, true), (0.88, true)]
            .map(|(share, is_lob)| (vec2(0.0, sight.lerp(STEEPEST, share)), is_lob));
        if arc == AimArc::High {
            ahead.reverse();
        }
        // Wind and spin can bend a shot so far that it must start out another way.
        let aside = [(0.5, 0.6), (-0.5, 0.6), (1.6, 1.3), (-1.6, 1.3), (PI, 1.4)];
        ahead.into_iter().chain(aside.map(|angles| (Vec2::from(angles), true)))
    }

    fn launch(&self, angles: Vec2) -> Launch {
        let heading = Quat::from_axis_angle(self.up, angles.x) * self.forward;
        Launch {
            direction: heading * ops::cos(angles.y) + self.up * ops::sin(angles.y),
            ..self.shot.launch
        }
    }

    fn course(&self, angles: Vec2) -> ImaginedFlight<'a> {
        self.predictor.course(self.shot, &self.launch(angles))
    }

    /// The first place where the flight stops closing on the target, or else where it ends.
    fn pass(&self, angles: Vec2, is_lob: bool) -> Pass {
        let mut course = self.course(angles);
        let state = |course: &ImaginedFlight| {
            let (place, velocity) = course.over_ground();
            Pass { angles, time: course.time, miss: place - self.target, velocity }
        };
        let (mut last, mut height) = (state(&course), 0.0);
        while course.advance(self.shot.max_time).is_some() {
            let now = state(&course);
            let turn_back =
                course.projectile.world.map_or(Quat::IDENTITY, |world| world.turn(-now.time));
            let climb = -(now.miss - last.miss).dot(turn_back * course.gravity.normalize_or_zero());
            height += climb;
            let [before, after] = [last, now].map(|state| state.miss.dot(state.velocity));
            if before < 0.0 && after >= 0.0 && (climb <= 0.0 || !is_lob) {
                let share = before / (before - after);
                return Pass {
                    time: last.time.lerp(now.time, share),
                    miss: last.miss.lerp(now.miss, share),
                    ..now
                };
            }
            last = now;
            if after >= 0.0 && climb < 0.0 && height < self.rise {
                break;
            }
        }
        last
    }

    /// How the miss at the pass's time changes with one angle.
    fn slope(&self, pass: &Pass, nudge: Vec2) -> Vec3 {
        let mut course = self.course(pass.angles + nudge);
        while course.advance(pass.time).is_some() {}
        (course.over_ground().0 - self.target - pass.miss) / nudge.element_sum()
    }

    fn refine(&self, angles: Vec2, is_lob: bool) -> Option<Pass> {
        let mut best = self.pass(angles, is_lob);
        for _ in 0..MAX_ROUNDS {
            if best.miss.length() < CLOSE {
                break;
            }
            // Toward the level, so that it never crosses the vertical.
            let nudges = [
                Vec2::X * NUDGE / ops::cos(best.angles.y).max(0.05),
                Vec2::Y * NUDGE.copysign(-best.angles.y),
            ];
            let [heading, elevation] = nudges.map(|nudge| self.slope(&best, nudge));
            let turn =
                -(Mat3::from_cols(heading, elevation, best.velocity).inverse() * best.miss).xy();
            let length = (turn * vec2(ops::cos(best.angles.y).max(0.3), 1.0)).length();
            if !length.is_normal() {
                break;
            }
            let turn = turn * (MAX_TURN / length).min(1.0);
            let better = [1.0, 0.4, 0.12].into_iter().find_map(|share| {
                let angles = best.angles + turn * share;
                let pass = self.pass(angles.with_y(angles.y.clamp(-STEEPEST, STEEPEST)), is_lob);
                (pass.miss.length() < 0.98 * best.miss.length()).then_some(pass)
            });
            match better {
                Some(better) => best = better,
                None => break,
            }
        }
        (best.miss.length() < NEAR_ENOUGH).then_some(best)
    }

    /// What the flight hits before the target, unless that is the surface the target is on.
    fn obstacle(&self, pass: &Pass) -> Option<SurfaceHit> {
        let course = self.course(pass.angles);
        let (filter, radius) = (course.projectile.filter, course.projectile.build.radius);
        let path = course.path(pass.time);
        let hit = path.hit?;
        let stopped_at = path.points.last()?.over_ground;
        let short_by = stopped_at.distance(self.target);
        let at_target = self.predictor.scene.nearest(self.target, radius + CLOSE, &filter);
        // A ball that comes in flat touches the ground many radii before its centre would.
        let is_target = at_target.is_some_and(|(surface, _)| {
            let rest_of_way = surface.point + surface.normal * radius - stopped_at;
            let solids = &self.predictor.scene.solids;
            surface.body == hit.body
                && short_by < (12.0 * radius).max(1.0)
                && solids.free_fraction(stopped_at, 0.1 * radius, rest_of_way, &filter) == 1.0
        });
        (short_by > NEAR_ENOUGH && !is_target).then_some(hit)
    }
}
