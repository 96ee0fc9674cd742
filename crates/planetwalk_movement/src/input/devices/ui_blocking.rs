//! Blocks the players' input while a menu or another UI screen is open.

use bevy::{platform::collections::HashSet, prelude::*};

/// The UI screens, such as menus, that block the players' input. While any does, players neither move nor look, and the
/// cursor is free. When a screen that Esc opened closes, the cursor is captured again.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// fn open_inventory(mut blocks: ResMut<InputBlocks>) {
///     blocks.set("inventory", true);
/// }
///
/// fn fire(mouse: Res<ButtonInput<MouseButton>>, blocks: Res<InputBlocks>) {
///     if mouse.pressed(MouseButton::Left) && !blocks.mutes_actions() { /* … */ }
/// }
/// ```
#[derive(Resource, Debug, Default)]
pub struct InputBlocks {
    screens: HashSet<&'static str>,
    /// The screens that block only one player, each with that player.
    own_screens: HashSet<(Entity, &'static str)>,
    /// Whether the pointer is over a tool's panel. That is not a menu, so leaving it never captures the cursor.
    is_hovered: bool,
    /// Whether the left button went down on a UI screen or with a free cursor, and has not come up yet.
    pub(super) is_click_consumed: bool,
}

impl InputBlocks {
    /// Sets whether the UI screen of this name blocks input. Repeating a call changes nothing.
    pub fn set(&mut self, screen: &'static str, blocks: bool) {
        if blocks {
            self.screens.insert(screen);
        } else {
            self.screens.remove(screen);
        }
    }

    /// Like [`set`](Self::set), for one `player` of several, as in split screen. The others play on, and the cursor stays
    /// as it is.
    pub fn set_for(&mut self, player: Entity, screen: &'static str, blocks: bool) {
        if blocks {
            self.own_screens.insert((player, screen));
        } else {
            self.own_screens.remove(&(player, screen));
        }
    }

    /// Whether the input of this `player` is blocked, by a screen of its own or by one for all.
    pub fn blocks(&self, player: Entity) -> bool {
        self.any() || self.own_screens.iter().any(|(own, _)| *own == player)
    }

    #[doc(hidden)]
    pub fn set_hovered(&mut self, is_hovered: bool) {
        self.is_hovered = is_hovered;
    }

    /// Whether any UI screen blocks all players' input.
    pub fn any(&self) -> bool {
        self.is_hovered || self.has_screen()
    }

    pub(super) fn has_screen(&self) -> bool {
        !self.screens.is_empty()
    }

    /// Whether a game should ignore its own actions, such as firing: while a UI screen blocks input, and during a click
    /// that began on a UI screen or that captures the cursor. The answer is up to date after
    /// [`MovementInputSystems::Read`](crate::MovementInputSystems::Read).
    pub fn mutes_actions(&self) -> bool {
        self.any() || self.is_click_consumed
    }
}
