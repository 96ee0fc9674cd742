//! Shortens the line from the target to the camera before a wall gets there.
//!
//! The line is tried where the target's travel and the camera's turning will take it. A wall that it
//! meets later asks for less now, since there is still time to come in.

use bevy::prelude::*;
use planetwalk_core::math::smoothing_factor;

use super::follow::short_axis;
use crate::walls::Walls;

/// The speed in m/s at which the camera plans to come in, and the most at which it does either way.
const PLANNED_SPEED: f32 = 10.0;
const TOP_SPEED: f32 = 18.0;
/// The smoothing time in seconds of coming in, and how many seconds early it starts to make up for that.
const EASE_IN_TIME: f32 = 0.08;
const HEAD_START: f32 = 0.12;
/// It looks at most this many seconds ahead, in this many steps.
const HORIZON: f32 = 1.0;
const LOOKS: u8 = 6;
/// No turn is taken to go on for more than this, in radians.
const LONGEST_TURN: f32 = 1.0;
/// The smoothing time in seconds of the rate of turning, which a mouse gives in bursts.
const SPIN_TIME: f32 = 0.05;

/// The unblocked line in this frame.
#[derive(Clone, Copy)]
pub(super) struct Line {
    pub pivot: Vec3,
    /// From there to the camera.
    pub reach: Vec3,
    pub rotation: Quat,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Boom {
    /// How much of its length it has.
    pub share: f32,
    /// In rad/s, relative to the target's ground.
    spin: Vec3,
}

impl Boom {
    pub fn new(line: &Line, walls: &Walls) -> Self {
        Self { share: walls.free_fraction(line.pivot, line.reach), spin: Vec3::ZERO }
    }

    /// Takes how the line has turned, and how its pivot moves. Returns the metres that it lost at once.
    pub fn advance(
        &mut self,
        line: &Line,
        (turn, velocity): (Quat, Vec3),
        walls: &Walls,
        (return_time, elapsed): (f32, f32),
    ) -> f32 {
        if elapsed > 0.0 {
            self.spin =
                self.spin.lerp(short_axis(turn) / elapsed, smoothing_factor(SPIN_TIME, elapsed));
        }
        let length = line.reach.length().max(1e-3);
        let free = walls.free_fraction(line.pivot, line.reach);
        let goal = free.min(self.foreseen_share(line, velocity, walls));
        let smoothing = if goal < self.share { EASE_IN_TIME } else { return_time };
        let limit = TOP_SPEED * elapsed / length;
        let step = ((goal - self.share) * smoothing_factor(smoothing, elapsed)).max(-limit);
        let lost = (self.share - free).max(0.0) * length;
        self.share = free.min(self.share + if return_time > 0.0 { step.min(limit) } else { step });
        lost
    }

    fn foreseen_share(&self, line: &Line, velocity: Vec3, walls: &Walls) -> f32 {
        let length = line.reach.length().max(1e-3);
        let horizon = (HEAD_START + length / PLANNED_SPEED).min(HORIZON);
        // A fast ship passes more than is worth searching, and the target itself stops at walls.
        let way = (velocity * horizon).clamp_length_max(3.0 * length);
        let furthest = way.length() * walls.free_fraction(line.pivot, way);
        let shares = (1..=LOOKS).map(|look| {
            let seconds = horizon * f32::from(look) / f32::from(LOOKS);
            let pivot = line.pivot + (velocity * seconds).clamp_length_max(furthest);
            let turn = Quat::from_scaled_axis((self.spin * seconds).clamp_length_max(LONGEST_TURN));
            let spare = PLANNED_SPEED * (seconds - HEAD_START).max(0.0) / length;
            walls.free_fraction_after(seconds, pivot, turn * line.reach) + spare
        });
        shares.fold(1.0, f32::min)
    }
}
