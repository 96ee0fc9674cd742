//! Brings in a camera whose line a wall has cut with no warning.
//!
//! The line of the frame before was free. So the camera runs in along that, at a speed that the eye can
//! follow, until it has a clear way to its new place. Where even that is blocked, it cuts.

use bevy::prelude::*;
use planetwalk_core::math::angle_between;

use super::boom::Line;
use crate::walls::Walls;

/// In m/s.
pub(super) const DETOUR_SPEED: f32 = 26.0;
/// It cuts after this many seconds.
const LONGEST: f32 = 0.6;
/// It also cuts when the player has turned this many radians away, and it is still this many metres out.
const TURNED_AWAY: (f32, f32) = (1.0, 1.5);
/// The share of its usual room that it needs meanwhile. It starts right at the wall's edge.
const SQUEEZE: f32 = 0.8;

#[derive(Clone, Copy, Debug)]
pub(super) struct Detour {
    /// The pivot of the line that was free.
    pub refuge: Vec3,
    age: f32,
}

impl Detour {
    pub fn new(refuge: Vec3) -> Self {
        Self { refuge, age: 0.0 }
    }

    /// The next place on the way from `from` to `wanted`, or `None` once the detour is over.
    pub fn step(
        &mut self,
        line: &Line,
        (from, wanted): (Vec3, Vec3),
        walls: &Walls,
        elapsed: f32,
    ) -> Option<Vec3> {
        self.age += elapsed;
        let (stride, walls, out) =
            (DETOUR_SPEED * elapsed, walls.squeezed(SQUEEZE), from - line.pivot);
        let is_lost =
            angle_between(out, line.reach) > TURNED_AWAY.0 && out.length() > TURNED_AWAY.1;
        if from.distance(wanted) <= stride || self.age > LONGEST || is_lost || !walls.is_clear(from)
        {
            return None;
        }
        let is_open = |goal: &Vec3| walls.free_fraction(from, *goal - from) == 1.0;
        [wanted, self.refuge].into_iter().find(is_open).map(|goal| from.move_towards(goal, stride))
    }
}
