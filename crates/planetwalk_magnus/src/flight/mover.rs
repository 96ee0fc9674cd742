//! One ball's way through one tick, from touch to touch.

use bevy::prelude::*;
use planetwalk_collision::{BodyMotion, SurfaceHit};
use smallvec::SmallVec;

use crate::{
    BallImpact,
    bounce::{GROUND, Kick, Kicks, Materials, StruckSurface},
    integrate::Medium,
    leg::Leg,
    motion::Motion,
    sweep::{BallWorld, Projectile, Touch},
};

/// A slower landing than this, in m/s, is no bounce: the ball rolls.
pub(crate) const SETTLING_SPEED: f32 = 0.3;
/// Off what it isn't pressed against, such as a wall or another ball, it bounces from this speed on.
const NUDGING_SPEED: f32 = 0.05;
/// Slower bounces than this are not reported, or a pile of balls would never be quiet.
pub(crate) const HEARD_SPEED: f32 = 0.2;
/// A ball that rolls slower than this, in m/s, is stopping, and may sink in by this share of its radius.
pub(crate) const CREEPING: f32 = 0.05;
const SEATING: f32 = 0.005;
/// After this many touches in one tick, the ball waits for the next.
const MAX_TOUCHES: usize = 8;
/// A body under this many times the ball's mass is knocked out of the way.
const LIGHT: f32 = 10.0;
/// A ball digs only into ground whose slope has at least this cosine, and so into no wall or club.
const LEVEL: f32 = 0.8;
/// The slope at which a rolling ball leaves its support, so that rounding can't touch it again.
const LIFT_OFF: f32 = 1e-3;

pub(crate) struct TickFlight<'f, 'w, 's> {
    pub ball: Entity,
    pub projectile: Projectile<'f>,
    pub medium: Medium,
    pub motion: Motion,
    /// The way so far, and the time since the scene's present.
    pub travel: Vec3,
    pub time: f32,
    /// The surfaces that it rolls on or along.
    pub supports: SmallVec<[SurfaceHit; 3]>,
    /// Bodies that were knocked away in this tick, and so are no longer where they seem to be.
    pub passed: SmallVec<[Entity; 2]>,
    pub bounces: SmallVec<[Bounce; 1]>,
    pub first_touch: Option<SurfaceHit>,
    pub legs: SmallVec<[Leg; 2]>,
    started: f32,
    scene: &'f BallWorld<'w, 's>,
    materials: &'f Materials<'w, 's>,
    motion_of: MotionOf<'f>,
    kicks: &'f mut Kicks,
}

/// Says how a body moves from the present on.
pub(crate) type MotionOf<'f> = &'f dyn Fn(Entity) -> Option<BodyMotion>;

pub(crate) struct Bounce {
    pub impact: BallImpact,
    pub time: f32,
    pub after: Motion,
}

impl<'f, 'w, 's> TickFlight<'f, 'w, 's> {
    /// A tick that begins `time` seconds after the scene's present.
    pub fn new(
        ball: Entity,
        projectile: Projectile<'f>,
        (medium, motion): (Medium, Motion),
        time: f32,
        (scene, materials, motion_of, kicks): (
            &'f BallWorld<'w, 's>,
            &'f Materials<'w, 's>,
            MotionOf<'f>,
            &'f mut Kicks,
        ),
    ) -> Self {
        let (supports, passed, bounces, legs) = default();
        let (travel, first_touch, started) = (Vec3::ZERO, None, time);
        Self {
            ball,
            projectile,
            medium,
            motion,
            travel,
            time,
            supports,
            passed,
            bounces,
            first_touch,
            legs,
            started,
            scene,
            materials,
            motion_of,
            kicks,
        }
    }

    /// Flies on to the time `until`, or to the first touch before it.
    fn fly_to_touch(&mut self, until: f32, collides: bool) -> Option<Touch> {
        let seconds = Some(until - self.time).filter(|seconds| *seconds > 0.0)?;
        let (free, end) = self.medium.advance(&self.projectile.build, self.motion, seconds);
        let travel = self.along_supports(free, seconds);
        let leg = Leg { start: self.motion.position, travel, from: self.time, seconds };
        let motion_of = |body| (self.motion_of)(body).filter(|_| !self.passed.contains(&body));
        let touch =
            collides.then(|| self.scene.first_touch(&self.projectile, leg, motion_of)).flatten();
        if let Some(Touch { share, .. }) = touch {
            let (_, end) =
                self.medium.advance(&self.projectile.build, self.motion, seconds * share);
            self.arrive(travel * share, end, self.time + seconds * share);
        } else {
            self.arrive(travel, end, until);
        }
        touch
    }

    /// Takes the impulse of another ball. That was worked out for this ball's present velocity, so
    /// it must come before any bounce, or it could add energy.
    pub fn take(&mut self, kick: Kick, collides: bool) {
        self.passed.push(kick.by);
        self.fly_to_touch(kick.time, collides);
        self.motion.velocity +=
            kick.linear * self.projectile.build.free.linear / self.projectile.build.mass;
        self.motion.spin +=
            kick.angular * self.projectile.build.free.angular / self.projectile.build.inertia;
        self.medium.end_throw();
    }

