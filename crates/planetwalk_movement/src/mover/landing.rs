//! Decides whether an airborne capsule has landed on something that it ran into.

use bevy::prelude::*;

use super::{
    collider_info::{Contact, Priority},
    ground_cast::StepLimits,
    ground_snapping::Footing,
    plane_solver::PlaneSolver,
    state::Mover,
    tolerances::EDGE_LANDING_COSINE,
};

impl Mover<'_, '_> {
    /// Lands the capsule on the first contact in `planes` that it can stand on, and returns whether there was one.
    /// `planes` must hold the depenetration of the capsule at `target`.
    pub(super) fn try_land(&mut self, target: Vec3, planes: &PlaneSolver) -> bool {
        // Each contact is tested from the position at which depenetration found it.
        for index in 0..planes.len() {
            let (correction, contact) = planes.contact_at(index);
            if correction.length() > self.max_correction() {
                break;
            }
            let mut walls = PlaneSolver::default();
            if let Some(footing) = self.find_landing(target + correction, &contact, &mut walls) {
                let normal = footing.ground.normal;
                self.landing_speed = Some((contact.velocity - self.velocity).dot(normal).max(0.0));
                if contact.priority == Priority::Walker {
                    self.record_touch(&contact, normal);
                }
                self.stand_on(footing);
                self.slide_velocity(&walls);
                return true;
            }
        }
        false
    }

    /// Where the capsule stands if it lands on `contact` from `offset`, or `None` if it can't land there. `walls`
    /// receives the other contacts at that position.
    fn find_landing(
        &mut self,
        offset: Vec3,
        contact: &Contact,
        walls: &mut PlaneSolver,
    ) -> Option<Footing> {
        let (up, surface) = (self.body.up, contact.surface);
        let velocity = self.velocity - contact.swept_velocity;
        // An edge that is barely under the feet catches only a capsule that is moving onto it.
        let moves_onto_edge = surface.normal.dot(up) > EDGE_LANDING_COSINE
            && velocity.reject_from_normalized(up).dot(surface.normal) < 0.0;
        if !self.can_stand || !(self.body.is_walkable(surface.normal) || moves_onto_edge) {
            return None;
        }
        let limits = StepLimits {
            reference_point: surface.point,
            move_length: self.substep_length,
            max_up: 0.0,
            max_down: Some(0.0),
        };
        // `above_foothold` belongs to the ground that the capsule left, so zero it while testing the landing spot.
        let above_foothold = std::mem::take(&mut self.above_foothold);
        let footing =
            self.depenetrate_on_ground(offset, limits, walls).and_then(|(_, footing)| footing);
        self.above_foothold = above_foothold;
        // Limit the lift, or the capsule would pop up onto the top of something that has penetrated it.
        let max_lift = self.substep_length + self.body.capsule.radius;
        // The capsule lands only if it is moving into the ground. Over convex ground, a straight substep can head
        // away from the surface although the real, curved fall doesn't. Adding the rest of this tick's gravity
        // corrects that.
        let pending_gravity =
            if self.body.is_walkable(surface.normal) { self.pending_gravity } else { Vec3::ZERO };
        footing.filter(|footing| {
            let normal = footing.ground.normal;
            velocity.dot(normal) + pending_gravity.dot(normal).min(0.0) <= 0.0
                && (footing.offset - offset).dot(up) <= max_lift
        })
    }
}
