//! The one place that touches avian's internals: its collider trees, its solver bodies and contact constraints, and
//! the state of its transform interpolation. Only this folder edits contact pairs, too. The rest of the library keeps
//! to avian's prelude.
//!
//! So a port to a new avian is mostly this folder's work. Each file says what it works around and when it can go.
//! Each has a test in `tests/behaviour/collision/plain_avian.rs`, whose name begins with the file's, that shows its
//! assumption on avian alone. When that test fails after an upgrade, change or delete the file.

mod aabbs;
mod collider_scale;
mod collider_trees;
mod external_edits;
mod frame_motion;
mod gyroscopic_torque;
mod interpolation;
mod joints;
mod origin_shift;
mod pair_suppression;
mod reenabled_bodies;
mod replayed_ticks;
mod resting_contacts;
mod restored_poses;
mod sleep;
mod solver_bodies;
mod solver_bypass;
mod solver_contacts;
mod touching;
mod transform_writes;

pub use aabbs::ColliderAabbs;
pub(crate) use aabbs::expand_launched_aabbs;
pub use collider_scale::insert_collider;
pub use collider_trees::{ColliderActivated, ColliderKey};
pub(crate) use collider_trees::{Handle, Tree, TreeEntry, Trees};
pub use external_edits::{ExternalEdits, last_step};
pub(crate) use frame_motion::FrameMotion;
pub use gyroscopic_torque::{NoGyroscopicTorque, allow_no_gyroscopic_torque};
pub use interpolation::{
    IncompleteInterpolation, InterpolatedTranslation, Interpolation, InterpolationItem,
    InterpolationMode, InterpolationReset, interpolate_from_spawn, is_fixed_schedule,
    reset_teleported_interpolation, set_tick_transform, tick_transform,
};
pub(crate) use joints::Joints;
pub(crate) use origin_shift::shift_avian_state;
pub use pair_suppression::{NewPairs, add_pair_suppression};
pub use resting_contacts::report_resting_contacts;
pub use restored_poses::mark_restored;
pub use sleep::{KeepAwake, SleepSettings, SleepState};
pub use solver_bodies::{AppliedForces, StepSystems, SteppedBody};
pub use solver_bypass::{OutsideSolver, bypass_solver, leave_solver};
pub use solver_contacts::{SolverContact, SolverContacts};
pub use touching::linked_bodies;

use bevy::{ecs::schedule::InternedScheduleLabel, prelude::*};

pub(crate) fn install(app: &mut App, schedule: InternedScheduleLabel) {
    app.init_resource::<collider_trees::StaticRevision>()
        .add_observer(reenabled_bodies::on_body_enabled);
    app.init_resource::<FrameMotion>().init_resource::<interpolation::Rewritten>();
    if is_fixed_schedule(schedule) {
        frame_motion::install(app, schedule);
        interpolation::install(app, schedule);
        transform_writes::install(app);
        replayed_ticks::install(app);
    }
    restored_poses::install(app, schedule);
    solver_bodies::install(app);
}
