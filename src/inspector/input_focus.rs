//! Decides whether the devices drive the panel or the player.

use bevy::{
    prelude::*,
    window::{CursorGrabMode, CursorOptions, PrimaryWindow},
};
use bevy_egui::input::EguiWantsInput;
use planetwalk_movement::{CursorCapture, InputBlocks};

use super::settings::Inspector;

/// A held cursor still has a place, which may be over the panel.
pub(crate) fn is_cursor_held(cursor: &CursorOptions) -> bool {
    cursor.grab_mode != CursorGrabMode::None && !cursor.visible
}

pub(crate) fn share_devices(
    mut inspector: ResMut<Inspector>,
    keys: Res<ButtonInput<KeyCode>>,
    egui: Option<Res<EguiWantsInput>>,
    cursor: Option<Single<&CursorOptions, With<PrimaryWindow>>>,
    devices: (Option<ResMut<CursorCapture>>, Option<ResMut<InputBlocks>>),
    mut was_open: Local<bool>,
) {
    if inspector.key.is_some_and(|key| keys.just_pressed(key)) {
        inspector.open = !inspector.open;
    }
    let (Some(mut capture), Some(mut blocks)) = devices else {
        return;
    };
    if std::mem::replace(&mut *was_open, inspector.open) != inspector.open
        && *capture != CursorCapture::Manual
    {
        *capture = if inspector.open { CursorCapture::Released } else { CursorCapture::Captured };
    }
    let is_wanted = egui.is_some_and(|egui| egui.wants_any_input())
        && !cursor.is_some_and(|cursor| is_cursor_held(&cursor));
    blocks.set_hovered(inspector.open && is_wanted);
}
