//! Finds room for a walker that is inside something, stands up or turns over.

use bevy::prelude::*;

use super::{
    mover::{HOP, MAX_CONTACTS, Mover},
    planes::Planes,
    surroundings::{Firmness, Outlook, SKIN},
};
use crate::shape::Capsule;

impl Mover<'_, '_, '_, '_> {
    pub fn has_room_for(&mut self, capsule: Capsule) -> bool {
        self.around.gather(&self.outlook, self.offset);
        let outlook = Outlook { capsule, ..self.outlook };
        self.around
            .deepest(&outlook, self.offset, |_| true)
            .is_none_or(|contact| contact.depth < SKIN)
    }

    /// Leaves whatever the walker is inside. Crushed, it stays out of static things at least.
    pub fn get_free(&mut self) {
        if !self.try_to_get_free() {
            self.offset = self.escape(|_| true).0;
            self.offset = self.escape(|firmness| firmness == Firmness::Static).0;
        }
    }

    /// Changes nothing unless it succeeds.
    fn try_to_get_free(&mut self) -> bool {
        if self.around.deepest(&self.outlook, self.offset, |_| true).is_none() {
            return true;
        }
        if let Some(ground) = self.ground
            && let Some((_, Some(footing))) =
                self.fit_on_ground(self.offset, self.stride(ground.point, 0.0), &mut default())
        {
            self.stand_on(footing);
            return true;
        }
        let (offset, is_free) = self.escape(|_| true);
        if is_free {
            self.offset = offset;
        }
        is_free
    }

    /// The nearest free place, or the best one found and `false`.
    fn escape(&mut self, counts: fn(Firmness) -> bool) -> (Vec3, bool) {
        let mut planes = Planes::default();
        let mut best = (f32::INFINITY, self.offset);
        for _ in 0..2 * MAX_CONTACTS {
            let place = self.offset + planes.way_out;
            let Some(contact) = self.around.deepest(&self.outlook, place, counts) else {
                return (place, true);
            };
            if contact.depth < best.0 {
                best = (contact.depth, place);
            }
            planes.add(contact.surface.normal, contact.depth, contact);
        }
        (best.1, best.0 < SKIN)
    }

    /// Swings the capsule about its origin to a new up, unless there is no room for that.
    pub fn turn_to(&mut self, up: Vec3) -> bool {
        let before = std::mem::replace(&mut self.outlook.up, up);
        let swing = before.distance(up) * 0.5 * self.outlook.standing.height;
        let (offset, ground) = (self.offset, self.ground);
        let fits = swing < SKIN
            || (self.try_to_get_free()
                && self.offset.distance(offset) <= 2.0 * swing + HOP * self.outlook.capsule.radius);
        if !fits {
            (self.outlook.up, self.offset, self.ground) = (before, offset, ground);
        }
        fits
    }
}
