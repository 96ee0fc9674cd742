//! What a level's bodies and joints need in each tick, beyond what avian does.
//!
//! - `generic_joint` solves the limits, springs and drives that avian's joints lack.
//! - `joint_collisions` keeps a jointed body from colliding with one part of the body that its level is in.
//! - `sleep` keeps bodies that the file sets in motion awake.

mod generic_joint;
mod joint_collisions;
mod sleep;

pub(crate) use generic_joint::{Constraint, GenericJoint, Measure, Spring};
pub(crate) use joint_collisions::JointedPart;
pub(crate) use sleep::KeepsMoving;

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::avian_compat::{add_pair_suppression, allow_no_gyroscopic_torque};

/// Adds the systems to avian's schedules.
pub(crate) fn install(app: &mut App) {
    generic_joint::install(app);
    add_pair_suppression(app);
    allow_no_gyroscopic_torque(app);
    app.add_systems(
        PhysicsSchedule,
        (
            sleep::keep_moving.in_set(PhysicsStepSystems::First),
            joint_collisions::suppress_contacts.in_set(NarrowPhaseSystems::First),
        )
            .ambiguous_with_all(),
    );
}
