//! A straight piece of a ball's path.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{BodyMotion, QueryRegion, SearchBounds, Solid};

/// A ball that passes within this many metres of a collider touches it. A segment that ends in a bounce ends at least
/// this close to the surface.
const TOUCH_TOLERANCE: f32 = 0.001;
/// The safety margin for rounding in sweeps and touch tests, as a multiple of the estimated rounding error (`noise`)
/// of the convex part of a collider that is tested.
pub(crate) const ROUNDING_MARGIN: f32 = 3.0;
/// A sphere collider counts as centred on its body's centre of mass within this fraction of its radius.
const CENTERED_TOLERANCE: f32 = 1e-3;

/// A straight piece of the path of a ball's centre, in world space.
#[derive(Clone, Copy)]
pub(crate) struct PathSegment {
    pub start: Vec3,
    pub displacement: Vec3,
    /// When the segment begins, in seconds from now: from the moment at which bodies have their current poses.
    pub start_time: f32,
    /// How long the ball takes to cover the segment, in seconds.
    pub duration: f32,
}

impl PathSegment {
    /// The segment's start and displacement in the frame of reference of a moving `body`, ready to be tested against
    /// that body's current pose.
    #[inline]
    pub fn relative_to(&self, body: Option<&BodyMotion>) -> (Vec3, Vec3) {
        let Some(body) = body.filter(|body| body.is_moving()) else {
            return (self.start, self.displacement);
        };
        let start = body.rewind_point(self.start, self.start_time);
        let end =
            body.rewind_point(self.start + self.displacement, self.start_time + self.duration);
        (start, end - start)
    }

    /// The boxes in which to search for colliders that a ball on this segment can hit: one for static colliders, and
    /// one for movable colliders, which are assumed to move with the ball's `carrier`.
    #[inline]
    pub fn bounds(&self, radius: f32, carrier: Option<&BodyMotion>) -> SearchBounds {
        let [in_world, on_carrier] = [None, carrier].map(|body| {
            let (start, displacement) = self.relative_to(body);
            ColliderAabb::new(start + 0.5 * displacement, 0.5 * displacement.abs() + radius)
        });
        // Search for movable colliders in both boxes only if the segment starts soon. Far into a prediction the
        // carrier may have moved a long way, and one box around both would be huge.
        let starts_soon = self.start_time <= self.duration;
        let moving = if starts_soon { on_carrier.merged(in_world) } else { on_carrier };
        SearchBounds { statics: in_world, moving }
    }

    /// Whether a ball anywhere on this segment touches or overlaps `solid`, which moves with `body`.
    pub fn touches(&self, solid: &Solid, body: Option<&BodyMotion>, radius: f32) -> bool {
        let (start, displacement) =
            self.relative_to(body.map(|it| shape_motion(solid, *it)).as_ref());
        let max_distance = radius + TOUCH_TOLERANCE;
        let (axis, length) = (displacement.normalize_or(Vec3::X), displacement.length());
        let mut touches = false;
        solid.for_each_part(
            &QueryRegion::along(start, Vec3::ZERO, displacement, max_distance),
            |part| {
                touches = touches
                    || part.nearest_to_segment(Vec3::ZERO, axis, length).distance
                        < max_distance + ROUNDING_MARGIN * part.noise;
            },
        );
        touches
    }
}

/// The motion of a collider's shape: that of its `body`, but without the rotation if the shape is a centred sphere.
///
/// Rotation doesn't change such a shape. Another ball may also rotate so far in one tick that a straight segment would
/// be a wide curve in its rotating frame of reference.
pub(crate) fn shape_motion(solid: &Solid, body: BodyMotion) -> BodyMotion {
    let is_spinning_sphere = body.angular_velocity != Vec3::ZERO
        && solid.shape.as_ball().is_some_and(|sphere| {
            solid.position.distance(body.center) < CENTERED_TOLERANCE * sphere.radius
        });
    if is_spinning_sphere { BodyMotion { angular_velocity: Vec3::ZERO, ..body } } else { body }
}
