//! Trial moves, in which nothing else moves and no time passes.

use bevy::prelude::*;

use super::{body::SKIN, planes::Planes, walk::Mover};

impl Mover<'_, '_> {
    pub fn is_clear(&mut self) -> bool {
        self.has_room_for(self.body.capsule)
    }

    /// The shortest way out of what it is deepest inside, unless it is clear.
    pub fn way_out(&mut self) -> Option<Vec3> {
        let contact = self.deepest(self.offset).filter(|contact| contact.depth >= SKIN)?;
        Some(contact.surface.normal * contact.depth)
    }

    /// Heads for the offset `goal` on the ground, and stands up along `up_at` each offset. Returns whether it gets
    /// there by a way that is not much longer than the straight one. Its hops are `pace` times the longest.
    pub fn walk_to(&mut self, goal: Vec3, pace: f32, up_at: impl Fn(Vec3) -> Option<Dir3>) -> bool {
        /// It is there within these shares of its radius, across up and along it.
        const THERE: (f32, f32) = (0.1, 0.7);
        const DETOUR: f32 = 1.6;
        let (hop, radius) = (pace * self.body.longest_hop(), self.body.capsule.radius);
        for _ in 0..3 + (DETOUR * goal.length() / hop) as u16 {
            let (before, left) = (self.offset, goal - self.offset);
            let way = left.reject_from_normalized(self.body.up);
            if way.length() < THERE.0 * radius {
                return left.length() < THERE.1 * radius;
            }
            self.velocity = way.clamp_length_max(hop);
            self.approach = self.velocity.length();
            self.hop(1.0);
            let has_moved = self.offset.distance(before) > 0.1 * THERE.0 * radius;
            if !(has_moved
                && self.ground.is_some()
                && up_at(self.offset).is_some_and(|up| self.turn_to(*up)))
            {
                return false;
            }
        }
        false
    }

    /// How far the capsule gets along `path` without sliding, as a share of it. What stops it is
    /// left in `wall`.
    pub fn sweep(&mut self, path: Vec3) -> f32 {
        const HALVINGS: u8 = 12;
        let approach = self.nearby.longest_approach(&self.body, Vec3::ZERO, path);
        let hops = (approach / self.body.longest_hop()).ceil().clamp(1.0, u16::MAX.into());
        let mut is_free = |share: f32| {
            let contact = self.deepest(path * share).filter(|it| it.depth > 0.25 * SKIN);
            self.wall = contact.map(|contact| contact.surface).or(self.wall);
            contact.is_none()
        };
        let shares = (0..=hops as u16).map(|hop| f32::from(hop) / hops);
        let Some(mut blocked) = { shares }.find(|share| !is_free(*share)) else {
            return 1.0;
        };
        let mut free = (blocked - hops.recip()).max(0.0);
        for _ in 0..HALVINGS {
            let middle = free.midpoint(blocked);
            *if is_free(middle) { &mut free } else { &mut blocked } = middle;
        }
        free
    }

    /// Lets the capsule fall by up to `drop`, and stand on what stops it if it can.
    pub fn let_down(&mut self, drop: Vec3) {
        self.offset = drop * self.sweep(drop);
        if self.wall.take().is_some() {
            let (start, hop) = (self.offset, drop.normalize_or_zero() * SKIN);
            (self.velocity, self.approach) = (hop, SKIN);
            self.try_hop(hop, &mut Planes::default());
            self.wall = None;
            self.offset = if self.ground.is_some() { self.offset } else { start };
        }
    }

    /// Walks along `path` for as long as there is ground.
    pub fn walk_along(&mut self, path: Vec3) {
        let hops = (path.length() / self.body.longest_hop()).ceil().clamp(1.0, u16::MAX.into());
        self.approach = path.length() / hops;
        for _ in 0..hops as u16 {
            self.velocity = path;
            if self.ground.is_some() {
                self.hop(hops.recip());
            }
        }
    }
}
