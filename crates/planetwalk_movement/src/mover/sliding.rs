//! What running into something does to the capsule's velocity.

use avian3d::character_controller::move_and_slide::project_velocity;
use bevy::prelude::*;

use super::{planes::Planes, walk::Mover};

/// Surfaces whose speeds differ by less than this, in m/s, move as one.
const SAME_SPEED: f32 = 1e-3;
/// A surface whose normal has less than this along up is a ceiling.
const OVERHEAD: f32 = -0.5;

impl Mover<'_, '_> {
    /// Takes from the velocity what the planes don't allow.
    pub(super) fn collide(&mut self, planes: &Planes) {
        let up = self.body.up;
        self.blockers.clear();
        // The firmest has the last word, and the velocity is projected in its frame.
        let firmest = planes.active().map(|(_, contact)| contact).max_by_key(|it| it.rank);
        let base = firmest.filter(|it| it.gives_speed).map_or(Vec3::ZERO, |it| it.velocity);
        self.blocker_velocity = base;
        for (normal, contact) in planes.active() {
            let is_overhead = contact.surface.normal.dot(up) < OVERHEAD;
            *if is_overhead { &mut self.ceiling } else { &mut self.wall } = Some(contact.surface);
            if self.ground.is_some() {
                self.wall.get_or_insert(contact.surface);
            }
            self.record_touch(contact, normal);

            let speed = contact.velocity.dot(normal);
            let least = if contact.gives_speed { speed } else { speed.min(0.0) };
            if (least - base.dot(normal)).abs() > SAME_SPEED {
                self.velocity += normal * (least - self.velocity.dot(normal)).max(0.0);
                continue;
            }
            self.blockers.extend(Dir3::new(normal));
            // Running into steep ground must not throw the capsule up it.
            if self.can_stand
                && normal.dot(up) > 0.0
                && let Some(away) = normal.reject_from_normalized(up).try_normalize()
            {
                self.velocity -= away * (self.velocity - base).dot(away).min(0.0);
            }
        }
        self.slide_along_blockers();
    }

    pub(super) fn slide_along_blockers(&mut self) {
        if self.blockers.is_empty() {
            return;
        }
        let base = self.blocker_velocity;
        self.velocity = base + project_velocity(self.velocity - base, &self.blockers);
        if self.ground.is_none() && self.blockers.len() > 1 {
            let fall = project_velocity(-self.body.up, &self.blockers);
            self.is_wedged = fall.length() < self.body.slope.sin;
        }
    }
}
