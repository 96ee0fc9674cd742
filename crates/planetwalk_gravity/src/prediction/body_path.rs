//! The result of a trajectory prediction, and the frame of reference that it is drawn in.

use bevy::prelude::*;
use planetwalk_collision::SurfaceHit;

/// The frame of reference in which a predicted trajectory is drawn.
#[doc(alias = "reference frame")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PathFrame {
    /// World space.
    World,
    /// A frame of reference that moves with an entity, but doesn't rotate with it. An orbit around that entity is drawn
    /// as a closed loop.
    Around(Entity),
    /// A frame of reference that moves and rotates with an entity. The drawn path ends on the spot of that entity's
    /// ground that the body will hit.
    Over(Entity),
}

/// The predicted state of a body at one moment of its [`BodyPath`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyPathPoint {
    /// The time of this point, in seconds from now.
    pub time: f32,
    /// The body's centre of mass in the world.
    pub position: Vec3,
    /// The body's velocity in the world, in m/s.
    pub velocity: Vec3,
    /// The world position at which to draw this point. It is relative to the [`PathFrame`]'s entity, at the pose in
    /// which that entity is rendered now.
    pub in_frame: Vec3,
    /// The body's distance in metres from the [`PathFrame`]'s entity. In [`PathFrame::World`], the distance is from the
    /// body's present dominant field or, if it has none, from the world's origin.
    pub distance: f32,
}

/// The impact that ends a [`BodyPath`], at its last point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyPathHit {
    /// The time of the impact, in seconds from now.
    pub time: f32,
    /// The surface that the body hits, at the pose that the surface will have at the time of the impact.
    pub surface: SurfaceHit,
    /// The body's speed relative to the surface that it hits, in m/s.
    pub speed: f32,
}

/// The predicted trajectory of a body that is left to coast.
#[doc(alias = "trajectory")]
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyPath {
    /// The starting point, and then one point for each step until the impact or the end of the requested time.
    pub points: Vec<BodyPathPoint>,
    /// The body's first impact, if there is one within the requested time.
    pub hit: Option<BodyPathHit>,
    /// The point with the least [`distance`](BodyPathPoint::distance), such as an orbit's periapsis.
    #[doc(alias("periapsis", "closest approach"))]
    pub nearest: BodyPathPoint,
    /// The point with the greatest [`distance`](BodyPathPoint::distance), such as an orbit's apoapsis.
    #[doc(alias = "apoapsis")]
    pub furthest: BodyPathPoint,
}

impl BodyPath {
    /// The positions at which to draw the path, such as with `Gizmos::linestrip`.
    pub fn line(&self) -> impl Iterator<Item = Vec3> {
        self.points.iter().map(|point| point.in_frame)
    }

    pub(super) fn starting_at(start: BodyPathPoint) -> Self {
        Self { points: vec![start], hit: None, nearest: start, furthest: start }
    }

    /// Appends a point, and updates `nearest` and `furthest`.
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
