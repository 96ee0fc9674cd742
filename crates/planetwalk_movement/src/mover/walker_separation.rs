//! Capsules that are inside each other step apart, and litter is found underfoot.

use bevy::prelude::*;
use planetwalk_collision::ClosestPoint;

use super::{
    body::SKIN,
    nearby::nearest_place,
    neighbour::{Neighbour, Rank},
    planes::Planes,
    walk::{Mover, Touch},
};

/// How fast they step apart at most, in m/s.
const PARTING_SPEED: f32 = 4.0;
/// In radians. Its multiples spread evenly round a circle, however many there are.
const GOLDEN_ANGLE: f32 = 2.399_963;

impl Mover<'_, '_> {
    /// Each clears half of each overlap. Other walkers don't block this, or the middle of a crowd
    /// could never move; everything else does.
    pub(super) fn step_out_of_walkers(&mut self) {
        self.nearby.gather(&self.body, self.offset);
        let (mut sum, mut count) = (Vec3::ZERO, 0.0_f32);
        for other in self.nearby.neighbours().iter().filter(|it| it.rank == Rank::Walker) {
            if let Some(way) = self.way_out_of(other) {
                (sum, count) = (sum + 0.5 * way, count + 1.0);
            }
        }
        if sum == Vec3::ZERO {
            return;
        }
        // Many neighbours on one side would make it overshoot. A little of that shakes a jam loose.
        let longest = (PARTING_SPEED * self.nearby.seconds).min(self.body.longest_hop());
        let hop = (sum * self.free_axes * (2.0 / count.sqrt()).min(1.0)).clamp_length_max(longest);
        let (velocity, lowest) = (self.velocity, self.nearby.lowest);
        (self.approach, self.nearby.lowest) = (hop.length(), Rank::Heavy);
        let mut planes = Planes::default();
        if self.ground.is_some() {
            self.try_hop(hop, &mut planes);
        } else {
            self.slide(self.offset + hop, &mut planes);
        }
        (self.velocity, self.nearby.lowest, self.nearby.start) = (velocity, lowest, self.offset);
        self.touches.clear();
        self.nearby.forget();
    }

    fn way_out_of(&self, other: &Neighbour) -> Option<Vec3> {
        let (up, radius) = (self.body.up, self.body.capsule.radius);
        let nearest = nearest_place(&self.body, other, self.offset, 0.0)?;
        let depth = radius + SKIN - nearest.distance;
        // One that stands on another is parted from it by its footing.
        let is_stacked =
            self.body.is_walkable(nearest.normal) || self.body.is_walkable(-nearest.normal);
        if depth < 0.25 * SKIN || (is_stacked && depth < radius) {
            return None;
        }
        // Those in the very same place, or in one line, have no side to go to but their own.
        let (right, ahead) = up.any_orthonormal_pair();
        let side_of = |entity: Entity| {
            let side = Vec2::from_angle((entity.index_u32() % 4096) as f32 * GOLDEN_ANGLE);
            right * side.x + ahead * side.y
        };
        let own_side = (side_of(self.identity) - side_of(other.solid.body)).normalize_or(right);
        let apart = self.body.origin - other.solid.position + self.offset;
        let apart = apart.reject_from_normalized(up) + own_side * (0.1 * (depth - radius).max(0.0));
        Some(apart.normalize_or(own_side) * depth)
    }

    /// The litter that it has waded into, and how deep. The speeds are for the game's rules to use.
    pub fn litter_underfoot(&mut self) -> impl Iterator<Item = (Touch, f32)> {
        self.nearby.gather(&self.body, self.offset);
        let (body, up) = (self.body, self.body.up);
        let litter = self.nearby.neighbours().iter().filter(|it| it.rank == Rank::Litter);
        let (start, end, velocity) = (self.nearby.start, self.offset, self.velocity);
        litter.filter_map(move |litter| {
            let ClosestPoint { point, normal, distance } = nearest_place(&body, litter, end, 1.0)?;
            let depth = Some(body.capsule.radius + SKIN - distance).filter(|depth| *depth > 0.0)?;
            // From where they began, since the capsule may have passed it. Never into the floor.
            let away = nearest_place(&body, litter, start, 0.0).map_or(normal, |near| near.normal);
            let away = if away.dot(up) > 0.0 { away.reject_from_normalized(up) } else { away };
            let away = away.normalize_or(up.any_orthonormal_vector());
            let (linear, spin) = litter.twist.unwrap_or_default();
            let own = linear + spin.cross(litter.solid.position - body.origin);
            let surface = litter.solid.surface_at(point, normal);
            let (own_speed, other_speed) = (-velocity.dot(away), own.dot(away));
            let rank = Rank::Litter;
            Some((Touch { surface, rank, normal: away, own_speed, other_speed }, depth))
        })
    }
}
