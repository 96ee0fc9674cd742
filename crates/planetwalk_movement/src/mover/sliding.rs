//! Sliding: removes the part of the capsule's velocity that points into the surfaces that it ran into.

use avian3d::character_controller::move_and_slide::project_velocity;
use bevy::prelude::*;

use super::{plane_solver::PlaneSolver, state::Mover, tolerances::SAME_SPEED_TOLERANCE};

impl Mover<'_, '_> {
    /// Slides the velocity along the planes that pushed the capsule, and records them as walls, ceilings and touches.
    pub(super) fn slide_velocity(&mut self, planes: &PlaneSolver) {
        let up = self.body.up;
        self.slide_normals.clear();
        // The dominant surface is the one with the highest priority. The capsule's velocity is projected relative to
        // it after all other adjustments, so that it wins any conflict.
        let dominant = planes.active().map(|(_, contact)| contact).max_by_key(|it| it.priority);
        let surface_velocity =
            dominant.filter(|it| it.imparts_velocity).map_or(Vec3::ZERO, |it| it.velocity);
        self.slide_surface_velocity = surface_velocity;
        for (normal, contact) in planes.active() {
            let is_ceiling = self.body.is_ceiling(contact.surface.normal);
            *if is_ceiling { &mut self.ceiling } else { &mut self.wall } = Some(contact.surface);
            // On the ground a ceiling blocks horizontal movement, so it also counts as a wall.
            if self.ground.is_some() {
                self.wall.get_or_insert(contact.surface);
            }
            self.record_touch(contact, normal);

            // One projection can handle only surfaces that move with the dominant one. Any other surface sets a
            // minimum on the capsule's speed along its normal instead.
            let speed = contact.velocity.dot(normal);
            let min_speed = if contact.imparts_velocity { speed } else { speed.min(0.0) };
            if (min_speed - surface_velocity.dot(normal)).abs() > SAME_SPEED_TOLERANCE {
                self.velocity += normal * (min_speed - self.velocity.dot(normal)).max(0.0);
                continue;
            }
            self.slide_normals.extend(Dir3::new(normal));
            // Remove the horizontal speed into a steep slope first, or the projection would launch the capsule up it.
            if self.can_stand
                && normal.dot(up) > 0.0
                && let Some(away) = normal.reject_from_normalized(up).try_normalize()
            {
                self.velocity -= away * (self.velocity - surface_velocity).dot(away).min(0.0);
            }
        }
        self.project_onto_slide_planes();
    }

    /// Projects the velocity so that it points into none of the surfaces that blocked the latest substep, and checks
    /// whether an airborne capsule is wedged between them.
    pub(super) fn project_onto_slide_planes(&mut self) {
        if self.slide_normals.is_empty() {
            return;
        }
        let surface_velocity = self.slide_surface_velocity;
        self.velocity = surface_velocity
            + project_velocity(self.velocity - surface_velocity, &self.slide_normals);
        if self.ground.is_none() && self.slide_normals.len() > 1 {
            // The capsule is wedged if the crease between the surfaces is no steeper than a walkable slope.
            let fall = project_velocity(-self.body.up, &self.slide_normals);
            self.is_wedged = fall.length() < self.body.max_slope.sin;
        }
    }
}
