//! The one place that touches avian's and Bevy's internals: the collider trees, contact pairs, solver
//! bodies, sleep and easing. `tests/behaviour/engine.rs` tests what is assumed of them.

mod boxes;
mod constraints;
mod easing;
mod enabling;
mod holding;
mod pairs;
mod shift;
mod sleep;
mod step;
mod trees;

pub use boxes::{ColliderBoxes, HandEdits, cover_launches};
pub use constraints::{SolverContact, SolverContacts};
pub use easing::{
    EasedPlace, Easing, EasingCut, EasingKind, FrameMoves, IncompleteEasing, ease_from_spawn,
    is_fixed, place_uneased, uneased_transform,
};
pub use holding::{NewPairs, add_pair_holding};
pub use pairs::report_touches;
pub use shift::{JUMP_SPEED, ease_from_new_places};
pub use sleep::{Drowsiness, Sleep, TimeToDoze};
pub use step::{AppliedForces, InStep, StepSystems};
pub use trees::{EnteredLevel, TreePlace};
pub(crate) use trees::{Entry, Handle, Tree, Trees};

use bevy::{ecs::schedule::InternedScheduleLabel, prelude::*};

pub(crate) fn install(app: &mut App, schedule: InternedScheduleLabel) {
    app.init_resource::<trees::StaticRevision>().add_observer(enabling::notice_enabling);
    easing::install(app, schedule, shift::take_in_shift);
    step::install(app);
}
