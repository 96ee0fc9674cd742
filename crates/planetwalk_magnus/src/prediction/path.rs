//! What a prediction gives.

use bevy::prelude::*;
use planetwalk_collision::SurfaceHit;

/// One moment of a [`BallPath`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathPoint {
    /// Seconds from now.
    pub time: f32,
    /// The ball's centre in the world.
    pub position: Vec3,
    /// Where that is over the local world as that world stands now. On a planet that travels or
    /// spins, this is the path to draw. Elsewhere it is `position`.
    pub over_ground: Vec3,
    /// Where that is round the local world, which is taken to stay where it is, whatever its spin.
    pub round_world: Vec3,
    /// Its velocity in the world, in m/s.
    pub velocity: Vec3,
    /// Its angular velocity in rad/s.
    pub angular_velocity: Vec3,
}

/// One bounce of a [`BallPath`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathBounce {
    /// Seconds from now.
    pub time: f32,
    /// What it bounces off, where that is then.
    pub hit: SurfaceHit,
    /// How fast it closes on that, in m/s.
    pub impact_speed: f32,
}

/// A `Sensor` that a [`BallPath`] enters.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathSensor {
    /// Seconds from now, to within a tick.
    pub time: f32,
    /// The entity with the sensor's collider.
    pub sensor: Entity,
    /// The ball's speed then in m/s, relative to the sensor. A putt that is too fast doesn't drop.
    pub speed: f32,
}

/// A ball's path, up to its first touch or to its place of rest.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BallPath {
    /// The start, one point for each tick, and the moment of each bounce or of the last touch. It is
    /// empty for a start that is not finite.
    pub points: Vec<PathPoint>,
    /// The surface that it touches first, where that surface is then.
    pub hit: Option<SurfaceHit>,
    /// The sensors that it enters, in order.
    pub sensors: Vec<PathSensor>,
    /// Its bounces, if it goes on to rest.
    pub bounces: Vec<PathBounce>,
    /// Where its centre comes to rest, [over the ground](PathPoint::over_ground), if it is followed that
    /// far and does so in the time allowed.
    pub rest: Option<Vec3>,
}

impl BallPath {
    /// The line to draw for an orbit, which closes however the world spins.
    pub fn orbit_line(&self) -> impl Iterator<Item = Vec3> {
        self.points.iter().map(|point| point.round_world)
    }

    /// The line to draw for a throw, as for `Gizmos::linestrip`. It ends on the ground that is hit.
    pub fn line(&self) -> impl Iterator<Item = Vec3> {
        self.points.iter().map(|point| point.over_ground)
    }
}
