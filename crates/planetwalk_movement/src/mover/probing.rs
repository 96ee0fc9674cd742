//! Trial moves, in which nothing else moves and no time passes.

use bevy::prelude::*;

use super::{body::SKIN, planes::Planes, walk::Mover};

impl Mover<'_, '_> {
    pub fn is_clear(&mut self) -> bool {
        self.has_room_for(self.body.capsule)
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
