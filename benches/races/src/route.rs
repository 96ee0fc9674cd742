//! The seeded steering that every controller gets: smooth turns and an occasional jump.

use std::f32::consts::TAU;

use bevy::prelude::*;

use crate::TICK;

/// The fastest turn, in rad/s.
const TURN_RATE: f32 = 1.0;
/// Ticks from one jump to the next, which is 10 s.
pub(crate) const JUMP_INTERVAL: u32 = 640;
/// Ticks for which the jump button is held. That is long enough for a full jump.
const JUMP_HOLD: u32 = 32;

/// Where a character starts and heads. The steering ignores what the character runs into.
#[derive(Component, Clone, Copy)]
pub(crate) struct Route {
    pub start: Vec3,
    /// The horizontal unit direction to walk in.
    pub forward: Vec3,
    /// The turn rate is a sine wave: the y of this vector, which `wave_step` rotates in each tick.
    wave: Vec2,
    wave_step: Vec2,
    /// Ticks since the last jump, or `None` for a character that never jumps.
    since_jump: Option<u32>,
}

/// One tick's input for a controller.
#[derive(Default)]
pub(crate) struct Input {
    /// A horizontal unit direction, or zero to stand.
    pub direction: Vec3,
    /// By how many radians the direction has turned to the left in this tick.
    pub turn: f32,
    pub jump_pressed: bool,
    pub jump_held: bool,
}

impl Route {
    /// A route without turns or jumps.
    pub fn straight(start: Vec3, forward: Vec3) -> Self {
        Self { start, forward, wave: Vec2::ZERO, wave_step: Vec2::X, since_jump: None }
    }

    /// A route that turns left and right with a period of 4 to 8 s, and jumps.
    pub fn winding(start: Vec3, forward: Vec3, random: &mut fastrand::Rng) -> Self {
        let period = 4.0 + 4.0 * random.f32();
        Self {
            start,
            forward,
            wave: TURN_RATE * Vec2::from_angle(TAU * random.f32()),
            wave_step: Vec2::from_angle(TAU * TICK.as_secs_f32() / period),
            since_jump: Some(random.u32(JUMP_HOLD..JUMP_INTERVAL)),
        }
    }

    /// Advances by one tick. This runs inside the timing, so it avoids trigonometry.
    pub fn advance(&mut self, up: Vec3) -> Input {
        self.wave = self.wave_step.rotate(self.wave);
        let turn = self.wave.y * TICK.as_secs_f32();
        let turned = self.forward + up.cross(self.forward) * turn;
        self.forward = turned.reject_from_normalized(up).normalize();
        self.since_jump = self.since_jump.map(|ticks| (ticks + 1) % JUMP_INTERVAL);
        Input {
            direction: self.forward,
            turn,
            jump_pressed: self.since_jump == Some(0),
            jump_held: self.since_jump.is_some_and(|ticks| ticks < JUMP_HOLD),
        }
    }
}
