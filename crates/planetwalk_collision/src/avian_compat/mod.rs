//! The one place that touches avian's and Bevy's internals: the collider trees, contact pairs, solver
//! bodies, sleep and easing. `tests/behaviour/engine.rs` tests what is assumed of them.

mod aabbs;
mod collider_trees;
mod interpolation;
mod origin_shift;
mod pair_suppression;
mod reenabled_bodies;
mod resting_contacts;
mod sleep;
mod solver_bodies;
mod solver_contacts;

pub(crate) use aabbs::expand_launched_aabbs;
pub use aabbs::{ColliderAabbs, ExternalEdits};
pub use collider_trees::{ColliderActivated, ColliderKey};
pub(crate) use collider_trees::{Entry, Handle, Tree, Trees};
pub use interpolation::{
    FrameMotion, IncompleteInterpolation, InterpolatedTranslation, Interpolation,
    InterpolationMode, InterpolationReset, interpolate_from_spawn, is_fixed_schedule,
    set_tick_transform, tick_transform,
};
pub use origin_shift::{TELEPORT_SPEED, reset_teleported_interpolation};
pub use pair_suppression::{NewPairs, add_pair_suppression};
pub use resting_contacts::report_resting_contacts;
pub use sleep::{KeepAwake, SleepSettings, SleepState};
pub use solver_bodies::{AppliedForces, StepSystems, SteppedBody};
pub use solver_contacts::{SolverContact, SolverContacts};

use bevy::{ecs::schedule::InternedScheduleLabel, prelude::*};

pub(crate) fn install(app: &mut App, schedule: InternedScheduleLabel) {
    app.init_resource::<collider_trees::StaticRevision>()
        .add_observer(reenabled_bodies::notice_enabling);
    interpolation::install(app, schedule, origin_shift::take_in_shift);
    solver_bodies::install(app);
}
