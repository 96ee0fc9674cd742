//! Predicts a ball's free flight tick by tick, without changing the world.

use avian3d::prelude::RigidBody;
use bevy::prelude::*;
use planetwalk_collision::{BodyMotion, FluidProbe};

use crate::{
    BallPath, PathPoint, PathSensor,
    air::forces::FlightConditions,
    ball::motion::BallMotion,
    flight::{projectile::Projectile, scene::BallScene, segment::PathSegment},
};

/// No prediction looks further ahead than this many seconds.
const MAX_PREDICTION_SECONDS: f32 = 600.0;
/// A prediction ends when less than this fraction of a tick is left, so that rounding error adds no tiny last step.
const MIN_STEP_FRACTION: f32 = 1e-3;

/// A copy of a ball that is being stepped into the future.
#[derive(Clone)]
pub(super) struct PredictedFlight<'a> {
    pub scene: &'a BallScene<'a, 'a>,
    pub projectile: Projectile<'a>,
    pub motion: BallMotion,
    /// The time that the prediction has reached, in seconds from now.
    pub time: f32,
    pub tick_seconds: f32,
    /// The ball's acceleration from gravity and the game's forces in the latest [`advance`](Self::advance).
    pub gravity: Vec3,
}

/// A ball's position and velocity relative to the ground of its planet, placed where that ground is now.
pub(super) struct GroundRelative {
    pub position: Vec3,
    pub velocity: Vec3,
}

impl<'a> PredictedFlight<'a> {
    /// Predicts the path up to the first hit, or until `end_time` if the ball hits nothing.
    pub fn path_to_first_hit(mut self, end_time: f32) -> BallPath {
        let mut path = BallPath::default();
        if !self.motion.is_valid() {
            return path;
        }
        let motion_of = self.assumed_body_motion();
        let mut overlapped_sensors = Vec::new();
        path.points.push(self.path_point());
        loop {
            let motion_before = self.motion;
            let Some(segment) = self.advance(end_time) else {
                return path;
            };
            let hit = self.scene.sweep(&self.projectile, segment, &motion_of);
            let fraction = hit.map_or(1.0, |hit| hit.fraction);
            let covered = PathSegment {
                displacement: segment.displacement * fraction,
                duration: segment.duration * fraction,
                ..segment
            };
            self.record_sensors(covered, &mut overlapped_sensors, &mut path);
            if let Some(hit) = hit {
                // Redo the step as far as the hit, to get the velocities at that moment.
                (self.motion, self.time) = (motion_before, segment.start_time);
                self.advance(segment.start_time + segment.duration * hit.fraction);
                self.motion.position = segment.start + segment.displacement * hit.fraction;
                path.points.push(self.path_point());
                path.hit = Some(hit.surface);
                return path;
            }
            path.points.push(self.path_point());
        }
    }

    /// Advances by one tick, or to `end_time` if that is sooner, ignoring all colliders. Returns the segment flown, or
    /// `None` if no time is left or the motion would overflow.
    pub fn advance(&mut self, end_time: f32) -> Option<PathSegment> {
        let seconds = self.next_step_seconds(end_time)?;
        let mut conditions =
            self.scene.sample_conditions(&mut self.projectile, &self.motion, self.time, seconds);
        let gravity = conditions.gravity;
        let water_spin = self.add_water(&mut conditions, seconds);
        let (displacement, mut end) =
            conditions.integrate(&self.projectile.properties, self.motion, seconds);
        end.spin += water_spin.unwrap_or_default();
        let segment = PathSegment {
            start: self.motion.position,
            displacement,
            start_time: self.time,
            duration: seconds,
        };
        end.is_valid().then(|| {
            (self.motion, self.time, self.gravity) = (end, self.time + seconds, gravity);
            segment
        })
    }

