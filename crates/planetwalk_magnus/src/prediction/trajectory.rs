//! Flies a ball in thought, tick by tick.

use bevy::prelude::*;
use planetwalk_collision::BodyMotion;

use crate::{
    BallPath, PathPoint, PathSensor,
    leg::Leg,
    motion::Motion,
    sweep::{BallWorld, Projectile},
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

impl<'c> ImaginedFlight<'c> {
    /// The seconds of the next tick, or to the time `until` if that is sooner.
    pub fn next_stretch(&self, until: f32) -> Option<f32> {
        let seconds = (until.clamp(0.0, LONGEST) - self.time).clamp(0.0, self.tick);
        (seconds >= 1e-3 * self.tick).then_some(seconds)
    }

    /// How bodies are taken to move: whatever can, stays where it is on the ball's world.
    pub fn imagined_bodies(&self) -> impl Fn(Entity) -> Option<BodyMotion> + use<'c> {
        let (bodies, world) = (&self.scene.bodies, self.projectile.world);
        move |entity| {
            let body = bodies.get(entity)?;
            let still = BodyMotion { velocity: Vec3::ZERO, spin: Vec3::ZERO, ..body };
            Some(world.filter(|world| world.is_moving() && !body.kind.is_static()).unwrap_or(still))
        }
    }

    /// Adds the sensors that a leg enters. `inside` are those that the leg before was in.
    pub fn note_sensors(&self, leg: Leg, inside: &mut Vec<Entity>, path: &mut BallPath) {
        if self.scene.sensors.is_empty() {
            return;
        }
        let (Projectile { build, filter, world, .. }, before) =
            (&self.projectile, std::mem::take(inside));
        self.scene.solids.for_each_sensor(
            leg.bounds(build.radius, world.as_ref()),
            filter,
            |solid| {
                let body = self.imagined_bodies()(solid.body);
                if !leg.meets(&solid, body.as_ref(), build.radius) {
                    return;
                }
                inside.push(solid.entity);
                let own = body.map_or(Vec3::ZERO, |body| {
                    body.velocity_at(leg.start - body.velocity * leg.from)
                });
                let entry = PathSensor {
                    time: leg.from,
                    sensor: solid.entity,
                    speed: self.motion.velocity.distance(own),
                };
                path.sensors.extend((!before.contains(&solid.entity)).then_some(entry));
            },
        );
    }

    /// Flies on by a tick, or to the time `until` if that is sooner, through anything solid.
    /// Returns the stretch flown, or `None` at the end.
    pub fn advance(&mut self, until: f32) -> Option<Leg> {
        let seconds = self.next_stretch(until)?;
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
        let place = world.rewind_point(position, self.time);
        let velocity = world.turn(-self.time) * (velocity - world.velocity);
        (place, velocity - world.spin.cross(place - world.center))
    }

    pub fn point(&self) -> PathPoint {
        let Motion { position, velocity, spin: angular_velocity } = self.motion;
        PathPoint {
            time: self.time,
            position,
            over_ground: self.over_ground().0,
            round_world: position
                - self.projectile.world.map_or(Vec3::ZERO, |world| world.velocity * self.time),
            velocity,
            angular_velocity,
        }
    }

    pub fn path(mut self, until: f32) -> BallPath {
        let mut path = BallPath::default();
        if !self.motion.is_usable() {
            return path;
        }
        let (motion_of, mut inside) = (self.imagined_bodies(), Vec::new());
        path.points.push(self.point());
        loop {
            let before = self.motion;
            let Some(leg) = self.advance(until) else {
                return path;
            };
            let touch = self.scene.first_touch(&self.projectile, leg, &motion_of);
            let share = touch.map_or(1.0, |touch| touch.share);
            let flown = Leg { travel: leg.travel * share, seconds: leg.seconds * share, ..leg };
            self.note_sensors(flown, &mut inside, &mut path);
            if let Some(touch) = touch {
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
