//! Spatial queries: overlap tests, sweeps and trial walks, during which no time passes and nothing else moves.

use bevy::prelude::*;

use super::resize_and_rotate::Reshape;
use super::{
    plane_solver::PlaneSolver,
    state::Mover,
    tolerances::{NEGLIGIBLE_DEPTH, SKIN},
};

/// A trial walk has arrived when it is horizontally within this fraction of the radius from its goal.
const ARRIVAL_HORIZONTAL_FRACTION: f32 = 0.1;
/// A trial walk that has arrived horizontally succeeds only if its whole distance from the goal, including height, is
/// within this fraction of the radius.
const ARRIVAL_TOTAL_FRACTION: f32 = 0.7;
/// A trial walk is stuck if a substep moves it no further than this fraction of the horizontal arrival distance.
const MIN_PROGRESS_FRACTION: f32 = 0.1;
/// A trial walk gives up when its path is this many times as long as the straight line, plus a few substeps.
const MAX_DETOUR_FACTOR: f32 = 1.6;
/// The number of bisection steps with which a sweep refines the position of its first hit.
const SWEEP_BISECTIONS: u8 = 12;

impl Mover<'_, '_> {
    /// Whether the capsule fits where it is, with nothing but its skin overlapping.
    pub fn is_clear(&mut self) -> bool {
        self.has_room_for(self.body.capsule)
    }

    /// Walks a grounded capsule toward the offset `goal`, and returns whether it arrives without a long detour and
    /// without leaving the ground.
    ///
    /// After each substep the capsule is rotated to the up that `up_at` gives for its offset. Substeps are
    /// `substep_scale` times as long as the longest that a walker takes.
    pub fn walk_to(
        &mut self,
        goal: Vec3,
        substep_scale: f32,
        up_at: impl Fn(Vec3) -> Option<Dir3>,
    ) -> bool {
        let (max_length, radius) =
            (substep_scale * self.body.max_substep_length(), self.body.capsule.radius);
        for _ in 0..3 + (MAX_DETOUR_FACTOR * goal.length() / max_length) as u16 {
            let (start, remaining) = (self.offset, goal - self.offset);
            let horizontal = remaining.reject_from_normalized(self.body.up);
            if horizontal.length() < ARRIVAL_HORIZONTAL_FRACTION * radius {
                return remaining.length() < ARRIVAL_TOTAL_FRACTION * radius;
            }
            self.velocity = horizontal.clamp_length_max(max_length);
            self.substep_length = self.velocity.length();
            self.substep(1.0);
            let has_moved = self.offset.distance(start)
                > MIN_PROGRESS_FRACTION * ARRIVAL_HORIZONTAL_FRACTION * radius;
            if !(has_moved
                && self.ground.is_some()
                && up_at(self.offset).is_some_and(|up| self.try_rotate_to(*up)))
            {
                return false;
            }
        }
        false
    }

    /// Casts the capsule from the body's origin along `displacement`, without sliding or moving it. Returns the
    /// fraction of `displacement` that is free, and leaves the surface that was hit in [`wall`](Self::wall).
    pub fn sweep(&mut self, displacement: Vec3) -> f32 {
        let distance = self.nearby.max_relative_distance(&self.body, Vec3::ZERO, displacement);
        let substeps =
            (distance / self.body.max_substep_length()).ceil().clamp(1.0, u16::MAX.into());
        let mut is_free = |fraction: f32| {
            let contact = self.deepest_overlap(displacement * fraction);
            let contact = contact.filter(|contact| contact.depth > NEGLIGIBLE_DEPTH);
            self.wall = contact.map(|contact| contact.surface).or(self.wall);
            contact.is_none()
        };
        let mut fractions = (0..=substeps as u16).map(|substep| f32::from(substep) / substeps);
        let Some(mut blocked) = fractions.find(|fraction| !is_free(*fraction)) else {
            return 1.0;
        };
        let mut free = (blocked - substeps.recip()).max(0.0);
        for _ in 0..SWEEP_BISECTIONS {
            let middle = free.midpoint(blocked);
            *if is_free(middle) { &mut free } else { &mut blocked } = middle;
        }
        free
    }

    /// Lowers the capsule from the body's origin by up to `drop`, and lands it on what it hits if it can stand there.
    pub fn drop_to_ground(&mut self, drop: Vec3) {
        self.offset = drop * self.sweep(drop);
        if self.wall.take().is_some() {
            // Nudge the capsule into the surface, so that the usual landing code judges the contact.
            let (start, nudge) = (self.offset, drop.normalize_or_zero() * SKIN);
            (self.velocity, self.substep_length) = (nudge, SKIN);
            self.try_move(nudge, &mut PlaneSolver::default());
            self.wall = None;
            self.offset = if self.ground.is_some() { self.offset } else { start };
        }
    }

    /// Walks the capsule by `displacement`, over steps and along walls, and stops where it leaves the ground.
    pub fn walk_along(&mut self, displacement: Vec3) {
        let distance = displacement.length();
        let substeps =
            (distance / self.body.max_substep_length()).ceil().clamp(1.0, u16::MAX.into());
        self.substep_length = distance / substeps;
        for _ in 0..substeps as u16 {
            self.velocity = displacement;
            if self.ground.is_some() {
                self.substep(substeps.recip());
            }
        }
    }
}
