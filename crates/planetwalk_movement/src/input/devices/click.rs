//! Tells a click that a screen or the cursor has used from one that is the game's.

use bevy::prelude::*;

use super::InputBlocks;

/// Runs before a click captures the cursor.
pub(super) fn follow_click(
    mut blocks: ResMut<InputBlocks>,
    buttons: Res<ButtonInput<MouseButton>>,
    #[cfg(feature = "cursor")] cursor: Res<super::CursorCapture>,
) {
    let is_taken = blocks.any();
    #[cfg(feature = "cursor")]
    let is_taken = is_taken || *cursor == super::CursorCapture::Released;
    let is_spent = if buttons.just_pressed(MouseButton::Left) {
        is_taken
    } else {
        blocks.is_click_spent && buttons.pressed(MouseButton::Left)
    };
    blocks.reborrow().map_unchanged(|blocks| &mut blocks.is_click_spent).set_if_neq(is_spent);
}
