//! Keeps each end of a shoe out of stairs, once its foot has been placed. Points are in character space.
//!
//! 1. A swinging foot goes over an invisible ramp that leads up to the edge of each step. So it rises before it gets to
//!    the step, however fast it is.
//! 2. An end that is still inside a step is pushed out of it.
//!
//! Both depend only on where the foot is, and so give the same path at any frame rate.

use bevy::prelude::*;

use super::foot_placement::{EDGE_OVERSHOOT, FootProber, MAX_EARLY_DROP};

/// The gradient of the ramp. That of ordinary stairs gives the straightest path over them.
const RAMP_GRADIENT: f32 = 0.6;
/// The number of steps ahead whose ramps count.
const RAMP_COUNT: u8 = 2;
/// How far above a tread the next riser is looked for, in leg lengths.
const RAY_HEIGHT: f32 = 0.02;
/// The deepest that a point is pushed out of a step from, in leg lengths.
const MAX_PUSH: f32 = 0.4;

/// The heel, the tip or the middle of a sole.
pub(super) struct ShoeEnd {
    pub point: Vec3,
    /// The horizontal direction from the middle of the shoe to this end.
    pub outward: Dir3,
    /// The horizontal distance from the ankle to this end.
    pub length: f32,
}

impl FootProber<'_, '_, '_, '_> {
    /// Returns the displacement that takes `end` clear of the steps. `swing` is 0 for a planted foot, and 1 in full swing.
    pub fn clear_steps(&mut self, end: &ShoeEnd, swing: f32) -> Vec3 {
        if self.is_clear(end.point) {
            return Vec3::ZERO;
        }
        // One ray shows that there is no step, which is the usual case.
        let ramp_length = if swing > 0.0 { self.step_height / RAMP_GRADIENT } else { 0.0 };
        let hit =
            self.cast(end.point - end.outward * end.length, end.outward, end.length + ramp_length);
        if hit.is_none_or(|(distance, is_walkable)| is_walkable && distance > end.length) {
            return Vec3::ZERO;
        }
        let ramp = (swing > 0.0).then(|| self.ramp_height(end, ramp_length)).flatten();
        let lift =
            Vec3::Y * ramp.map_or(0.0, |height| (height - end.point.y).max(0.0) * swing.sqrt());
        // The shortest way out would jump from the riser to the tread. A slanting one slides round the edge.
        lift + self.push_out(end.point + lift, Vec3::Y - *end.outward).unwrap_or_default()
    }

    /// The distance along a ray to the ground, and whether the character could stand there.
    fn cast(&mut self, origin: Vec3, direction: Dir3, length: f32) -> Option<(f32, bool)> {
        let ray = Ray3d::new(self.physics_root * origin, self.physics_root * direction);
        let hit = self.prober.cast_ray(ray, length)?;
        Some((hit.point.distance(ray.origin), self.prober.is_walkable(&hit)))
    }

    /// The height of the tread that is within one step above or below `point`.
    fn tread_height(&mut self, point: Vec3) -> Option<f32> {
        let origin = point + Vec3::Y * self.step_height;
        let (distance, is_walkable) = self.cast(origin, Dir3::NEG_Y, 2.0 * self.step_height)?;
        (distance > 0.0 && is_walkable).then_some(origin.y - distance)
    }

    /// The height under `end` of the ground, or of a ramp to one of the steps within `length` beyond it.
    fn ramp_height(&mut self, end: &ShoeEnd, length: f32) -> Option<f32> {
        let early_drop = Vec3::Y * (MAX_EARLY_DROP * self.step_height);
        let mut tread = self.tread_height(end.point + early_drop)?;
        let mut height = tread;
        for _ in 0..RAMP_COUNT {
            let origin = end.point.with_y(tread + RAY_HEIGHT * self.leg_length);
            let Some((distance, false)) = self.cast(origin, end.outward, length) else { break };
            let beyond = (origin + end.outward * (distance + EDGE_OVERSHOOT)).with_y(tread);
            let Some(top) = self.tread_height(beyond) else { break };
            (tread, height) = (top, height.max(top - RAMP_GRADIENT * distance));
        }
        Some(height)
    }

    /// If `point` is inside a step, returns the displacement along `direction` that takes it out.
    fn push_out(&mut self, point: Vec3, direction: Vec3) -> Option<Vec3> {
        let (direction, length) = (Dir3::new(direction).ok()?, MAX_PUSH * self.leg_length);
        // The point may be beside a step, or in a wall.
        let height = Some(self.tread_height(point)? - point.y).filter(|height| *height > 0.0)?;
        let (distance, _) = self.cast(point + direction * length, -direction, length)?;
        Some(direction * (length - distance).min(height / direction.y))
    }
}
