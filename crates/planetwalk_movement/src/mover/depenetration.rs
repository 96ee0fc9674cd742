//! Depenetration: finds the free position that is nearest to one where the capsule overlaps something.
//!
//! 1. Find the deepest overlap at the target position plus the correction so far. If there is none, stop.
//! 2. Add that contact as a plane to the [`PlaneSolver`], which gives the shortest correction for all planes so far.
//! 3. Repeat. There is no room if the planes contradict each other, if there are too many, or if the correction grows
//!    so long that it could tunnel through something.
//!
//! On the ground the correction is horizontal, and the capsule is snapped to the ground again before each test.

use bevy::prelude::*;

use super::{
    collider_info::Contact,
    ground_cast::StepLimits,
    ground_snapping::Footing,
    plane_solver::PlaneSolver,
    state::Mover,
    tolerances::{MAX_CONTACTS, MIN_GROUND_COSINE, MIN_PUSH_EFFICIENCY},
};

impl Mover<'_, '_> {
    /// The longest correction allowed in a substep, in metres. A longer one could tunnel through something.
    pub(super) fn max_correction(&self) -> f32 {
        self.substep_length + self.body.max_substep_length()
    }

    /// The free position nearest to `target`, if there is one within `max_distance`. `planes` receives the contacts
    /// that were in the way.
    pub(super) fn depenetrate(
        &mut self,
        target: Vec3,
        max_distance: f32,
        planes: &mut PlaneSolver,
    ) -> Option<Vec3> {
        planes.clear();
        for _ in 0..MAX_CONTACTS {
            let Some(contact) = self.deepest_overlap(target + planes.correction) else {
                return Some(target + planes.correction);
            };
            if !self.add_constraint(planes, contact.surface.normal, contact) {
                return None;
            }
            if planes.correction.length() > max_distance {
                // Whatever opposes the correction is also a reason why there is no room. Record it, so that crush
                // detection sees both sides of the squeeze.
                let furthest = target + planes.correction.clamp_length_max(max_distance);
                let beyond = self.deepest_overlap(furthest);
                planes.add_blocker(
                    beyond.filter(|it| it.surface.normal.dot(planes.correction) < 0.0),
                );
                return None;
            }
        }
        None
    }

    /// The free position that is horizontally nearest to `target`, at the height of the ground there, with its footing.
    /// The footing is `None` if there is no ground within `limits`. `planes` receives the contacts that were in the
    /// way.
    pub(super) fn depenetrate_on_ground(
        &mut self,
        target: Vec3,
        limits: StepLimits,
        planes: &mut PlaneSolver,
    ) -> Option<(Vec3, Option<Footing>)> {
        let up = self.body.up;
        planes.clear();
        for _ in 0..MAX_CONTACTS {
            let unsnapped = target + planes.correction;
            let footing = self.find_footing(unsnapped, limits);
            let offset = footing.map_or(unsnapped, |footing| footing.offset);
            let Some(contact) = self.deepest_overlap(offset) else {
                return Some((offset, footing));
            };
            // The capsule backs away along the ground, so the push direction allows for the ground's slope. That makes
            // a flat ceiling over a ramp act as a wall.
            let normal = contact.surface.normal;
            let floor = footing.map_or(up, |footing| footing.contact_normal);
            let push = (normal - floor * (normal.dot(up) / floor.dot(up).max(MIN_GROUND_COSINE)))
                .reject_from_normalized(up);
            if !self.add_constraint(planes, push, contact)
                || planes.correction.length() > self.max_correction()
            {
                return None;
            }
        }
        None
    }

    /// Requires the correction to clear `contact` by moving along `push`. The length of `push` is the depth that one
    /// metre of such movement clears. Returns whether a correction along the free axes satisfies all the planes.
    fn add_constraint(&self, planes: &mut PlaneSolver, push: Vec3, contact: Contact) -> bool {
        let (direction, efficiency) = self.freedom.project(push).normalize_and_length();
        if efficiency <= MIN_PUSH_EFFICIENCY {
            planes.add_blocker(Some(contact));
            return false;
        }
        planes.add(direction, contact.depth / efficiency, contact)
    }
}
