//! Takes a camera that a wall has pushed up to its target over that one's head, or else aside.

use bevy::prelude::*;
use planetwalk_core::math::{angle_between, shortest_arc, smooth_step, smoothing_factor};

use super::boom::Line;
use crate::{target::Target, walls::Walls};

/// In radii of the target's body: the gap under which the camera starts to dodge, how far it goes at
/// most, and the gap that will do.
const CROWDED: f32 = 4.0;
const FULL_DODGE: f32 = 3.0;
const ENOUGH: f32 = 1.0;
/// The smoothing time in seconds with which it goes from one way of dodging to another.
const CHANGE_TIME: f32 = 0.1;
/// The target stays within this share of the field of view.
const IN_VIEW: f32 = 0.7;

/// The way in which the camera dodges, in its own space, as a share of a full dodge.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Dodge(Option<Vec3>);

impl Dodge {
    /// Where the camera goes from `pushed`, its place on the shortened line.
    pub fn advance(
        &mut self,
        (line, pushed): (&Line, Vec3),
        (target, up): (&Target, Vec3),
        walls: &Walls,
        elapsed: f32,
    ) -> Vec3 {
        // A camera that the game has put close is not crowded.
        let roomy = target.gap_to(line.pivot + line.reach).min(CROWDED * target.radius);
        let crowding = if roomy > 1e-3 { 1.0 - target.gap_to(pushed) / roomy } else { 0.0 };
        let distance = smooth_step(crowding) * (FULL_DODGE * target.radius).min(2.0 * roomy);
        if distance < 1e-4 {
            self.0 = None;
            return pushed;
        }
        // One axis at a time, so that it slides along the wall that it is against.
        let right = line.rotation * Vec3::X;
        let place_for = |way: Vec3| {
            let slid = [up, right, right.cross(up)].into_iter().fold(pushed, |place, axis| {
                let part = axis * (axis.dot(line.rotation * way) * distance);
                place + part * walls.squeezed(0.95).free_fraction(place, part)
            });
            line.pivot.lerp(slid, walls.squeezed(0.9).free_fraction(line.pivot, slid - line.pivot))
        };
        let to_view = line.rotation.inverse();
        let side =
            Vec3::X * self.0.map_or((to_view * line.reach).x + 1e-3, |way| way.x + 1e-3).signum();
        let ways =
            [Vec3::Y, to_view * up, side, -side].map(|way| (way, target.gap_to(place_for(way))));
        let widest = ways.iter().map(|way| way.1).fold(f32::MIN, f32::max);
        let enough = (ENOUGH * target.radius).min(widest - 0.01);
        let best = ways.into_iter().find(|way| way.1 >= enough).map_or(Vec3::Y, |way| way.0);

        let eased =
            self.0.map_or(best, |way| way.lerp(best, smoothing_factor(CHANGE_TIME, elapsed)));
        let mut hurried = [0.0, 0.25, 0.5, 0.75].into_iter().map(|share| eased.lerp(best, share));
        let way =
            hurried.find(|way| target.gap_to(place_for(*way)) > 0.25 * enough).unwrap_or(best);
        self.0 = Some(way);
        place_for(way)
    }
}

/// The line's rotation, turned no more than it takes to keep the pivot in the picture from `place`.
pub(super) fn keep_in_view(line: &Line, place: Vec3, fov: f32) -> Quat {
    let forward = line.rotation * Vec3::NEG_Z;
    let Some(toward) = (line.pivot - place).try_normalize() else {
        return line.rotation;
    };
    let allowed = angle_between(forward, -line.reach).max(0.5 * IN_VIEW * fov);
    let angle = angle_between(forward, toward);
    if angle <= allowed + 1e-3 || place.distance(line.pivot) < 0.01 {
        return line.rotation;
    }
    Quat::IDENTITY.slerp(shortest_arc(forward, toward), 1.0 - allowed / angle) * line.rotation
}
