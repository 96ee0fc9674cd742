//! What a prediction gives.

use bevy::prelude::*;
use planetwalk_core::SurfaceHit;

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
    /// Its velocity in the world, in m/s.
    pub velocity: Vec3,
    /// Its angular velocity in rad/s.
    pub angular_velocity: Vec3,
}

/// A ball's path up to its first touch.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BallPath {
    /// The start, one point for each tick, and the moment of the touch if there is one. It is
    /// empty for a start that is not finite.
    pub points: Vec<PathPoint>,
    /// The surface that it touches first, where that surface is then.
    pub hit: Option<SurfaceHit>,
}

impl BallPath {
    /// The line to draw, as for `Gizmos::linestrip`.
    pub fn line(&self) -> impl Iterator<Item = Vec3> {
        self.points.iter().map(|point| point.over_ground)
    }
}
