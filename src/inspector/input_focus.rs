//! Decides whether the mouse and the keyboard control the panel or the player.

use bevy::{
    prelude::*,
    window::{CursorGrabMode, CursorOptions, PrimaryWindow},
};
use bevy_egui::input::EguiWantsInput;
use planetwalk_movement::{CursorCapture, InputBlocks};

use super::settings::Inspector;

/// Whether the cursor is grabbed and hidden for mouse look. A captured cursor still has a position, which may be over
/// the panel, so egui's claim on the input has to be ignored then.
pub(crate) fn is_cursor_captured(cursor: &CursorOptions) -> bool {
    cursor.grab_mode != CursorGrabMode::None && !cursor.visible
}

/// Toggles the panel with its key, releases the cursor when the panel opens and captures it when the panel closes, and
/// blocks the player's input while the panel is using it.
pub(crate) fn update_input_focus(
    mut inspector: ResMut<Inspector>,
    keys: Res<ButtonInput<KeyCode>>,
    egui: Option<Res<EguiWantsInput>>,
    cursor: Option<Single<&CursorOptions, With<PrimaryWindow>>>,
    capture: Option<ResMut<CursorCapture>>,
    blocks: Option<ResMut<InputBlocks>>,
    mut was_open: Local<bool>,
) {
    if inspector.key.is_some_and(|key| keys.just_pressed(key)) {
        inspector.open = !inspector.open;
    }
    let (Some(mut capture), Some(mut blocks)) = (capture, blocks) else {
        return;
    };
    if std::mem::replace(&mut *was_open, inspector.open) != inspector.open
        && *capture != CursorCapture::Manual
    {
        *capture = if inspector.open { CursorCapture::Released } else { CursorCapture::Captured };
    }
    let egui_wants_input = egui.is_some_and(|egui| egui.wants_any_input())
        && !cursor.is_some_and(|cursor| is_cursor_captured(&cursor));
    blocks.set_hovered(inspector.open && egui_wants_input);
}
