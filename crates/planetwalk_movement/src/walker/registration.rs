//! Registers the walker's components for reflection, rollback, saves and tuning.

use bevy::prelude::*;
use planetwalk_core::{
    relocation::{RegisterRelocate, add_relocator},
    rollback::{RollbackRole, StateRegistry},
    saves::{SaveScope, SavedType, add_describer},
    settings::{RegisterTunable, add_presets},
};
use planetwalk_gravity::OwnCarrier;

use super::disabling::DisabledBySuspension;
use crate::{
    Gait, GaitSettings, Gaze, GazeFocus, GazeSettings, Lean, LeanSettings, Look, RootMotion,
    SavedStateRegistry, Suspended, WalkIntent, WalkPlan, WalkSurface, Walker, WalkerMotion,
    WalkerState,
    limp::{
        components::{Fallen, Limp},
        marker::LimpBody,
    },
    pose::history::PoseHistory,
    rest::state::{RestInputs, wake_relocated},
    surface::TractionMemory,
};

/// Registers the components that a walker keeps from tick to tick.
pub fn register_state(registry: &mut impl StateRegistry) {
    registry.state::<WalkIntent>(RollbackRole::Input).relocated();
    registry.state::<Look>(RollbackRole::Input);
    registry.state::<WalkerState>(RollbackRole::Shared).relocated();
    registry.state::<Suspended>(RollbackRole::Shared);
    registry.state::<Limp>(RollbackRole::Shared).saved_move();
    registry.state::<Fallen>(RollbackRole::Shared).relocated().saved_move();
    registry.state::<RootMotion>(RollbackRole::Shared).saved_move();
    registry.state::<WalkPlan>(RollbackRole::Local).relocated();
    registry.state::<WalkerMotion>(RollbackRole::Local).relocated();
    registry.state::<Lean>(RollbackRole::Local).saved(SavedType::required("lean"));
    registry.state::<Gaze>(RollbackRole::Local).relocated().saved(SavedType::required("gaze"));
    registry.state::<GazeFocus>(RollbackRole::Local).relocated();
    registry.state::<Gait>(RollbackRole::Local).saved(SavedType::required("gait"));
}

/// Registers the walker's state, its settings and their presets.
pub(crate) fn register_components(app: &mut App) {
    register_state(app);
    SavedType::<TractionMemory> {
        scope: SaveScope::Walker,
        ..SavedType::optional(TractionMemory::NAME)
    }
    .register(app);
    add_relocator::<RestInputs>(app, wake_relocated);
    add_describer(app, |it: &Walker| {
        [
            ("walker height", it.height),
            ("walker radius", it.radius),
            ("walker speed", it.walk_speed),
        ]
    });
    #[cfg(feature = "leafwing")]
    add_describer(app, |_: &leafwing_input_manager::prelude::InputMap<crate::WalkAction>| {
        [("player", 1.0)]
    });
    OwnCarrier::register::<WalkerState>(app, |it| it.get().and_then(WalkerState::firm_carrier));
    app.relocate_with_bodies::<PoseHistory>()
        .register_type::<(DisabledBySuspension, LimpBody)>()
        .register_tunable::<Walker>("Walker")
        .register_tunable::<LeanSettings>("Walker")
        .register_tunable::<GaitSettings>("Walker")
        .register_tunable::<GazeSettings>("Walker")
        .register_tunable::<WalkSurface>("Surfaces");
    let walkers = [
        ("Standard", default()),
        ("Realistic", Walker::realistic()),
        ("Nimble", Walker::nimble()),
        ("Heavy", Walker::heavy()),
    ];
    add_presets(app, walkers);
    let surfaces = [
        ("Ice", WalkSurface::ice()),
        ("Mud", WalkSurface::mud()),
        ("Trampoline", WalkSurface::trampoline()),
    ];
    add_presets(app, surfaces);
}
