//! Finds room for a capsule that is inside something, grows or turns over.

use bevy::prelude::*;
use planetwalk_core::math::shortest_arc;
use smallvec::SmallVec;

use super::{
    body::{Body, SKIN},
    neighbour::Rank,
    planes::{MAX_CONTACTS, Planes},
    walk::Mover,
};
use crate::capsule::Capsule;

/// A buried capsule looks for the surface this many of its heights above it.
const DIGGING_REACH: f32 = 4.0;

impl Mover<'_, '_> {
    /// How deep `capsule` would be inside anything, or zero.
    pub fn overlap_of(&mut self, capsule: Capsule) -> f32 {
        let body = Body { capsule, ..self.body };
        self.nearby.deepest(&body, self.offset).map_or(0.0, |contact| contact.depth.max(0.0))
    }

    pub fn has_room_for(&mut self, capsule: Capsule) -> bool {
        self.overlap_of(capsule) < SKIN
    }

    /// Changes to `capsule`, and moves aside for it, unless there is no room.
    pub fn grow_to(&mut self, capsule: Capsule) -> bool {
        let old = self.body.capsule;
        let growth = (capsule.feet - old.feet).abs().max((capsule.top() - old.top()).abs());
        self.change_by_degrees(growth, |body, share| {
            body.capsule.feet = old.feet.lerp(capsule.feet, share);
            body.capsule.height = old.height.lerp(capsule.height, share);
        })
    }

    /// Swings the capsule about its origin to a new up, unless there is no room for that.
    pub fn turn_to(&mut self, up: Vec3) -> bool {
        let (old, capsule) = (self.body.up, self.body.capsule);
        let swing = old.distance(up) * capsule.bottom().abs().max(capsule.top().abs());
        // So small an overlap is left to the next hop.
        if swing < 0.5 * SKIN {
            self.body.up = up;
            return true;
        }
        self.change_by_degrees(swing, |body, share| {
            let partly = (Quat::IDENTITY.slerp(shortest_arc(old, up), share) * old).normalize();
            body.up = if share == 1.0 { up } else { partly };
        })
    }

    /// Makes a change that moves the capsule's ends by `distance`, in steps too short to lead through
    /// anything. Changes nothing unless it succeeds.
    fn change_by_degrees(&mut self, distance: f32, change: impl Fn(&mut Body, f32)) -> bool {
        let before = (self.body, self.offset, self.velocity, self.ground, self.above_foothold);
        let steps = (distance / self.body.longest_hop()).ceil().clamp(1.0, u8::MAX.into());
        self.approach = distance / steps;
        let has_room = (1..=steps as u8).all(|step| {
            change(&mut self.body, f32::from(step) / steps);
            self.step_aside()
        });
        self.velocity = before.2;
        if !has_room {
            (self.body, self.offset, _, self.ground, self.above_foothold) = before;
        }
        has_room
    }

    fn step_aside(&mut self) -> bool {
        if self.deepest(self.offset).is_none() {
            return true;
        }
        let mut planes = Planes::default();
        if let Some(ground) = self.ground
            && let Some((_, Some(footing))) =
                self.fit_on_ground(self.offset, self.stride(ground.point, 0.0), &mut planes)
        {
            self.stand_on(footing);
            return true;
        }
        let free = self.free_place(self.offset, self.longest_way_out(), &mut planes);
        self.offset = free.unwrap_or(self.offset);
        free.is_some()
    }

    /// The nearest free place to `target`, if there is one within `reach`.
    pub(super) fn free_place(
        &mut self,
        target: Vec3,
        reach: f32,
        planes: &mut Planes,
    ) -> Option<Vec3> {
        planes.clear();
        for _ in 0..MAX_CONTACTS {
            let Some(contact) = self.deepest(target + planes.way_out) else {
                return Some(target + planes.way_out);
            };
            if !self.demand(planes, contact.surface.normal, contact) {
                return None;
            }
            if planes.way_out.length() > reach {
                // Whatever lies that way belongs to the reason why there is no room.
                let furthest = target + planes.way_out.clamp_length_max(reach);
                let beyond = self.deepest(furthest);
                planes.blame(beyond.filter(|it| it.surface.normal.dot(planes.way_out) < 0.0));
                return None;
            }
        }
        None
    }

    /// Leaves the firm things that it began the tick inside, as after being placed there. It never
    /// goes through anything else for that.
    pub(super) fn escape(&mut self) -> bool {
        let before = (self.nearby.time, self.nearby.lowest);
        (self.nearby.time, self.nearby.lowest) = (0.0, Rank::Heavy);
        let free = self.find_escape();
        (self.nearby.time, self.nearby.lowest) = before;
        if let Some(free) = free {
            (self.offset, self.nearby.start, self.ground) = (free, free, None);
            self.nearby.forget();
        }
        free.is_some()
    }

    fn find_escape(&mut self) -> Option<Vec3> {
        let (start, body) = (self.offset, self.body);
        let depth = Some(self.deepest(start)?.depth).filter(|depth| *depth > 2.0 * SKIN)?;
        let is_inside = |part| body.nearest(part, start).distance < body.capsule.radius - SKIN;
        let parts = self.nearby.within_reach().map(|(_, obstacle)| &obstacle.part);
        let inside: SmallVec<[Entity; 4]> =
            parts.filter(|part| is_inside(part)).map(|part| part.collider).collect();

        let free = self.free_place(start, f32::INFINITY, &mut default()).or_else(|| {
            // Among tiles or voxels, the shortest way out of each leads into the next.
            let steps = if depth > body.capsule.radius { DIGGING_REACH } else { 0.0 };
            let steps = (steps * body.capsule.height / body.longest_hop()).min(u8::MAX.into());
            let mut above = (1..=steps as u8)
                .map(|step| start + body.up * (f32::from(step) * body.longest_hop()));
            above.find(|place| self.deepest(*place).is_none())
        })?;
        let (direction, distance) = (free - start).normalize_and_length();
        let way = (start + body.up * body.capsule.middle(), direction, distance);
        let crossed = self.nearby.cast_ray(&body, way, |it| !inside.contains(&it.solid.entity));
        crossed.is_none().then_some(free)
    }
}
