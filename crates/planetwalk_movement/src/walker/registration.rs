//! Lists the walker's settings, and what it keeps from tick to tick.

use bevy::prelude::*;
use planetwalk_core::{
    rollback::{RollbackRole, StateRegistry},
    settings::{RegisterTunable, add_presets},
};

use crate::{
    Gait, GaitSettings, Gaze, GazeFocus, GazeSettings, Lean, LeanSettings, Look, RegisterSavedMove,
    RootMotion, Suspended, WalkIntent, WalkPlan, Walker, WalkerMotion, WalkerState,
    switching::SwitchedOff,
};

/// Lists what a walker keeps from tick to tick.
pub fn register_state(registry: &mut impl StateRegistry) {
    registry.state::<WalkIntent>(RollbackRole::Input);
    registry.state::<Look>(RollbackRole::Input);
    registry.state::<WalkerState>(RollbackRole::Shared);
    registry.state::<Suspended>(RollbackRole::Shared);
    registry.state::<RootMotion>(RollbackRole::Shared);
    registry.state::<WalkerMotion>(RollbackRole::Local);
    registry.state::<Lean>(RollbackRole::Local);
    registry.state::<Gaze>(RollbackRole::Local);
    registry.state::<GazeFocus>(RollbackRole::Local);
    registry.state::<Gait>(RollbackRole::Local);
}

pub(crate) fn register(app: &mut App) {
    register_state(app);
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
