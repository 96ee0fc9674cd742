//! Keeps the camera out of its target's body when a wall has pushed it in close, by moving it over the target's head
//! or to one side.
//!
//! 1. Work out how far to dodge from how close the shortened arm has brought the camera to the target.
//! 2. Try four directions, in order of preference: the camera's own up vector, the target's up vector, the side that
//!    the camera is already on, and the other side. Take the first that leaves enough room between the camera and the
//!    target.
//! 3. Smooth the change from the previous direction, but skip ahead where that would pass too near the target.

use bevy::prelude::*;
use planetwalk_core::math::{smooth_step, smoothing_factor};

use super::{spring_arm::SpringArm, wall_query::Walls};
use crate::shared::target::Target;

/// The camera starts to dodge (move over or beside its target) when it is this near to the target's surface, in radii
/// of the target's body.
const START_GAP: f32 = 4.0;
/// The furthest that a dodge moves the camera, in radii of the target's body.
const MAX_DODGE_DISTANCE: f32 = 3.0;
/// A dodge direction is good enough if it leaves the camera this far from the target's surface, in radii of the
/// target's body.
const SUFFICIENT_GAP: f32 = 1.0;
/// Two dodge directions are equally good if they leave the camera equally far from the target to within this many
/// metres. The one that is earlier in the order of preference then wins.
const GAP_TOLERANCE: f32 = 0.01;
/// While the dodge blends to a new direction, the camera stays at least this fraction of the required gap away from
/// the target's surface. The required gap is [`SUFFICIENT_GAP`], or less if no direction leaves that much room.
const MIN_TRANSITION_GAP: f32 = 0.25;
/// The smoothing time in seconds with which the dodge changes from one direction to another.
const DIRECTION_SMOOTHING_TIME: f32 = 0.1;
/// The factor on the camera's radius while the camera slides along a wall. The camera starts out touching the wall, so
/// a sphere of full size would hit it immediately.
const SLIDE_RADIUS_SCALE: f32 = 0.95;
/// The factor on the camera's radius for the last sweep, from the pivot to the dodged position. It is below
/// [`SLIDE_RADIUS_SCALE`], so that a wall that the camera has slid up to doesn't block this sweep.
const SIGHT_RADIUS_SCALE: f32 = 0.9;
/// A small bias that makes a camera with no sideways offset prefer dodging to the right over dodging to the left.
const RIGHT_BIAS: f32 = 1e-3;

/// The state of a camera's dodge around its target.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Dodge {
    /// The direction of the dodge in the camera's own space, or `None` while there is no dodge. The vector is shorter
    /// than 1 while it changes from one direction to another.
    direction: Option<Vec3>,
}

impl Dodge {
    /// Returns the camera's position after dodging. `on_arm` is its position at the end of the shortened arm.
    pub fn advance(
        &mut self,
        arm: &SpringArm,
        on_arm: Vec3,
        target: &Target,
        up: Vec3,
        walls: &Walls,
        delta_secs: f32,
    ) -> Vec3 {
        // Start to dodge only when the camera is nearer to the target than it would be at full arm length. So a
        // camera that the game has deliberately put close doesn't dodge.
        let start_gap =
            target.distance_to_surface(arm.pivot + arm.offset).min(START_GAP * target.radius);
        let closeness = if start_gap > 1e-3 {
            1.0 - target.distance_to_surface(on_arm) / start_gap
        } else {
            0.0
        };
        let distance =
            smooth_step(closeness) * (MAX_DODGE_DISTANCE * target.radius).min(2.0 * start_gap);
        if distance < 1e-4 {
            self.direction = None;
            return on_arm;
        }

        let right = arm.rotation * Vec3::X;
        let position_for = |direction: Vec3| {
            // Move along one axis at a time, so that the camera slides along the wall that it is touching.
            let slid = [up, right, right.cross(up)].into_iter().fold(on_arm, |position, axis| {
                let step = axis * (axis.dot(arm.rotation * direction) * distance);
                let walls = walls.with_radius_scale(SLIDE_RADIUS_SCALE);
                position + step * walls.free_fraction(position, step)
            });
            // The slide may have taken the camera around a corner, so sweep again from the pivot.
            let walls = walls.with_radius_scale(SIGHT_RADIUS_SCALE);
            arm.pivot.lerp(slid, walls.free_fraction(arm.pivot, slid - arm.pivot))
        };
        let gap_for = |direction: Vec3| target.distance_to_surface(position_for(direction));

        let to_camera_space = arm.rotation.inverse();
        let lateral = self.direction.map_or((to_camera_space * arm.offset).x, |it| it.x);
        let side = Vec3::X * (lateral + RIGHT_BIAS).signum();
        let candidates = [Vec3::Y, to_camera_space * up, side, -side].map(|it| (it, gap_for(it)));
        let widest_gap = candidates.iter().map(|&(_, gap)| gap).fold(f32::MIN, f32::max);
        let required_gap = (SUFFICIENT_GAP * target.radius).min(widest_gap - GAP_TOLERANCE);
        let best = candidates
            .into_iter()
            .find(|&(_, gap)| gap >= required_gap)
            .map_or(Vec3::Y, |(direction, _)| direction);

        let smoothed = self.direction.map_or(best, |previous| {
            previous.lerp(best, smoothing_factor(DIRECTION_SMOOTHING_TIME, delta_secs))
        });
        // While blending between two directions, such as left and right, the camera could pass through the target. So
        // advance the blend until the camera is far enough from the target.
        let direction = [0.0, 0.25, 0.5, 0.75]
            .into_iter()
            .map(|fraction| smoothed.lerp(best, fraction))
            .find(|direction| gap_for(*direction) > MIN_TRANSITION_GAP * required_gap)
            .unwrap_or(best);
        self.direction = Some(direction);
        position_for(direction)
    }
}
