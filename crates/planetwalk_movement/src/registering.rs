//! Lists the walker's settings, and what it keeps from tick to tick.

use bevy::prelude::*;
use planetwalk_core::register::{RegisterTunable, RollbackList, RollbackRole, add_presets};

use crate::{
    Gait, GaitSettings, Gaze, GazeFocus, GazeSettings, Lean, LeanSettings, Look, RegisterSavedMove,
    RootMotion, Suspended, WalkIntent, WalkPlan, Walker, WalkerMotion, WalkerState,
    switching::SwitchedOff,
};

/// Lists what a walker keeps from tick to tick.
pub fn list_state(list: &mut impl RollbackList) {
    list.roll_back::<WalkIntent>(RollbackRole::Input);
    list.roll_back::<Look>(RollbackRole::Input);
    list.roll_back::<WalkerState>(RollbackRole::Shared);
    list.roll_back::<Suspended>(RollbackRole::Shared);
    list.roll_back::<RootMotion>(RollbackRole::Shared);
    list.roll_back::<WalkerMotion>(RollbackRole::Local);
    list.roll_back::<Lean>(RollbackRole::Local);
    list.roll_back::<Gaze>(RollbackRole::Local);
    list.roll_back::<GazeFocus>(RollbackRole::Local);
    list.roll_back::<Gait>(RollbackRole::Local);
}

pub(crate) fn register(app: &mut App) {
    list_state(app);
    app.register_type::<(WalkIntent, Look, WalkPlan, WalkerState, WalkerMotion, Suspended)>()
        .register_type::<(Lean, Gaze, GazeFocus, Gait, SwitchedOff, RootMotion)>()
        .save_with_walkers::<RootMotion>()
        .register_tunable::<Walker>("Walker")
        .register_tunable::<LeanSettings>("Walker")
        .register_tunable::<GaitSettings>("Walker")
        .register_tunable::<GazeSettings>("Walker");
    let nimble = Walker {
        walk_speed: 7.0,
        run_speed: 12.0,
        acceleration: 80.0,
        braking: 80.0,
        air_control: 0.6,
        jump_height: 2.5,
        ..default()
    };
    let heavy = Walker {
        walk_speed: 2.5,
        run_speed: 5.0,
        crouch_speed: 1.2,
        acceleration: 12.0,
        braking: 16.0,
        air_control: 0.05,
        jump_height: 0.6,
        ..default()
    };
    add_presets(app, [("Standard", default()), ("Nimble", nimble), ("Heavy", heavy)]);
}
