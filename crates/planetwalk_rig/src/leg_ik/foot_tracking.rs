//! Eases one foot from print to print.
//!
//! A foot follows a slope at once. Only what is sudden goes into a spring: an edge, a take-off or a landing, and the
//! end of being planted. A frame is halved until the moment of an edge is known, so the spring is at the same
//! place at any frame rate.

use bevy::prelude::*;
use planetwalk_core::math::damped_spring;

use super::ground::{Aim, FootGround, Print};

const HALVINGS: u8 = 4;
/// It isn't worth finding the moment of a smaller step, in metres, or of a smaller change of the normal.
const LEAST_STEP: f32 = 0.01;
const LEAST_TILT: f32 = 0.15;
/// A planted foot is dragged along once it is this share of the leg's length from where it is animated.
const TETHER: f32 = 0.5;

#[derive(Clone, Copy, Debug)]
pub(super) struct Track {
    /// Where it was last animated.
    pub aim: Aim,
    /// Where it is planted.
    pub pin: Option<Aim>,
    pub is_airborne: bool,
    print: Print,
    /// The body that all this moves with, and where that was drawn.
    pub ground: Option<(Entity, Isometry3d)>,
    /// How far the point and the normal that are shown are from the print's, and how fast that changes.
    trail: (Vec3, Vec3),
    tilt: (Vec3, Vec3),
}

impl Track {
    pub fn new(ground: &mut FootGround, aim: Aim, is_airborne: bool) -> Self {
        let print = if is_airborne { aim.as_animated() } else { ground.print(aim) };
        Self { aim, pin: None, is_airborne, print, ground: None, trail: default(), tilt: default() }
    }

    /// The point on the ground to show the foot over, and the normal there.
    pub fn shown(&self) -> (Vec3, Vec3) {
        (self.print.point + self.trail.0, (self.print.normal + self.tilt.0).normalize_or(Vec3::Y))
    }

    pub fn body(&self) -> Option<Entity> {
        self.print.body
    }

    /// Takes it from the last frame's level frame into this one's.
    pub fn carry(&mut self, by: Isometry3d) {
        for aim in [&mut self.aim].into_iter().chain(&mut self.pin) {
            (aim.at, aim.ahead) = (by * aim.at, (by.rotation * aim.ahead).with_y(0.0));
        }
        let Self { print, trail, tilt, .. } = self;
        print.point = by * print.point;
        let vectors = [
            &mut print.normal,
            &mut print.shift,
            &mut trail.0,
            &mut trail.1,
            &mut tilt.0,
            &mut tilt.1,
        ];
        vectors.into_iter().for_each(|vector| *vector = by.rotation * *vector);
    }

    /// Moves the animated foot steadily to `aim`, over `seconds`.
    pub fn move_to(&mut self, ground: &mut FootGround, aim: Aim, seconds: f32, smoothing: f32) {
        let from = self.pin.unwrap_or(self.aim);
        if let Some(pin) = &mut self.pin {
            let stretch = (pin.at - aim.at).with_y(0.0);
            pin.at = aim.at + stretch.clamp_length_max(TETHER * ground.leg_length);
        }
        self.aim = aim;
        let (to, print) = (self.pin.unwrap_or(aim), self.find_print(ground));
        if self.is_airborne {
            self.print = print;
            self.settle(smoothing, seconds);
        } else {
            self.cross(ground, from, (to, print), (smoothing, seconds), HALVINGS);
        }
        // Whatever has moved it further than that was no step.
        self.trail.0 = self.trail.0.clamp_length_max(ground.leg_length);
    }

    /// Has `change` plant or lift it, or take it into or out of the air, without a jolt.
    pub fn switch(&mut self, ground: &mut FootGround, change: impl FnOnce(&mut Self)) {
        change(self);
        let print = self.find_print(ground);
        self.trail.0 += self.print.point - print.point;
        self.tilt.0 += self.print.normal - print.normal;
        self.print = print;
    }

    fn find_print(&self, ground: &mut FootGround) -> Print {
        if self.is_airborne {
            self.aim.as_animated()
        } else {
            ground.print(self.pin.unwrap_or(self.aim))
        }
    }

    fn cross(
        &mut self,
        ground: &mut FootGround,
        from: Aim,
        (to, print): (Aim, Print),
        (smoothing, seconds): (f32, f32),
        halvings: u8,
    ) {
        let step = self.print.step_to(&print);
        let is_sudden =
            step.abs() > LEAST_STEP || self.print.normal.distance(print.normal) > LEAST_TILT;
        let has_moved = (to.at - from.at).xz().length() + to.ahead.distance(from.ahead) > 1e-3;
        if halvings > 0 && is_sudden && has_moved && self.print.body.or(print.body).is_some() {
            let (middle, half) = (from.lerp(to, 0.5), (smoothing, 0.5 * seconds));
            let between = ground.print(middle);
            self.cross(ground, from, (middle, between), half, halvings - 1);
            return self.cross(ground, middle, (to, print), half, halvings - 1);
        }
        self.settle(smoothing, 0.5 * seconds);
        self.trail.0 -= Vec3::Y * step + (print.shift - self.print.shift);
        self.tilt.0 -= print.normal - self.print.normal;
        self.print = print;
        self.settle(smoothing, 0.5 * seconds);
    }

    fn settle(&mut self, smoothing: f32, seconds: f32) {
        for spring in [&mut self.trail, &mut self.tilt] {
            *spring = damped_spring(spring.0, spring.1, smoothing, seconds);
        }
    }
}
