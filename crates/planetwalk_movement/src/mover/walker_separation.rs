//! Gradually pushes apart walkers whose capsules overlap, as when a crowd is spawned in one spot.

use bevy::prelude::*;

use super::{
    collider_info::{ColliderInfo, Priority},
    nearby_geometry::closest_point_on,
    plane_solver::PlaneSolver,
    state::Mover,
    tolerances::{NEGLIGIBLE_DEPTH, SKIN},
};

/// The highest speed at which a walker is pushed out of others, in m/s.
const MAX_SEPARATION_SPEED: f32 = 4.0;
/// The golden angle in radians. Its multiples spread evenly around a circle, however many there are.
const GOLDEN_ANGLE: f32 = 2.399_963;
/// Entity indices wrap at this count before they become angles, which keeps the angles precise in an `f32`.
const TIE_BREAK_DIRECTIONS: u32 = 4096;
/// Walkers at almost the same position separate along a tie-break direction, which is derived from their entities.
/// This is the weight of that direction, for each metre by which the overlap is deeper than the radius.
const TIE_BREAK_WEIGHT: f32 = 0.1;

impl Mover<'_, '_> {
    /// Moves the capsule out of the other walkers that it overlaps. Each of two walkers clears half of their overlap.
    ///
    /// Other walkers and light bodies don't block this move, or the middle of a crowd could never spread out. All
    /// other colliders do.
    pub(super) fn separate_from_walkers(&mut self) {
        self.nearby.gather(&self.body, self.offset);
        let (mut sum, mut count) = (Vec3::ZERO, 0.0_f32);
        for other in self.nearby.neighbours().iter().filter(|it| it.priority == Priority::Walker) {
            if let Some(separation) = self.separation_from(other) {
                (sum, count) = (sum + 0.5 * separation, count + 1.0);
            }
        }
        if sum == Vec3::ZERO {
            return;
        }
        // With many walkers on one side the plain sum would overshoot, so scale it down. The slight overshoot that
        // remains helps to break up a jam.
        let scale = (2.0 / count.sqrt()).min(1.0);
        let max_length =
            (MAX_SEPARATION_SPEED * self.nearby.tick_seconds).min(self.body.max_substep_length());
        let displacement = (self.freedom.project(sum) * scale).clamp_length_max(max_length);
        let (velocity, min_priority) = (self.velocity, self.nearby.min_priority);
        (self.substep_length, self.nearby.min_priority) = (displacement.length(), Priority::Heavy);
        let mut planes = PlaneSolver::default();
        if self.ground.is_some() {
            self.try_move(displacement, &mut planes);
        } else {
            self.try_move_ignoring_ground(self.offset + displacement, &mut planes);
        }
        // Separation must neither change the velocity nor count as a collision. The tick's own move starts from here.
        (self.velocity, self.nearby.min_priority) = (velocity, min_priority);
        self.nearby.start = self.offset;
        self.touches.clear();
        self.nearby.invalidate();
    }

    /// The horizontal displacement, as long as the overlap is deep, that separates the capsule from the walker `other`.
    /// Returns `None` if they need no separating.
    fn separation_from(&self, other: &ColliderInfo) -> Option<Vec3> {
        let (up, radius) = (self.body.up, self.body.capsule.radius);
        let closest = closest_point_on(&self.body, other, self.offset, 0.0)?;
        let depth = radius + SKIN - closest.distance;
        // When one walker stands on the other, ground snapping separates them.
        let is_stacked =
            self.body.is_walkable(closest.normal) || self.body.is_walkable(-closest.normal);
        if depth < NEGLIGIBLE_DEPTH || (is_stacked && depth < radius) {
            return None;
        }
        // Walkers at the very same position, or in one straight line, have no natural side to move to. So break the
        // tie with a direction that is derived from the two entities, and is opposite for each of them.
        let (right, forward) = up.any_orthonormal_pair();
        let direction_of = |entity: Entity| {
            let angle = (entity.index_u32() % TIE_BREAK_DIRECTIONS) as f32 * GOLDEN_ANGLE;
            let direction = Vec2::from_angle(angle);
            right * direction.x + forward * direction.y
        };
        let tie_break =
            (direction_of(self.own_entity) - direction_of(other.solid.body)).normalize_or(right);
        let away = self.body.origin - other.solid.position + self.offset;
        let away = away.reject_from_normalized(up)
            + tie_break * (TIE_BREAK_WEIGHT * (depth - radius).max(0.0));
        Some(away.normalize_or(tie_break) * depth)
    }
}
