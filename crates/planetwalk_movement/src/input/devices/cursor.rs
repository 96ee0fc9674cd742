//! Captures the cursor while a player looks around.

use bevy::{
    prelude::*,
    window::{CursorGrabMode, CursorOptions, PrimaryWindow},
};
use leafwing_input_manager::prelude::*;

use super::{InputBlocks, WalkAction};

/// What happens to the primary window's cursor while some walker has an input map. This needs the `leafwing` and
/// `render` features.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[type_path = "planetwalk_movement::input::cursor"]
#[reflect(Resource, Default)]
#[non_exhaustive]
#[doc(alias("cursor lock", "cursor grab", "pointer lock"))]
pub enum CursorCapture {
    /// The cursor is hidden and locked, and the mouse looks around. Esc releases it. The default.
    #[default]
    Captured,
    /// The cursor is free, and the mouse doesn't look around. A click captures it. In a browser the cursor starts out
    /// released.
    Released,
    /// The game manages the cursor itself, and the mouse always looks around.
    Manual,
}

/// A menu that opens within this many rendered frames of Esc counts as opened by it. A Bevy state change takes two.
const ESCAPE_FRAMES: u8 = 3;

/// Tells an Esc that opens or closes a game's menu from one that only frees the cursor. The game reads the key later
/// than this module does, so the difference shows only when a menu opens afterward.
#[derive(Default)]
pub(super) struct MenuTracker {
    /// The frames left in which a menu that opens is attributed to the last press of Esc.
    escape_frames_left: u8,
    was_open: bool,
    was_opened_by_escape: bool,
}

impl MenuTracker {
    /// Advances by one frame. Returns `Some` if a menu has just closed, holding whether Esc had opened that menu.
    fn closed(&mut self, is_open: bool, is_escape_down: bool) -> Option<bool> {
        let was_open = std::mem::replace(&mut self.was_open, is_open);
        if !was_open {
            self.escape_frames_left = if is_escape_down {
                ESCAPE_FRAMES + 1
            } else {
                self.escape_frames_left.saturating_sub(1)
            };
            self.was_opened_by_escape = self.escape_frames_left > 0;
        }
        (was_open && !is_open).then_some(self.was_opened_by_escape)
    }
}

/// Releases the cursor when Esc is pressed or a UI screen opens. Captures it again on a click, or when a menu that
/// Esc opened closes.
pub(super) fn capture_cursor(
    mut capture: ResMut<CursorCapture>,
    window: Option<Single<(&Window, &mut CursorOptions), With<PrimaryWindow>>>,
    players: Query<(), With<InputMap<WalkAction>>>,
    blocks: Res<InputBlocks>,
    keys: Res<ButtonInput<KeyCode>>,
    buttons: Res<ButtonInput<MouseButton>>,
    focus_changes: Option<Res<Messages<bevy::window::WindowFocused>>>,
    mut menus: Local<MenuTracker>,
    mut is_window_shown: Local<bool>,
    mut is_grabbed: Local<bool>,
) {
    let Some((window, mut cursor)) = window.map(Single::into_inner) else {
        return;
    };
    let is_playing = *capture != CursorCapture::Manual && !players.is_empty() && !blocks.any();
    let clicked = buttons.just_pressed(MouseButton::Left);
    let escaped = keys.just_pressed(KeyCode::Escape);
    let closed = menus.closed(blocks.has_screen(), escaped || keys.pressed(KeyCode::Escape));
    if is_playing && escaped && closed.is_none() {
        *capture = CursorCapture::Released;
    } else if is_playing && (clicked || closed == Some(true)) {
        *capture = CursorCapture::Captured;
    }

    // A new window claims to have the focus before it is on screen, where a grab would fail.
    *is_window_shown |= clicked || focus_changes.is_some_and(|changes| !changes.is_empty());
    let grab = is_playing
        && *capture == CursorCapture::Captured
        && *is_window_shown
        && (window.focused || clicked);
    // A grab may have been refused, so a click always asks again.
    if grab != *is_grabbed || (grab && clicked) {
        *is_grabbed = grab;
        cursor.grab_mode = if grab { CursorGrabMode::Locked } else { CursorGrabMode::None };
        cursor.visible = !grab;
    }
}
