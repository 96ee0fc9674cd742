//! Changes the capsule's height or its up direction, and pushes it aside to make room for that.

use bevy::prelude::*;
use planetwalk_core::math::shortest_arc;

use super::{
    body::MoverBody,
    collider_info::Priority,
    plane_solver::PlaneSolver,
    state::Mover,
    tolerances::{NEGLIGIBLE_SWING, SKIN},
};
use crate::stance::capsule::Capsule;

/// A capsule that can be turned and resized where there is room.
pub(crate) trait Reshape {
    /// Whether the capsule stands on ground.
    fn is_grounded(&self) -> bool;

    /// Changes to `capsule`, moving aside if necessary. Returns `false` and changes nothing if there is no room.
    fn try_resize(&mut self, capsule: Capsule) -> bool;

    /// Rotates the capsule about its origin until its axis is `up`, moving aside if necessary. Returns `false` and
    /// changes nothing if there is no room.
    fn try_rotate_to(&mut self, up: Vec3) -> bool;
}

impl Reshape for Mover<'_, '_> {
    fn is_grounded(&self) -> bool {
        self.ground.is_some()
    }

    fn try_resize(&mut self, capsule: Capsule) -> bool {
        let old = self.body.capsule;
        let growth = (capsule.feet - old.feet).abs().max((capsule.top() - old.top()).abs());
        self.try_change_in_substeps(
            growth + (capsule.radius - old.radius).abs(),
            |body, fraction| {
                body.capsule.radius = old.radius + (capsule.radius - old.radius) * fraction;
                body.capsule.feet = old.feet.lerp(capsule.feet, fraction);
                body.capsule.height = old.height.lerp(capsule.height, fraction);
            },
        )
    }

    fn try_rotate_to(&mut self, up: Vec3) -> bool {
        let (old, swing) = (self.body.up, self.body.swing_to(up));
        if swing < NEGLIGIBLE_SWING {
            self.body.up = up;
            return true;
        }
        self.try_change_in_substeps(swing, |body, fraction| {
            let partial = (Quat::IDENTITY.slerp(shortest_arc(old, up), fraction) * old).normalize();
            body.up = if fraction == 1.0 { up } else { partial };
        })
    }
}

impl Mover<'_, '_> {
    /// How deeply `capsule` would penetrate anything at the current position, in metres and including the skin. The
    /// result is zero if it would be clear.
    pub fn penetration_depth(&mut self, capsule: Capsule) -> f32 {
        let body = MoverBody { capsule, ..self.body };
        self.nearby.deepest_overlap(&body, self.offset).map_or(0.0, |it| it.depth.max(0.0))
    }

    /// Whether `capsule` fits at the current position, with nothing but its skin overlapping.
    pub fn has_room_for(&mut self, capsule: Capsule) -> bool {
        self.penetration_depth(capsule) < SKIN
    }

    /// Applies a `change` that moves the capsule's ends by `distance`, in substeps too short to tunnel. `change` is
    /// given the fraction to apply, which rises to 1. The body is put back if any substep finds no room.
    fn try_change_in_substeps(
        &mut self,
        distance: f32,
        change: impl Fn(&mut MoverBody, f32),
    ) -> bool {
        let Self { body, offset, velocity, ground, above_foothold, .. } = *self;
        let substeps = (distance / body.max_substep_length()).ceil().clamp(1.0, u8::MAX.into());
        self.substep_length = distance / substeps;
        let squeeze = self.squeeze_depth();
        let has_room = (1..=substeps as u8).all(|substep| {
            change(&mut self.body, f32::from(substep) / substeps);
            self.try_make_room() && self.squeeze_depth() <= squeeze
        });
        self.velocity = velocity;
        if !has_room {
            (self.body, self.offset) = (body, offset);
            (self.ground, self.above_foothold) = (ground, above_foothold);
        }
        has_room
    }

    /// How deeply the capsule is in level geometry that squeezes it, in metres. Depenetration ignores such a collider for
    /// the rest of the tick, but it is no room to turn or grow into.
    fn squeeze_depth(&mut self) -> f32 {
        let contact = self.nearby.deepest_allowed_overlap(&self.body, self.offset);
        contact.filter(|it| it.priority == Priority::World).map_or(0.0, |it| it.depth)
    }

    /// Depenetrates the capsule where it is, keeping it on its ground if possible. Returns whether it ends up clear.
    fn try_make_room(&mut self) -> bool {
        if self.deepest_overlap(self.offset).is_none() {
            return true;
        }
        let mut planes = PlaneSolver::default();
        if let Some(ground) = self.ground
            && let Some((_, Some(footing))) = self.depenetrate_on_ground(
                self.offset,
                self.step_limits(ground.point, 0.0),
                &mut planes,
            )
        {
            self.stand_on(footing);
            return true;
        }
        let free = self.depenetrate(self.offset, self.max_correction(), &mut planes);
        self.offset = free.unwrap_or(self.offset);
        free.is_some()
    }
}
