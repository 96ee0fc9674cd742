//! Keeps a click that was meant for a UI screen, or that captures the cursor, from also counting in the game.

use bevy::prelude::*;

use super::InputBlocks;

/// Marks a click as consumed for as long as it is held. This must run before the click captures the cursor.
pub(super) fn track_consumed_click(
    mut blocks: ResMut<InputBlocks>,
    buttons: Res<ButtonInput<MouseButton>>,
    #[cfg(feature = "cursor")] cursor: Res<super::CursorCapture>,
) {
    let is_for_ui = blocks.any();
    #[cfg(feature = "cursor")]
    let is_for_ui = is_for_ui || *cursor == super::CursorCapture::Released;
    let is_consumed = if buttons.just_pressed(MouseButton::Left) {
        is_for_ui
    } else {
        blocks.is_click_consumed && buttons.pressed(MouseButton::Left)
    };
    blocks.reborrow().map_unchanged(|blocks| &mut blocks.is_click_consumed).set_if_neq(is_consumed);
}
