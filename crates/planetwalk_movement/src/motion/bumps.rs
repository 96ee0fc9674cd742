//! What running into something does to a walker's velocity, and to that thing.

use avian3d::character_controller::move_and_slide::project_velocity;
use bevy::prelude::*;
use planetwalk_core::SurfaceHit;

use super::{mover::Mover, planes::Planes, surroundings::Contact};

impl Mover<'_, '_, '_, '_> {
    /// Gives up a hop to `target` for which no free place was found.
    pub fn stop(&mut self, target: Vec3) {
        if let Some(contact) = self.around.deepest(&self.outlook, target, |_| true) {
            self.note(contact.surface);
            self.wall.get_or_insert(contact.surface);
        }
        self.velocity = Vec3::ZERO;
        self.blockers.clear();
    }

    fn note(&mut self, surface: SurfaceHit) {
        let is_overhead = surface.normal.dot(self.outlook.up) < -0.5;
        *if is_overhead { &mut self.ceiling } else { &mut self.wall } = Some(surface);
    }

    /// Takes from the velocity what the planes don't allow.
    pub fn collide(&mut self, planes: &Planes) {
        let up = self.outlook.up;
        self.blockers.clear();
        for (normal, contact) in planes.active() {
            self.note(contact.surface);
            if self.ground.is_some() {
                self.wall.get_or_insert(contact.surface);
            }
            let giving_way = self.push(normal, contact);
            if giving_way > 0.0 {
                self.velocity += normal * (-self.velocity.dot(normal) - giving_way).max(0.0);
                continue;
            }
            self.blockers.extend(Dir3::new(normal));
            // Running into steep ground must not throw the walker up it.
            if self.can_stand
                && normal.dot(up) > 0.0
                && let Some(away) = normal.reject_from_normalized(up).try_normalize()
            {
                self.velocity -= away * self.velocity.dot(away).min(0.0);
            }
        }
        if !self.blockers.is_empty() {
            self.velocity = project_velocity(self.velocity, &self.blockers);
        }
    }

    /// Pushes the contact's body if it is dynamic, and returns how fast it then gives way.
    fn push(&mut self, normal: Vec3, contact: &Contact) -> f32 {
        let entity = contact.surface.body;
        let Some(body) = self.around.scene.bodies.get(entity) else {
            return 0.0;
        };
        let point = self.outlook.origin + contact.surface.point;
        // Spin counts only along the surface's own normal: a rolling ball is no faster for it.
        let spinning = (body.velocity_at(point) - body.velocity).dot(contact.surface.normal);
        let retreat = (self.frame_velocity - body.velocity).dot(normal) - spinning;
        if !body.mass.is_finite() {
            // Ground that spins differs a little in velocity from point to point.
            return if retreat > 0.5 { retreat } else { 0.0 };
        }
        let given = self
            .pushed
            .iter()
            .find(|(pushed, _)| *pushed == entity)
            .map(|(_, impulse)| impulse.length());
        let impulse = given.unwrap_or_else(|| {
            let impulse =
                (body.mass * (-self.velocity.dot(normal) - retreat)).clamp(0.0, self.push_limit);
            self.pushed.push((entity, -normal * impulse));
            impulse
        });
        retreat + impulse / body.mass
    }
}
