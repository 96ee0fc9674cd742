//! Flies a ball in thought, tick by tick.

use bevy::prelude::*;

use crate::{
    BallPath, PathPoint,
    motion::Motion,
    sweep::{BallWorld, Leg, Projectile},
};

/// No prediction looks further ahead than this many seconds.
const LONGEST: f32 = 600.0;

/// An imagined flight.
#[derive(Clone)]
pub(crate) struct ImaginedFlight<'c> {
    pub scene: &'c BallWorld<'c, 'c>,
    pub projectile: Projectile<'c>,
    pub motion: Motion,
    pub time: f32,
    pub tick: f32,
    /// The pull in the latest stretch.
    pub gravity: Vec3,
}

impl ImaginedFlight<'_> {
    /// Flies on by a tick, or to the time `until` if that is sooner, through anything solid.
    /// Returns the stretch flown, or `None` at the end.
    pub fn advance(&mut self, until: f32) -> Option<Leg> {
        let seconds = (until.clamp(0.0, LONGEST) - self.time).clamp(0.0, self.tick);
        if seconds.is_nan() || seconds < 1e-3 * self.tick {
            return None;
        }
        let medium = self.scene.medium(&mut self.projectile, &self.motion, self.time, seconds);
        let (travel, end) = medium.advance(&self.projectile.build, self.motion, seconds);
        let leg = Leg { start: self.motion.position, travel, from: self.time, seconds };
        end.is_usable().then(|| {
            (self.motion, self.time, self.gravity) = (end, self.time + seconds, medium.gravity);
            leg
        })
    }

    /// The ball's place and velocity over its world as that stands now.
    pub fn over_ground(&self) -> (Vec3, Vec3) {
        let Motion { position, velocity, .. } = self.motion;
        let Some(world) = self.projectile.world.filter(|world| world.is_moving()) else {
            return (position, velocity);
        };
        let place = world.carry_back(position, self.time);
        let velocity = world.turn(-self.time) * (velocity - world.velocity);
        (place, velocity - world.spin.cross(place - world.center))
    }

    fn point(&self) -> PathPoint {
        let Motion { position, velocity, spin: angular_velocity } = self.motion;
        PathPoint {
            time: self.time,
            position,
            over_ground: self.over_ground().0,
            velocity,
            angular_velocity,
        }
    }

    pub fn path(mut self, until: f32) -> BallPath {
        let mut path = BallPath::default();
        if !self.motion.is_usable() {
            return path;
        }
        let (bodies, world) = (&self.scene.bodies, self.projectile.world);
        let motion_of = |entity| {
            let mut body = bodies.get(entity)?;
            if !body.kind.is_static() {
                (body.velocity, body.spin) = default();
                body = world.unwrap_or(body);
            }
            Some(body)
        };
        path.points.push(self.point());
        loop {
            let before = self.motion;
            let Some(leg) = self.advance(until) else {
                return path;
            };
            if let Some(touch) = self.scene.first_touch(&self.projectile, leg, motion_of) {
                (self.motion, self.time) = (before, leg.from);
                self.advance(leg.from + leg.seconds * touch.share);
                self.motion.position = leg.start + leg.travel * touch.share;
                path.points.push(self.point());
                path.hit = Some(touch.surface);
                return path;
            }
            path.points.push(self.point());
        }
    }
}
