//! A hop for which there is no room.
//!
//! The capsule first tries to stay where it is, beside whatever stopped it. If things close in so that
//! it can't, the one of the lowest rank gives up its claim for this tick. It still presses the capsule
//! toward the others, but can't push it into them. So a piston never pushes it through a wall.

use bevy::prelude::*;

use super::{
    neighbour::{Contact, Rank},
    planes::Planes,
    walk::{Crush, Mover},
};

/// How many sides of things may give up their claim in one hop.
const MAX_WAIVERS: usize = 6;
/// What has given up its claim presses the capsule away at least this fast, in m/s.
const PRESSING_SPEED: f32 = 3.0;
/// Two surfaces squeeze the capsule if their normals oppose each other by this cosine.
const OPPOSED: f32 = -0.1;

impl Mover<'_, '_> {
    pub(super) fn hop(&mut self, seconds: f32) {
        if let Some(ground) = &mut self.ground {
            ground.point += self.ground_drift * seconds;
        }
        let mut planes = Planes::default();
        for _ in 0..MAX_WAIVERS {
            let pressed = self.pressure(seconds);
            if self.try_hop(self.velocity * seconds + pressed, &mut planes) {
                return;
            }
            if std::mem::take(&mut self.escapes) && self.escape() {
                continue;
            }
            let Some(&firmest) = planes.contacts().rev().max_by_key(|contact| contact.rank) else {
                return;
            };
            // Being pressed into a corner is no reason for that corner to give way.
            let along = firmest.drift * seconds;
            if self.stay_beside(&firmest, along + pressed, &mut planes)
                || (pressed != Vec3::ZERO && self.stay_beside(&firmest, along, &mut planes))
            {
                return;
            }
            self.waive_weakest(&planes);
        }
        // Nothing helps, so it at least keeps its place in the level.
        let fixed = planes.contacts().find(|contact| contact.rank == Rank::Fixed);
        self.velocity = fixed.map_or(Vec3::ZERO, |contact| contact.drift);
        self.offset += self.velocity * seconds;
    }

    /// How far those that have given up their claim push the capsule in this hop.
    fn pressure(&mut self, seconds: f32) -> Vec3 {
        let target = self.offset + self.velocity * seconds;
        let Some(contact) = self.nearby.deepest_waived(&self.body, target) else {
            return Vec3::ZERO;
        };
        let normal = contact.surface.normal;
        let normal = match self.ground {
            Some(_) => normal.reject_from_normalized(self.body.up),
            None => normal,
        };
        self.velocity -= normal * self.velocity.dot(normal).min(0.0);
        let speed = contact.drift.length().max(PRESSING_SPEED);
        normal * contact.depth.min(speed * seconds).min(self.body.longest_hop())
    }

    /// Gives up its own move, and goes along with `blocker` if there is room for that.
    fn stay_beside(&mut self, blocker: &Contact, hop: Vec3, planes: &mut Planes) -> bool {
        let (before, start) = (self.velocity, self.offset);
        self.velocity = blocker.drift.clamp_length_max(before.length());
        let was_grounded = self.ground.is_some();
        if !self.try_hop(hop, planes) {
            if !was_grounded || !self.slide(start + hop, planes) {
                self.velocity = before;
                return false;
            }
            // It was squeezed off its ground.
            self.ground =
                self.ground.filter(|_| self.offset == start + hop && self.crush.is_none());
        }
        let after = std::mem::replace(&mut self.velocity, before);
        self.record_touch(blocker, blocker.surface.normal);
        self.velocity = after;
        self.wall.get_or_insert(blocker.surface);
        self.is_wedged |= !was_grounded;
        true
    }

    /// Among equals that is the one found first, which is the deepest.
    fn waive_weakest(&mut self, planes: &Planes) {
        let Some(weakest) = planes.contacts().min_by_key(|contact| contact.rank) else {
            return;
        };
        let by = weakest.surface;
        self.nearby.waived.push(by);
        let opposition = |contact: &&Contact| contact.surface.normal.dot(by.normal);
        let against = planes.contacts().min_by(|a, b| opposition(a).total_cmp(&opposition(b)));
        if let Some(against) = against.filter(|contact| opposition(contact) < OPPOSED)
            && weakest.rank >= Rank::Heavy
        {
            self.crush.get_or_insert(Crush { by, against: against.surface, depth: 0.0 });
        }
    }

    pub(super) fn measure_crush(&mut self) {
        let contact = self.nearby.deepest_waived(&self.body, self.offset);
        self.intruder = contact.filter(|it| it.rank < Rank::Fixed).map(|it| it.surface.body);
        if let (Some(crush), Some(contact)) = (&mut self.crush, contact) {
            crush.depth = contact.depth;
        }
    }
}
