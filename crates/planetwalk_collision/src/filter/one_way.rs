//! The rule for one-way platforms, which real bodies and predictions share.
//!
//! 1. Find the closest points of the platform and the body. The body is above if the platform's point is on its top.
//! 2. If that point is on a side, such as a step in the platform, the body is still above if it is about to land on
//!    the top.
//! 3. A body that wasn't resting on the platform is above only once all of it has come through.

use bevy::{platform::collections::HashSet, prelude::*};

use crate::{CastHit, ClosestPoint, Solid, is_inside_mesh};

/// A point is on the platform's side or underside if the dot product of its normal and the platform's up vector is no
/// more than this.
const MIN_TOP_NORMAL: f32 = 0.1;
/// The deepest that a body can be inside the platform when it lands, in metres. A deeper one is passing through.
const MAX_LANDING_DEPTH: f32 = 0.03;
/// The same as a fraction of the body's thickness. The smaller limit applies.
const MAX_LANDING_DEPTH_FRACTION: f32 = 0.25;
/// A body counts as at least this many metres thick, so that a flat one can land.
const MIN_THICKNESS: f32 = 0.01;
/// A point this many metres off a surface is clear of it, in spite of rounding.
const CLEARANCE: f32 = 2e-3;

/// The pairs of a body and a one-way platform that it is passing through in this tick.
#[derive(Resource, Default)]
pub struct PassingThrough(pub HashSet<(Entity, Entity)>);

/// Marks a collider that blocks only what comes from one side. Holds the direction of that side, in the collider's
/// local space.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct OneWay(pub Vec3);

/// How one of a body's colliders lies relative to a one-way platform.
#[derive(Clone, Copy, Debug)]
pub struct PlatformSeparation {
    /// The distance between the two in metres, which is negative if they overlap.
    pub gap: f32,
    /// Whether the body is above the platform, which therefore blocks it.
    pub is_above: bool,
    /// Whether the body is on top of the platform, or gets there within its travel. A fast body may then land deeply,
    /// as avian lets it on voxels, without being taken for one that comes from below.
    pub is_resting: bool,
}

impl OneWay {
    /// A body rests on a platform if it is less than this many metres above it.
    const RESTING_DISTANCE: f32 = 0.1;
    /// A platform matters to bodies within this many metres, plus their travel. That covers a walker's probes, and a
    /// change of speed later in the tick.
    pub const RANGE: f32 = 2.0;

    /// Measures `body`, which is about to move by `travel` relative to `platform`. A body that `was_resting` stays
    /// above however deeply it is pressed in. Returns `None` if the body is out of range.
    pub fn measure(
        self,
        platform: &Solid,
        body: &Solid,
        travel: Vec3,
        was_resting: bool,
    ) -> Option<PlatformSeparation> {
        let ClosestPoint { point, normal, distance: gap } =
            platform.nearest_to(body, Self::RANGE + travel.length())?;
        let up = platform.rotation * self.0;
        let thickness = body.shape.compute_local_aabb().extents().min_element().max(MIN_THICKNESS);
        let max_depth = MAX_LANDING_DEPTH.min(MAX_LANDING_DEPTH_FRACTION * thickness);
        let passing = Some(PlatformSeparation { gap, is_above: false, is_resting: false });
        if !was_resting && gap <= -max_depth {
            return passing;
        }

        if !is_top(platform, up, point, normal) {
            // Move the body clear of the side first, or it would land on the seams between that side's parts.
            let clear =
                Solid { position: body.position + normal * (CLEARANCE - gap).max(0.0), ..*body };
            let fall = up * (travel.dot(up).min(0.0) - Self::RESTING_DISTANCE);
            let landing = platform
                .cast_solid(&clear, fall, |hit| is_top(platform, up, hit.point, hit.normal));
            return landing
                .map(|it| PlatformSeparation { gap: it.distance, is_above: true, is_resting: true })
                .or(passing);
        }

        // The parts of a mesh or of voxels may be too small to overlap deeply, while others are still underneath.
        // A hollow body that is rising must be all the way through, or its bottom would hit the underside.
        let has_part_underneath = || {
            let depth = body.reach_past(point, -normal);
            let is_underside = |hit: &CastHit| hit.normal.dot(normal) < -MIN_TOP_NORMAL;
            let max_depth = if travel.dot(normal) > 0.0 { 0.0 } else { max_depth };
            depth > max_depth && platform.cast_solid(body, normal * depth, is_underside).is_some()
        };
        let is_above = was_resting || body.shape.is_convex() || !has_part_underneath();
        let is_resting = is_above && gap + travel.dot(normal).min(0.0) < Self::RESTING_DISTANCE;
        Some(PlatformSeparation { gap, is_above, is_resting })
    }
}

/// Whether a point of the platform's surface is on its top. The floor inside a closed mesh faces up too, but isn't.
fn is_top(platform: &Solid, up: Vec3, point: Vec3, normal: Vec3) -> bool {
    let local = || platform.rotation.inverse() * (point - platform.position + normal * CLEARANCE);
    normal.dot(up) > MIN_TOP_NORMAL
        && platform.shape.as_trimesh().is_none_or(|mesh| !is_inside_mesh(mesh, local()))
}
