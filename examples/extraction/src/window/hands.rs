//! Turns the devices into the own player's controls. The library reads walking and looking.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_planetwalk::prelude::*;

use super::Own;
use crate::{
    bot::Bot,
    rules::{Controls, MOST_CURL, RuleSystems},
};

/// A key or a mouse button, and a gamepad's button that does the same.
#[derive(Clone, Copy)]
pub(super) enum Binding {
    Key(KeyCode, GamepadButton),
    Mouse(MouseButton, GamepadButton),
}

pub(super) const USE: Binding = Binding::Key(KeyCode::KeyF, GamepadButton::West);
pub(super) const PACK: Binding = Binding::Key(KeyCode::Tab, GamepadButton::Select);
pub(super) const MENU: Binding = Binding::Key(KeyCode::Escape, GamepadButton::Start);
pub(super) const BACK: Binding = Binding::Key(KeyCode::Escape, GamepadButton::East);
const FIRE: Binding = Binding::Mouse(MouseButton::Left, GamepadButton::RightTrigger2);
const THROW: Binding = Binding::Mouse(MouseButton::Right, GamepadButton::LeftTrigger2);
const CURL: Binding = Binding::Key(KeyCode::KeyC, GamepadButton::RightThumb);
const FLASHLIGHT: Binding = Binding::Key(KeyCode::KeyT, GamepadButton::North);

#[derive(SystemParam)]
pub(super) struct Devices<'w, 's> {
    keys: Res<'w, ButtonInput<KeyCode>>,
    mouse: Res<'w, ButtonInput<MouseButton>>,
    pub gamepads: Query<'w, 's, &'static Gamepad>,
}

impl Devices<'_, '_> {
    pub fn just_pressed(&self, binding: Binding) -> bool {
        let (is_pressed, button) = match binding {
            Binding::Key(key, button) => (self.keys.just_pressed(key), button),
            Binding::Mouse(click, button) => (self.mouse.just_pressed(click), button),
        };
        is_pressed || self.gamepads.iter().any(|gamepad| gamepad.just_pressed(button))
    }

    fn pressed(&self, binding: Binding) -> bool {
        let (is_pressed, button) = match binding {
            Binding::Key(key, button) => (self.keys.pressed(key), button),
            Binding::Mouse(click, button) => (self.mouse.pressed(click), button),
        };
        is_pressed || self.gamepads.iter().any(|gamepad| gamepad.pressed(button))
    }
}

/// What the player does besides walking. A press waits here for the next tick.
#[derive(Resource, Default)]
pub(super) struct Hands {
    /// A button that went down on a page doesn't count as held.
    holds_trigger: bool,
    has_pulled_trigger: bool,
    pub holds_stone: bool,
    has_let_go: bool,
    pub curl: i8,
    is_dark: bool,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Hands>()
        .add_systems(PreUpdate, read_devices.after(MovementInputSystems::Read))
        .add_systems(FixedPreUpdate, write_controls.in_set(RuleSystems::Gather));
}

fn read_devices(devices: Devices, blocks: Res<InputBlocks>, mut hands: ResMut<Hands>) {
    if blocks.any() {
        *hands = Hands { curl: hands.curl, is_dark: hands.is_dark, ..default() };
        return;
    }
    hands.has_pulled_trigger |= devices.just_pressed(FIRE);
    hands.holds_trigger =
        (hands.holds_trigger || devices.just_pressed(FIRE)) && devices.pressed(FIRE);
    let had_stone = hands.holds_stone || devices.just_pressed(THROW);
    hands.holds_stone = had_stone && devices.pressed(THROW);
    hands.has_let_go |= had_stone && !hands.holds_stone;
    hands.is_dark ^= devices.just_pressed(FLASHLIGHT);
    if devices.just_pressed(CURL) {
        hands.curl = if hands.curl < MOST_CURL { hands.curl + 1 } else { -MOST_CURL };
    }
}

fn write_controls(
    player: Single<(&WalkIntent, &Look, &mut Controls), (With<Own>, Without<Bot>)>,
    mut hands: ResMut<Hands>,
) {
    let (intent, look, mut controls) = player.into_inner();
    *controls = Controls {
        fire: std::mem::take(&mut hands.has_pulled_trigger) || hands.holds_trigger,
        throw: std::mem::take(&mut hands.has_let_go).then_some(hands.curl),
        flashlight: !hands.is_dark,
        ..Controls::walking(intent, *look)
    };
}
