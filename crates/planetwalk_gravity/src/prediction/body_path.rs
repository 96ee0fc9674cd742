//! What the prediction of a body's path gives.

use bevy::prelude::*;
use planetwalk_collision::SurfaceHit;

/// What a path is drawn against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PathFrame {
    /// The world's own axes.
    World,
    /// An entity, as if it stayed where it is now, whatever its spin. An orbit of it closes.
    Around(Entity),
    /// An entity, as if it neither travelled nor turned. The path ends on the ground that it will hit.
    Over(Entity),
}

/// One moment of a [`BodyPath`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyPathPoint {
    /// Seconds from now.
    pub time: f32,
    /// The body's centre of mass in the world.
    pub position: Vec3,
    /// Its velocity in the world, in m/s.
    pub velocity: Vec3,
    /// Where to draw the point, against the frame's entity as that is drawn now.
    pub in_frame: Vec3,
    /// Its distance in metres from the frame's entity. In [`PathFrame::World`] that is the field that
    /// rules the body now or, without one, the origin.
    pub distance: f32,
}

/// How a [`BodyPath`] ends, at its last point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyPathHit {
    /// Seconds from now.
    pub time: f32,
    /// What it touches, where that is then.
    pub surface: SurfaceHit,
    /// Its speed against that surface, in m/s.
    pub speed: f32,
}

/// Where a body will go if it is left to coast.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyPath {
    /// The start, and one point for each step up to the hit or the end of the time.
    pub points: Vec<BodyPathPoint>,
    /// The first thing that it touches.
    pub hit: Option<BodyPathHit>,
    /// The point with the least [`distance`](BodyPathPoint::distance).
    pub nearest: BodyPathPoint,
    /// The point with the greatest.
    pub furthest: BodyPathPoint,
}

impl BodyPath {
    /// The line to draw, as for `Gizmos::linestrip`.
    pub fn line(&self) -> impl Iterator<Item = Vec3> {
        self.points.iter().map(|point| point.in_frame)
    }

    pub(super) fn starting_at(start: BodyPathPoint) -> Self {
        Self { points: vec![start], hit: None, nearest: start, furthest: start }
    }

    pub(super) fn push(&mut self, point: BodyPathPoint) {
        self.points.push(point);
        if point.distance < self.nearest.distance {
            self.nearest = point;
        }
        if point.distance > self.furthest.distance {
            self.furthest = point;
        }
    }
}
