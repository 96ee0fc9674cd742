//! The result of a prediction.

use bevy::prelude::*;
use planetwalk_collision::SurfaceHit;

/// One moment of a [`BallPath`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathPoint {
    /// Seconds from now.
    pub time: f32,
    /// The ball's centre in world space.
    pub position: Vec3,
    /// The ball's centre relative to the ground of the local planet, placed where that ground is now. On a planet that
    /// moves or rotates, this is the path to draw. Elsewhere it equals `position`.
    pub over_ground: Vec3,
    /// The ball's centre as if the local planet stayed where it is now. Unlike `over_ground`, this ignores the planet's
    /// rotation, which suits an orbit.
    pub round_world: Vec3,
    /// The ball's world-space velocity, in m/s.
    pub velocity: Vec3,
    /// The ball's angular velocity in rad/s.
    pub angular_velocity: Vec3,
}

/// One bounce of a [`BallPath`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathBounce {
    /// Seconds from now.
    pub time: f32,
    /// The surface that the ball bounces off, at its position at the time of the bounce.
    pub hit: SurfaceHit,
    /// How fast the ball approaches the surface along its normal, in m/s.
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
    /// The ball's speed on entry in m/s, relative to the sensor. Use it to tell whether a putt is too fast to drop.
    pub speed: f32,
}

/// A ball's predicted trajectory, up to its first hit or to where it comes to rest.
#[doc(alias = "trajectory")]
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BallPath {
    /// The start, one point for each tick, and the moment of each bounce or of the hit that ends the path. The list is
    /// empty if the start is not finite.
    pub points: Vec<PathPoint>,
    /// The first surface that the ball hits, at its position at the time of the hit.
    pub hit: Option<SurfaceHit>,
    /// The sensors that the ball enters, in order.
    pub sensors: Vec<PathSensor>,
    /// The ball's bounces. Only a prediction to rest has any.
    pub bounces: Vec<PathBounce>,
    /// Where the ball's centre comes to rest, [over the ground](PathPoint::over_ground). `None` unless this is a
    /// prediction to rest and the ball stops in the time allowed.
    pub rest: Option<Vec3>,
}

impl BallPath {
    /// The line to draw for an orbit, which closes into a loop however the planet rotates.
    pub fn orbit_line(&self) -> impl Iterator<Item = Vec3> {
        self.points.iter().map(|point| point.round_world)
    }

    /// The line to draw for a throw, as for `Gizmos::linestrip`. It ends on the ground that is hit.
    pub fn line(&self) -> impl Iterator<Item = Vec3> {
        self.points.iter().map(|point| point.over_ground)
    }
}
