//! Crush detection, and what happens when a substep finds no free position.
//!
//! 1. The capsule gives up its own move, and tries to keep its position relative to the blocker with the highest
//!    priority.
//! 2. If there is no room for that either, colliders are closing in on it. The contact with the lowest [`Priority`]
//!    loses: that side of its collider may overlap the capsule for the rest of the tick.
//! 3. That collider still pushes the capsule toward the others, but can't push it into them. So a piston never
//!    pushes the capsule through a wall.
//! 4. If that collider is one that can push, and another surface opposes it, that is reported as a [`Crush`].

use bevy::prelude::*;

use super::{
    collider_info::{Contact, Priority},
    plane_solver::PlaneSolver,
    state::{Crush, Mover},
    tolerances::CRUSH_COSINE,
};

/// A collider that overlaps the capsule pushes it away at no less than this speed in m/s, where there is room.
const MIN_PUSH_OUT_SPEED: f32 = 3.0;

impl Mover<'_, '_> {
    /// The displacement by which the colliders that overlap the capsule push it in a substep of `seconds`. This also
    /// removes the capsule's velocity into the deepest of them.
    pub(super) fn push_from_allowed_overlaps(&mut self, seconds: f32) -> Vec3 {
        let target = self.offset + self.velocity * seconds;
        let Some(contact) = self.nearby.deepest_allowed_overlap(&self.body, target) else {
            return Vec3::ZERO;
        };
        let normal = self.freedom.project(contact.surface.normal);
        let normal = match self.ground {
            Some(_) => normal.reject_from_normalized(self.body.up),
            None => normal,
        };
        self.velocity -= normal * self.velocity.dot(normal).min(0.0);
        let speed = contact.swept_velocity.length().max(MIN_PUSH_OUT_SPEED);
        normal * contact.depth.min(speed * seconds).min(self.body.max_substep_length())
    }

    /// Abandons the capsule's own move, and moves it along with `blocker` by `displacement`. Returns `false` and
    /// changes nothing if there is no room for that.
    pub(super) fn try_move_with(
        &mut self,
        blocker: &Contact,
        displacement: Vec3,
        planes: &mut PlaneSolver,
    ) -> bool {
        let (old_velocity, start) = (self.velocity, self.offset);
        self.velocity =
            self.freedom.project(blocker.swept_velocity).clamp_length_max(old_velocity.length());
        let was_grounded = self.ground.is_some();
        if !self.try_move(displacement, planes) {
            if !was_grounded || !self.try_move_ignoring_ground(start + displacement, planes) {
                self.velocity = old_velocity;
                return false;
            }
            // Stay grounded only if the capsule reached its target exactly and isn't being crushed.
            self.ground =
                self.ground.filter(|_| self.offset == start + displacement && self.crush.is_none());
        }
        // Put the old velocity back for a moment, so that the touch records the speed from before the collision.
        let new_velocity = std::mem::replace(&mut self.velocity, old_velocity);
        self.record_touch(blocker, blocker.surface.normal);
        self.velocity = new_velocity;
        self.wall.get_or_insert(blocker.surface);
        self.is_wedged |= !was_grounded;
        true
    }

    /// Lets the contact with the lowest priority overlap the capsule for the rest of the tick, and records a crush if
    /// another contact opposes it. Among equal priorities the first contact loses, which is the deepest one.
    pub(super) fn allow_overlap_with_lowest_priority(&mut self, planes: &PlaneSolver) {
        let Some(loser) = planes.contacts().min_by_key(|contact| contact.priority) else {
            return;
        };
        let by = loser.surface;
        self.nearby.allowed_overlaps.push(by);
        let alignment = |contact: &&Contact| contact.surface.normal.dot(by.normal);
        let against = planes.contacts().min_by(|a, b| alignment(a).total_cmp(&alignment(b)));
        if let Some(against) = against.filter(|contact| alignment(contact) < CRUSH_COSINE)
            && loser.priority >= Priority::Heavy
        {
            self.crush.get_or_insert(Crush { by, against: against.surface, depth: 0.0 });
        }
    }

    /// After the last substep, records which body still overlaps the capsule, and how deeply.
    pub(super) fn measure_crush(&mut self) {
        let contact = self.nearby.deepest_allowed_overlap(&self.body, self.offset);
        self.intruder =
            contact.filter(|it| it.priority < Priority::World).map(|it| it.surface.body);
        if let (Some(crush), Some(contact)) = (&mut self.crush, contact) {
            crush.depth = contact.depth;
        }
    }
}
