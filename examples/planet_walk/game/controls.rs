//! The demo's own actions, beside the walker's.

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use leafwing_input_manager::{plugin::InputManagerSystem, prelude::*};

#[derive(Actionlike, Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect)]
pub enum Action {
    Throw,
    PickUp,
    ShowArc,
    AimAssist,
    NextBall,
    CurlLeft,
    CurlRight,
    Topspin,
    Backspin,
    SwitchCamera,
    NextComfort,
    Help,
}

/// In a browser, Ctrl and W would close the tab.
const CROUCHES_WITH_TAB: bool = cfg!(target_arch = "wasm32");

/// What each does, and its key and gamepad button, for the help overlay.
pub const HELP: [[&str; 3]; 15] = [
    ["Move, look", "WASD, mouse", "Sticks"],
    ["Jump, mantle", "Space", "A"],
    ["Run, crouch", if CROUCHES_WITH_TAB { "Shift, Tab" } else { "Shift, Ctrl" }, "L3, B"],
    ["Lean, roll", "Q, E", "LB, RB"],
    ["Jetpack brake", "X", "X"],
    ["Throw", "Left click", "RT"],
    ["Pick up, drop", "T", "X"],
    ["Show the arc", "Right click", "LT"],
    ["Aim assist", "Hold G", "Hold X"],
    ["Next ball", "B", "Y"],
    ["Curl, dip", "Z C, R F", "D-pad"],
    ["Body camera", "V", "R3"],
    ["Camera comfort", "L", "Select"],
    ["Inspector", "F1", ""],
    ["Hide all", "H", "Start"],
];

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(InputManagerPlugin::<Action>::default()).add_systems(
        PreUpdate,
        obey_blocks.after(InputManagerSystem::Update).after(MovementInputSystems::Read),
    );
}

pub(super) fn bindings() -> impl Bundle {
    use {Action::*, GamepadButton as Pad, KeyCode::*};
    let mut actions = InputMap::new([(Throw, MouseButton::Left), (ShowArc, MouseButton::Right)])
        .with_multiple([(Throw, Pad::RightTrigger2), (ShowArc, Pad::LeftTrigger2)]);
    for (action, key, button) in [
        (AimAssist, KeyG, Pad::West),
        (PickUp, KeyT, Pad::West),
        (NextBall, KeyB, Pad::North),
        (CurlLeft, KeyZ, Pad::DPadLeft),
        (CurlRight, KeyC, Pad::DPadRight),
        (Topspin, KeyR, Pad::DPadUp),
        (Backspin, KeyF, Pad::DPadDown),
        (SwitchCamera, KeyV, Pad::RightThumb),
        (NextComfort, KeyL, Pad::Select),
        (Action::Help, KeyH, Pad::Start),
    ] {
        actions.insert(action, key).insert(action, button);
    }
    // Here the d-pad sets the spin, so it must not walk.
    let mut walking = WalkAction::default_input_map();
    walking.clear_action(&WalkAction::Move);
    walking
        .insert_dual_axis(WalkAction::Move, VirtualDPad::wasd())
        .insert_dual_axis(WalkAction::Move, VirtualDPad::arrow_keys());
    if CROUCHES_WITH_TAB {
        walking.clear_action(&WalkAction::Crouch);
        walking.insert(WalkAction::Crouch, Tab).insert(WalkAction::Crouch, Pad::East);
    }
    (actions, walking)
}

/// Nothing is thrown while the inspector has the devices, nor by the click that captures the cursor.
fn obey_blocks(mut actions: Single<&mut ActionState<Action>>, blocks: Res<InputBlocks>) {
    match (blocks.mutes_actions(), actions.disabled()) {
        (true, false) => actions.disable(),
        (false, true) => actions.enable(),
        _ => {}
    }
}
