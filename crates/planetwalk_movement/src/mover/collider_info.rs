//! What the caller tells the mover about the colliders around the capsule.

use bevy::prelude::*;
use planetwalk_collision::{Solid, SurfaceHit};

use super::tolerances::{STILL_ROTATION_SQUARED, STILL_TRANSLATION_SQUARED};

/// A collider's collision priority, from lowest to highest. When the capsule has no room to stay out of everything,
/// it overlaps the collider with the lowest priority.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Priority {
    /// A dynamic body so small and light that it never blocks the capsule.
    Debris,
    /// A dynamic body that is lighter than the character. It blocks the capsule, but never pushes it.
    Light,
    /// Another character's capsule, which is moving in the same tick.
    Walker,
    /// A dynamic body at least as heavy as the character. It pushes the capsule, and the capsule can stop it.
    Heavy,
    /// A kinematic or static body in motion, which nothing can stop.
    Moving,
    /// A kinematic body at rest.
    KinematicAtRest,
    /// The level itself: static colliders, and the planet that the character is on.
    World,
}

/// How a collider moves during one tick, relative to the capsule's frame of reference.
///
/// Both ends are rigid transforms about the capsule's origin, which apply on top of the collider's current pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RelativeMotion {
    /// Takes the collider to where it is at the start of the tick.
    pub before: Isometry3d,
    /// Takes the collider to where it is at the end of the tick.
    pub after: Isometry3d,
}

impl RelativeMotion {
    /// Returns `None` if both transforms differ from the identity only by rounding error.
    pub fn new(before: Isometry3d, after: Isometry3d) -> Option<Self> {
        let is_still = |end: Isometry3d| {
            end.translation.length_squared() < STILL_TRANSLATION_SQUARED
                && end.rotation.xyz().length_squared() < STILL_ROTATION_SQUARED
        };
        (!is_still(before) || !is_still(after)).then_some(Self { before, after })
    }

    /// The collider's interpolated transform when `tick_fraction` of the tick has passed.
    pub(super) fn at(&self, tick_fraction: f32) -> Isometry3d {
        let (before, after) = (self.before, self.after);
        Isometry3d::new(
            before.translation.lerp(after.translation, tick_fraction),
            before.rotation.lerp(after.rotation, tick_fraction),
        )
    }

    /// The displacement, over the whole tick, of the spot on the collider that is at `point` at `tick_fraction`.
    pub(super) fn displacement_at(&self, point: Vec3, tick_fraction: f32) -> Vec3 {
        let local = self.at(tick_fraction).inverse_transform_point(point);
        (self.after.transform_point(local) - self.before.transform_point(local)).into()
    }
}

/// A collider near the capsule, and how the mover is to treat it.
#[derive(Clone, Copy)]
pub(crate) struct ColliderInfo<'a> {
    pub solid: Solid<'a>,
    pub priority: Priority,
    /// How the mover sees the collider move during the tick, or `None` if it stands still.
    pub relative_motion: Option<RelativeMotion>,
    /// The collider's linear velocity at the capsule's origin, and its angular velocity. This is set for light bodies
    /// and walkers, whose real velocity can differ from the motion that the mover assumes for them.
    pub twist: Option<(Vec3, Vec3)>,
    /// Whether a capsule that this collider runs into takes on the collider's speed.
    pub imparts_velocity: bool,
    /// Whether the capsule steps up onto this collider if it is low enough.
    pub is_steppable: bool,
}

impl<'a> ColliderInfo<'a> {
    /// A motionless part of the level.
    pub fn of_world(solid: Solid<'a>) -> Self {
        Self {
            solid,
            priority: Priority::World,
            relative_motion: None,
            twist: None,
            imparts_velocity: true,
            is_steppable: true,
        }
    }

    /// The transform to apply on top of the collider's current pose at `tick_fraction`, if the collider moves.
    pub(super) fn transform_at(&self, tick_fraction: f32) -> Option<Isometry3d> {
        self.relative_motion.map(|motion| motion.at(tick_fraction))
    }
}

/// The mover's broad phase, which the caller implements.
pub(crate) trait Surroundings<'a> {
    /// Adds to `found` every collider that may overlap the box at any time in the tick, and possibly more.
    ///
    /// For determinism, the order of any two colliders must not depend on which others are found.
    fn find(&mut self, center: Vec3, half_size: Vec3, found: &mut Vec<ColliderInfo<'a>>);
}

/// A contact between the capsule and a collider.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    pub surface: SurfaceHit,
    /// The penetration depth in metres, including the skin and any padding.
    pub depth: f32,
    pub priority: Priority,
    /// The collider's real velocity at the contact point. Sliding and pushes use this one.
    pub velocity: Vec3,
    /// The velocity at which the mover moves the contact point from substep to substep. It differs from `velocity`
    /// only for a collider with a [`ColliderInfo::twist`].
    pub swept_velocity: Vec3,
    /// Whether the capsule takes on the collider's speed when the collider runs into it.
    pub imparts_velocity: bool,
}
