//! The actions, and their default bindings.

use bevy::prelude::*;
use leafwing_input_manager::prelude::*;
use serde::{Deserialize, Serialize};

/// What a player can do. Rebind them by editing the walker's `InputMap<WalkAction>`.
#[derive(Actionlike, Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect, Serialize, Deserialize)]
#[type_path = "planetwalk_movement::input::action"]
#[non_exhaustive]
pub enum WalkAction {
    /// Digital movement, whose range is a square: WASD, the arrows or the d-pad.
    #[actionlike(DualAxis)]
    Move,
    /// Analogue movement, whose range is a disc: the left stick.
    #[actionlike(DualAxis)]
    MoveStick,
    /// Look input whose value is a distance to turn by: the mouse.
    #[actionlike(DualAxis)]
    Look,
    /// Look input whose value is a rate of turn: the right stick.
    #[actionlike(DualAxis)]
    LookStick,
    /// Space, or the south button.
    Jump,
    /// Shift, or a click of the left stick.
    Run,
    /// Ctrl, or the east button.
    Crouch,
    /// Q, or the left bumper.
    LeanLeft,
    /// E, or the right bumper.
    LeanRight,
    /// A jetpack's brake: X, or the west button.
    Brake,
}

impl WalkAction {
    /// The bindings for keyboard and mouse, and with the `gamepad` feature for the first gamepad.
    pub fn default_input_map() -> InputMap<Self> {
        let map = Self::keyboard_input_map();
        #[cfg(feature = "gamepad")]
        let map = Self::with_gamepad_bindings(map);
        map
    }

    /// The bindings for keyboard and mouse alone.
    pub fn keyboard_input_map() -> InputMap<Self> {
        InputMap::new([
            (Self::Jump, KeyCode::Space),
            (Self::Run, KeyCode::ShiftLeft),
            (Self::Run, KeyCode::ShiftRight),
            (Self::Crouch, KeyCode::ControlLeft),
            (Self::Crouch, KeyCode::ControlRight),
            (Self::LeanLeft, KeyCode::KeyQ),
            (Self::LeanRight, KeyCode::KeyE),
            (Self::Brake, KeyCode::KeyX),
        ])
        .with_dual_axis(Self::Move, VirtualDPad::wasd())
        .with_dual_axis(Self::Move, VirtualDPad::arrow_keys())
        .with_dual_axis(Self::Look, MouseMove::default())
    }

    /// Replaces the binding `old` with `new` for this action, also where `old` is one direction of a virtual d-pad.
    /// Returns whether `old` was bound to the action.
    ///
    /// ```
    /// # use {bevy::prelude::*, planetwalk_movement::*};
    /// let mut map = WalkAction::default_input_map();
    /// assert!(WalkAction::Move.rebind(&mut map, KeyCode::KeyW, KeyCode::KeyI));
    /// ```
    pub fn rebind(
        self,
        map: &mut InputMap<Self>,
        old: impl Buttonlike,
        new: impl Buttonlike + Clone,
    ) -> bool {
        let (old, mut found): (Box<dyn Buttonlike>, _) = (Box::new(old), false);
        let mut replace = |button: &mut Box<dyn Buttonlike>| {
            if PartialEq::eq(&*button, &old) {
                (*button, found) = (Box::new(new.clone()), true);
            }
        };
        map.get_buttonlike_mut(&self).into_iter().flatten().for_each(&mut replace);
        for binding in map.get_dual_axislike_mut(&self).into_iter().flatten() {
            if let Some(pad) = Reflect::as_any_mut(&mut **binding).downcast_mut::<VirtualDPad>() {
                [&mut pad.up, &mut pad.down, &mut pad.left, &mut pad.right]
                    .into_iter()
                    .for_each(&mut replace);
            }
        }
        found
    }

    /// The bindings for one gamepad alone, for local multiplayer. This needs the `gamepad` feature.
    #[cfg(feature = "gamepad")]
    pub fn gamepad_input_map(gamepad: Entity) -> InputMap<Self> {
        Self::with_gamepad_bindings(InputMap::default()).with_gamepad(gamepad)
    }

    #[cfg(feature = "gamepad")]
    fn with_gamepad_bindings(map: InputMap<Self>) -> InputMap<Self> {
        map.with_multiple([
            (Self::Jump, GamepadButton::South),
            (Self::Run, GamepadButton::LeftThumb),
            (Self::Crouch, GamepadButton::East),
            (Self::LeanLeft, GamepadButton::LeftTrigger),
            (Self::LeanRight, GamepadButton::RightTrigger),
            (Self::Brake, GamepadButton::West),
        ])
        .with_dual_axis(Self::Move, VirtualDPad::dpad())
        .with_dual_axis(Self::MoveStick, GamepadStick::LEFT)
        .with_dual_axis(Self::LookStick, GamepadStick::RIGHT)
    }
}
