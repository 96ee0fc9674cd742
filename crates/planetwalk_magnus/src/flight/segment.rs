//! A straight stretch of a ball's way.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{BodyMotion, QueryRegion, SearchBounds, Solid};

/// A ball that passes within this many metres of something touches it. A bounce ends a leg that near.
const TOUCHING: f32 = 0.001;

/// Times count from the scene's present.
#[derive(Clone, Copy)]
pub(crate) struct Leg {
    pub start: Vec3,
    pub travel: Vec3,
    pub from: f32,
    pub seconds: f32,
}

impl Leg {
    /// Its start and its travel as a body sees them, against that body's present pose.
    #[inline]
    pub fn in_frame(&self, body: Option<&BodyMotion>) -> (Vec3, Vec3) {
        let Some(body) = body.filter(|body| body.is_moving()) else {
            return (self.start, self.travel);
        };
        let start = body.rewind_point(self.start, self.from);
        (start, body.rewind_point(self.start + self.travel, self.from + self.seconds) - start)
    }

    /// The boxes in which a ball on it can meet static things, and those that move with its `world`.
    #[inline]
    pub fn bounds(&self, radius: f32, world: Option<&BodyMotion>) -> SearchBounds {
        let [in_world, on_world] = [None, world].map(|frame| {
            let (start, travel) = self.in_frame(frame);
            ColliderAabb::new(start + 0.5 * travel, 0.5 * travel.abs() + radius)
        });
        let is_near_present = self.from <= self.seconds;
        let moving = if is_near_present { on_world.merged(in_world) } else { on_world };
        SearchBounds { statics: in_world, moving }
    }

    /// Whether a ball on it touches or overlaps a solid that moves with `body`.
    pub fn meets(&self, solid: &Solid, body: Option<&BodyMotion>, radius: f32) -> bool {
        let ((start, travel), reach, mut meets) = (
            self.in_frame(body.map(|it| outline_motion(solid, *it)).as_ref()),
            radius + TOUCHING,
            false,
        );
        let (axis, length) = (travel.normalize_or(Vec3::X), travel.length());
        solid.for_each_part(&QueryRegion::along(start, Vec3::ZERO, travel, reach), |part| {
            meets = meets
                || part.nearest_to_segment(Vec3::ZERO, axis, length).distance
                    < reach + 3.0 * part.noise;
        });
        meets
    }
}

/// How a solid's outline moves. A sphere's doesn't turn, and another ball may turn so far in one tick
/// that a straight leg is a wide curve to it.
pub(crate) fn outline_motion(solid: &Solid, body: BodyMotion) -> BodyMotion {
    let is_round = body.spin != Vec3::ZERO
        && solid
            .shape
            .as_ball()
            .is_some_and(|it| solid.position.distance(body.center) < 1e-3 * it.radius);
    if is_round { BodyMotion { spin: Vec3::ZERO, ..body } } else { body }
}