    /// If the ball is in water, adds its buoyancy and drag to `conditions`, and returns the spin that the water adds by
    /// the end of a step of `seconds`.
    pub fn add_water(&self, conditions: &mut FlightConditions, seconds: f32) -> Option<Vec3> {
        let fluid = self.scene.fluids.as_ref()?.0.as_ref()?;
        let Projectile { properties, applied_acceleration, .. } = self.projectile;
        let BallMotion { position, velocity, spin } = self.motion;
        let (linear, angular) = fluid.accelerations(&FluidProbe {
            motion: BodyMotion {
                kind: RigidBody::Dynamic,
                position,
                rotation: Quat::IDENTITY,
                center: position,
                velocity,
                angular_velocity: spin,
                mass: properties.mass,
                is_asleep: false,
            },
            radius: properties.radius,
            gravity: conditions.gravity - applied_acceleration,
            applied_acceleration,
            ahead: self.time,
            seconds: self.tick_seconds,
            motion_of: &self.assumed_body_motion(),
        })?;
        conditions.gravity += linear;
        Some(angular * properties.free_axes.angular * seconds)
    }

    /// The length of the next step: one tick, or the time until `end_time` if that is less. `None` if no time is left.
    pub fn next_step_seconds(&self, end_time: f32) -> Option<f32> {
        let seconds =
            (end_time.clamp(0.0, MAX_PREDICTION_SECONDS) - self.time).clamp(0.0, self.tick_seconds);
        (seconds >= MIN_STEP_FRACTION * self.tick_seconds).then_some(seconds)
    }

    /// Returns a lookup of how each body is assumed to move. Static bodies stay still, and all others stay where they
    /// are on the ball's planet.
    pub fn assumed_body_motion(&self) -> impl Fn(Entity) -> Option<BodyMotion> + use<'a> {
        let (bodies, carrier) = (&self.scene.bodies, self.projectile.carrier);
        move |entity| {
            let body = bodies.get(entity)?;
            let still = BodyMotion { velocity: Vec3::ZERO, angular_velocity: Vec3::ZERO, ..body };
            Some(
                carrier
                    .filter(|carrier| carrier.is_moving() && !body.kind.is_static())
                    .unwrap_or(still),
            )
        }
    }

    /// Adds the sensors that the ball enters on `segment` to `path`. `overlapped` holds the sensors that the previous
    /// segment touched, and is replaced with those that this one touches.
    pub fn record_sensors(
        &self,
        segment: PathSegment,
        overlapped: &mut Vec<Entity>,
        path: &mut BallPath,
    ) {
        if self.scene.sensors.is_empty() {
            return;
        }
        let Projectile { properties, filter, carrier, .. } = &self.projectile;
        let overlapped_before = std::mem::take(overlapped);
        let bounds = segment.bounds(properties.radius, carrier.as_ref());
        self.scene.solids.for_each_sensor(bounds, filter, |solid| {
            let body = self.assumed_body_motion()(solid.body);
            if !segment.touches(&solid, body.as_ref(), properties.radius) {
                return;
            }
            overlapped.push(solid.entity);
            let sensor_velocity = body.map_or(Vec3::ZERO, |body| {
                body.velocity_at(segment.start - body.velocity * segment.start_time)
            });
            let entry = PathSensor {
                time: segment.start_time,
                sensor: solid.entity,
                speed: self.motion.velocity.distance(sensor_velocity),
            };
            path.sensors.extend((!overlapped_before.contains(&solid.entity)).then_some(entry));
        });
    }

    /// The ball's position and velocity with its planet's predicted movement and rotation taken out.
    pub fn over_ground(&self) -> GroundRelative {
        let BallMotion { position, velocity, .. } = self.motion;
        let Some(carrier) = self.projectile.carrier.filter(|carrier| carrier.is_moving()) else {
            return GroundRelative { position, velocity };
        };
        let position = carrier.rewind_point(position, self.time);
        let velocity = carrier.turn(-self.time) * (velocity - carrier.velocity);
        GroundRelative {
            position,
            velocity: velocity - carrier.angular_velocity.cross(position - carrier.center),
        }
    }

    /// The ball's state at the time that the prediction has reached.
    pub fn path_point(&self) -> PathPoint {
        let BallMotion { position, velocity, spin: angular_velocity } = self.motion;
        PathPoint {
            time: self.time,
            position,
            over_ground: self.over_ground().position,
            round_world: position
                - self
                    .projectile
                    .carrier
                    .map_or(Vec3::ZERO, |carrier| carrier.velocity * self.time),
            velocity,
            angular_velocity,
        }
    }
}