    /// Flies on to the time `until`.
    pub fn fly(&mut self, until: f32, collides: bool) {
        for _ in 0..MAX_TOUCHES {
            let Some(touch) = self.fly_to_touch(until, collides) else {
                return;
            };
            self.meet(touch);
        }
        let carried = self.supports.first().and_then(|support| self.obstacle(support));
        let velocity = carried.map_or(Vec3::ZERO, |obstacle| obstacle.surface_velocity());
        self.arrive(velocity * (until - self.time), self.motion, until);
    }

    pub fn obstacle(&self, surface: &SurfaceHit) -> Option<StruckSurface> {
        let body = (self.motion_of)(surface.body)?;
        let kick = self.kicks.0.get(&surface.body);
        Some(self.materials.obstacle(&self.projectile.build, surface, &body, kick, self.time))
    }

    /// The shortest move along the free axes that leads one metre away from a surface.
    fn way_out(&self, surface: &SurfaceHit) -> Vec3 {
        let free = surface.normal * self.projectile.build.free.linear;
        free / free.length_squared().max(0.01)
    }

    /// What is left of a way once it may not lead into the supports.
    fn along_supports(&self, mut travel: Vec3, seconds: f32) -> Vec3 {
        // Leaving one side of a groove leads into the other, so go round a few times.
        for surface in self.supports.iter().cycle().take(4 * self.supports.len()) {
            let Some(body) = (self.motion_of)(surface.body) else {
                continue;
            };
            let place = body.rewind_point(surface.point, self.time);
            let relative =
                travel - (body.advance_point(place, self.time + seconds) - surface.point);
            let clear = LIFT_OFF * relative.length();
            travel += self.way_out(surface) * (clear - relative.dot(surface.normal)).max(0.0);
        }
        travel
    }

    /// Moves on by `travel`, and lets the supports answer what was gained against them.
    fn arrive(&mut self, travel: Vec3, end: Motion, time: f32) {
        let (start, from) = (self.motion.position, self.time);
        self.legs.push(Leg { start, travel, from, seconds: time - from });
        self.motion = Motion { position: start + travel, ..end };
        self.travel += travel;
        for index in 0..self.supports.len() {
            let surface = self.supports[index];
            if let Some(mut obstacle) = self.obstacle(&surface) {
                let before = self.motion.velocity;
                self.strike(&surface, &mut obstacle, false);
                // The support feels none of this, so a light one that moves would add energy.
                if obstacle.outweighs(&self.projectile.build) > GROUND {
                    let pressure = (self.motion.velocity - before).dot(surface.normal);
                    obstacle.resist_rolling(
                        &self.projectile.build,
                        &mut self.motion,
                        pressure,
                        Vec3::ZERO,
                    );
                }
            }
        }
        self.time = time;
    }

    fn meet(&mut self, touch: Touch) {
        let Some(mut obstacle) = self.obstacle(&touch.surface) else {
            return;
        };
        let speed = obstacle.approach(&self.motion);
        self.first_touch.get_or_insert(touch.surface);
        // How squarely it is pressed against this surface, and what that has added while it rolled.
        let pressing = (-self.medium.gravity.normalize_or_zero().dot(obstacle.normal)).max(0.0);
        let fallen = self.medium.gravity.length() * (self.time - self.started);
        let settling = SETTLING_SPEED + if self.medium.is_rolling { fallen } else { 0.0 };
        if speed < NUDGING_SPEED.lerp(settling, pressing) {
            // A ball that is stopping stays a hair inside, where avian will find its contact.
            let rolling =
                (self.motion.velocity - obstacle.surface_velocity()).cross(obstacle.normal);
            let (radius, is_stopping) = (self.projectile.build.radius, rolling.length() < CREEPING);
            let depth = touch.depth - if is_stopping { SEATING * radius } else { 0.0 };
            let way_out = self.way_out(&touch.surface) * depth.clamp(0.0, 0.1 * radius);
            self.motion.position += way_out;
            self.travel += way_out;
            self.supports.push(touch.surface);
            self.medium.is_rolling = true;
            return;
        }
        let before = self.motion.velocity;
        if pressing > LEVEL && obstacle.outweighs(&self.projectile.build) > GROUND {
            obstacle.plough(&self.projectile.build, &mut self.motion);
        }
        self.strike(&touch.surface, &mut obstacle, true);
        self.supports.clear();
        self.medium.end_throw();
        if obstacle.outweighs(&self.projectile.build) < LIGHT || obstacle.ball_yields == 0.0 {
            self.passed.push(touch.surface.body);
        }
        let impact = BallImpact {
            entity: self.ball,
            hit: touch.surface,
            impact_speed: speed,
            velocity_before: before,
            velocity_after: self.motion.velocity,
        };
        let bounce = Bounce { impact, time: self.time, after: self.motion };
        self.bounces.extend((speed >= HEARD_SPEED).then_some(bounce));
    }

    fn strike(&mut self, surface: &SurfaceHit, obstacle: &mut StruckSurface, is_elastic: bool) {
        let impulse = -obstacle.bounce(&self.projectile.build, &mut self.motion, is_elastic);
        let can_move =
            obstacle.inverse_mass != Vec3::ZERO || obstacle.inverse_inertia != Mat3::ZERO;
        if can_move && impulse != Vec3::ZERO {
            let none =
                Kick { linear: Vec3::ZERO, angular: Vec3::ZERO, time: self.time, by: self.ball };
            let kick = self.kicks.0.entry(surface.body).or_insert(none);
            kick.linear += impulse;
            kick.angular += obstacle.arm.cross(impulse);
        }
    }
}
