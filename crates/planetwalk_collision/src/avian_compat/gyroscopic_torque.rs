//! Lets a body turn about some axes while its inertia about another is infinite.
//!
//! **Works around:** avian's gyroscopic torque inverts the inverse inertia tensor, which is singular for such a body.
//! It gets an angular momentum of zero, and so stops all rotation in every substep.
//!
//! **Can go when** avian skips the torque for a singular tensor, or makes it optional.

use avian3d::{
    dynamics::solver::solver_body::{SolverBody, SolverBodyFlags},
    prelude::*,
};
use bevy::prelude::*;

use super::StepSystems;

/// Marks a body whose angular velocity changes only through torques and constraints.
#[derive(Component)]
pub struct NoGyroscopicTorque;

/// Adds the system that [`NoGyroscopicTorque`] needs.
pub fn allow_no_gyroscopic_torque(app: &mut App) {
    let clear = |mut bodies: Query<&mut SolverBody, With<NoGyroscopicTorque>>| {
        for mut body in &mut bodies {
            body.flags.remove(SolverBodyFlags::GYROSCOPIC_MOTION);
        }
    };
    app.add_systems(PhysicsSchedule, clear.in_set(StepSystems::Begin).ambiguous_with_all());
}
