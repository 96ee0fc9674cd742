//! One substep, on the ground or in the air: move the capsule, depenetrate it, and slide its velocity.

use bevy::prelude::*;
use planetwalk_collision::SurfaceHit;

use super::{
    body::slope_rise,
    collider_info::Priority,
    ground_cast::StepLimits,
    ground_snapping::{Footing, is_same_contact},
    plane_solver::PlaneSolver,
    state::Mover,
    step_climbing::step_lift,
    tolerances::CREST_SPEED,
};

/// The most attempts at one substep. After each failed attempt, the capsule either escapes from inside a collider, or
/// lets one side of a collider overlap it.
const MAX_ATTEMPTS: usize = 6;

impl Mover<'_, '_> {
    /// Advances the capsule by its velocity for `seconds`. Where there is no room for that, it falls back on
    /// [escaping](super::escape), and then on the [rules for a squeeze](super::crush).
    pub(super) fn substep(&mut self, seconds: f32) {
        if let Some(ground) = &mut self.ground {
            ground.point += self.ground_velocity * seconds;
        }
        let mut planes = PlaneSolver::default();
        for _ in 0..MAX_ATTEMPTS {
            let push = self.push_from_allowed_overlaps(seconds);
            if self.try_move(self.velocity * seconds + push, &mut planes) {
                return;
            }
            if std::mem::take(&mut self.can_escape) && self.try_escape() {
                continue;
            }
            let Some(&blocker) = planes.contacts().rev().max_by_key(|contact| contact.priority)
            else {
                return;
            };
            // Move the capsule along with the blocker. If that fails, retry without `push`, since a collider must not
            // be allowed to overlap the capsule merely because `push` drove the capsule into it.
            let carried = self.freedom.project(blocker.swept_velocity) * seconds;
            if self.try_move_with(&blocker, carried + push, &mut planes)
                || (push != Vec3::ZERO && self.try_move_with(&blocker, carried, &mut planes))
            {
                return;
            }
            self.allow_overlap_with_lowest_priority(&planes);
        }
        // Every attempt failed. Move the capsule along with the world geometry that it touches, or else stop it.
        let level = planes.contacts().find(|contact| contact.priority == Priority::World);
        self.velocity =
            level.map_or(Vec3::ZERO, |contact| self.freedom.project(contact.swept_velocity));
        self.offset += self.velocity * seconds;
    }

    /// Moves the capsule by `displacement`, or as near to that as collisions allow. Returns `false` and changes
    /// nothing if there is no free position nearby. Either way, `planes` holds the contacts that were in the way.
    pub(super) fn try_move(&mut self, displacement: Vec3, planes: &mut PlaneSolver) -> bool {
        match self.ground {
            Some(ground) => self.try_move_on_ground(displacement, ground, planes),
            None => self.try_move_in_air(displacement, planes),
        }
    }

    /// Moves a capsule that stands on `ground`. It follows slopes and stairs, or becomes airborne if the ground ends.
    fn try_move_on_ground(
        &mut self,
        displacement: Vec3,
        ground: SurfaceHit,
        planes: &mut PlaneSolver,
    ) -> bool {
        let (up, start, ground_velocity) = (self.body.up, self.offset, self.ground_velocity);
        // Stepping up may hit a ceiling, and snapping down may wedge the capsule in a crack. So if there is no room,
        // retry without stepping up, and then without snapping down either.
        let full = self.step_limits(ground.point, self.substep_length);
        let no_step_up = StepLimits { max_up: 0.0, ..full };
        let attempts = [full, no_step_up, StepLimits { max_down: None, ..no_step_up }];
        let Some((offset, footing)) = attempts
            .into_iter()
            .find_map(|limits| self.depenetrate_on_ground(start + displacement, limits, planes))
        else {
            return false;
        };
        self.slide_velocity(planes);
        let climb_speed =
            |ground: SurfaceHit| slope_rise(self.velocity - ground_velocity, ground.normal, up);
        let is_crest =
            |footing: &Footing| climb_speed(ground) - climb_speed(footing.ground) > CREST_SPEED;
        let Some(footing) = footing.filter(|it| self.snaps_to_ground || !is_crest(it)) else {
            // With snapping off, the capsule keeps the vertical speed that the slope gave it, as off a ramp.
            if !self.snaps_to_ground {
                self.velocity += up * climb_speed(ground);
            }
            (self.offset, self.ground, self.ground_velocity) = (offset, None, Vec3::ZERO);
            return true;
        };
        if footing.offset == start && is_same_contact(&footing.ground, &ground) {
            return true;
        }
        self.stand_on(footing);
        self.step_lift +=
            step_lift(self.offset - start, displacement, ground.normal, footing.ground.normal, up);
        true
    }

    /// Moves an airborne capsule, and lands it if it hits ground.
    fn try_move_in_air(&mut self, displacement: Vec3, planes: &mut PlaneSolver) -> bool {
        let target = self.offset + displacement;
        let free = self.depenetrate(target, self.max_correction(), planes);
        self.try_land(target, planes) || self.finish_move(free, planes)
    }

    /// Moves the capsule to the free position nearest to `target`, without landing or snapping. Returns `false` if
    /// there is none.
    pub(super) fn try_move_ignoring_ground(
        &mut self,
        target: Vec3,
        planes: &mut PlaneSolver,
    ) -> bool {
        let free = self.depenetrate(target, self.max_correction(), planes);
        self.finish_move(free, planes)
    }

    /// Moves the capsule to `free` and slides its velocity along `planes`. Returns `false` if `free` is `None`.
    fn finish_move(&mut self, free: Option<Vec3>, planes: &PlaneSolver) -> bool {
        if let Some(free) = free {
            self.offset = free;
            self.slide_velocity(planes);
        }
        free.is_some()
    }
}
