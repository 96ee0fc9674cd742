//! Keeps a sole out of stairs, once its foot has been placed. Points are in character space.
//!
//! 1. A swinging foot goes over an invisible ramp that leads up to the edge of each step. So it rises before it gets to
//!    the step, however fast it is.
//! 2. A point that is still inside a step is pushed out of it.
//!
//! Both depend only on where the foot is, and so give the same path at any frame rate.

use bevy::prelude::*;

use super::foot_placement::{EDGE_OVERSHOOT, FootProber};

/// The gradient of the ramp. That of ordinary stairs gives the straightest path over them.
pub(super) const RAMP_GRADIENT: f32 = 0.6;
/// The number of steps in each direction whose ramps count.
const RAMP_COUNT: u8 = 2;
/// A point is pushed straight up once it is this many times as far behind a riser as it is below the tread.
const PUSH_REACH: f32 = 4.0;
/// A foot that lags, or has been lowered early, may be up to this many of the highest steps below its tread.
const MAX_DEPTH: f32 = 1.45;
/// How far above a tread the next riser is looked for, in leg lengths.
const RAY_HEIGHT: f32 = 0.01;
/// Ground that is too high to be a step is a wall, which lifts no foot. Just short of that height, the lift fades by this
/// many metres for each metre, so that a foot doesn't pop as it falls past a ledge.
const FADE_GRADIENT: f32 = 2.0;

impl FootProber<'_, '_, '_, '_> {
    /// Returns the displacement that takes a `point` of a sole clear of the steps before and behind it. `axis` is the
    /// horizontal direction of the shoe. `swing` is 0 for a planted foot, and 1 in full swing.
    pub fn clear_steps(&mut self, point: Vec3, axis: Dir3, swing: f32) -> Vec3 {
        // Usually there is no step, which these rays show.
        let (ways, length) = match swing > 0.0 {
            true => (&[axis, -axis][..], self.step_height / RAMP_GRADIENT),
            false => (&[axis][..], RAY_HEIGHT * self.leg_length),
        };
        let is_step = |(distance, is_walkable): (f32, bool)| distance == 0.0 || !is_walkable;
        if self.is_clear(point, length)
            || !ways.iter().any(|way| self.cast(point, *way, length).is_some_and(is_step))
        {
            return Vec3::ZERO;
        }
        let max_depth = MAX_DEPTH * self.step_height;
        let depth = self.depth_below_tread(point, max_depth).unwrap_or_default();
        let depth = depth.min(FADE_GRADIENT * (max_depth - depth));
        let mut lift = 0.0;
        if swing > 0.0 {
            let ramps =
                ways.iter().map(|way| self.ramp_rise(point + Vec3::Y * depth, *way, length));
            lift = swing * (depth + ramps.fold(0.0, f32::max));
        }
        Vec3::Y * lift + self.push_out(point + Vec3::Y * lift, axis, depth - lift)
    }

    /// The distance along a ray to the ground, and whether the character could stand there.
    fn cast(&mut self, origin: Vec3, direction: Dir3, length: f32) -> Option<(f32, bool)> {
        let ray = Ray3d::new(self.physics_root * origin, self.physics_root * direction);
        let hit = self.prober.cast_ray(ray, length)?;
        Some((hit.point.distance(ray.origin), self.prober.is_walkable(&hit)))
    }

    /// How far `point` is below a tread that is at most `max_depth` above it.
    fn depth_below_tread(&mut self, point: Vec3, max_depth: f32) -> Option<f32> {
        let (distance, is_walkable) =
            self.cast(point + Vec3::Y * max_depth, Dir3::NEG_Y, max_depth)?;
        (distance > 0.0 && is_walkable).then_some(max_depth - distance)
    }

    /// How far the ramps to the steps within `length` along `way` rise above `point`.
    fn ramp_rise(&mut self, point: Vec3, way: Dir3, length: f32) -> f32 {
        let (mut start, mut rise, mut limit) = (point, 0.0_f32, f32::MAX);
        for _ in 0..RAMP_COUNT {
            let origin = start + Vec3::Y * (RAY_HEIGHT * self.leg_length);
            let Some((distance, false)) = self.cast(origin, way, length) else { break };
            let beyond = start + way * (distance + EDGE_OVERSHOOT);
            let Some(step) = self.depth_below_tread(beyond, self.step_height) else { break };
            start.y += step;
            limit = limit.min(FADE_GRADIENT * (self.step_height - step));
            rise = rise.max((start.y - RAMP_GRADIENT * distance - point.y).min(limit));
        }
        rise
    }

    /// The displacement that takes out a `point` that is `depth` below its tread.
    ///
    /// The shortest way out would jump from the riser to the tread. This one slides up the riser and over the edge as the
    /// point goes further in.
    fn push_out(&mut self, point: Vec3, axis: Dir3, depth: f32) -> Vec3 {
        if depth <= 0.0 {
            return Vec3::ZERO;
        }
        let reach = PUSH_REACH * depth;
        // A ray that misses ends just short of a riser that the point only touches.
        let [ahead, behind] = [axis, -axis].map(|way| {
            (
                way,
                self.cast(point + way * reach, -way, reach)
                    .map_or(0.0, |(distance, _)| reach - distance),
            )
        });
        let (way, inset) = if ahead.1 < behind.1 { ahead } else { behind };
        way * inset.min((reach - inset) / (PUSH_REACH - 1.0)) + Vec3::Y * depth.min(inset)
    }
}
