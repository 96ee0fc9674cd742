//! Turns keys, mouse and gamepads into a walker's intent and look. See [`MovementInputPlugin`].

mod action;
#[cfg(feature = "cursor")]
mod cursor;
mod read;

use bevy::{platform::collections::HashSet, prelude::*};
use leafwing_input_manager::{plugin::InputManagerSystem, prelude::*};
use planetwalk_core::{
    bring, install,
    settings::{NON_NEGATIVE, check, dial},
};

pub use action::WalkAction;
#[cfg(feature = "cursor")]
pub use cursor::CursorCapture;

use crate::WalkerPlugin;

/// Drives every walker that has an `InputMap<WalkAction>`, and never writes to one that has none.
/// Brings [`WalkerPlugin`].
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// # let mut app = App::new();
/// app.add_plugins(MovementInputPlugin);
/// app.world_mut().spawn((Walker::default(), WalkAction::default_input_map()));
/// ```
#[derive(Default)]
pub struct MovementInputPlugin;

/// The stages of input. They run in `PreUpdate`, after leafwing's.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// # let mut app = App::new();
/// fn too_tired_to_run(mut intent: Single<&mut WalkIntent, With<InputSettings>>) {
///     intent.run = false;
/// }
/// app.add_systems(PreUpdate, too_tired_to_run.after(MovementInputSystems::Read));
/// ```
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MovementInputSystems {
    /// Writes [`WalkIntent`](crate::WalkIntent) and adds to [`Look`](crate::Look).
    Read,
}

/// How a player's devices feel. A walker gets it with its input map.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct InputSettings {
    /// Radians of turn for each count of mouse travel. Default: 0.002.
    #[reflect(@NON_NEGATIVE, @dial(0.5, "°/count"))]
    pub mouse_sensitivity: f32,
    /// The rate of turn at full stick, in rad/s. Default: 180°/s.
    #[reflect(@NON_NEGATIVE, @dial(720.0, "°/s"))]
    pub stick_turn_rate: f32,
    /// The radius round a stick's centre that counts as rest. The rest of its travel is stretched
    /// to cover 0 to 1. Default: 0.1.
    #[reflect(@0.0..=0.95_f32)]
    pub dead_zone: f32,
    /// Push forward to look down. Default: false.
    pub invert_pitch: bool,
}

impl Default for InputSettings {
    fn default() -> Self {
        Self {
            mouse_sensitivity: 0.002,
            stick_turn_rate: 180.0_f32.to_radians(),
            dead_zone: 0.1,
            invert_pitch: false,
        }
    }
}

/// The screens that have taken over the devices. While there is any, players neither move nor
/// look, and the cursor is free.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// fn open_inventory(mut blocks: ResMut<InputBlocks>) {
///     blocks.set("inventory", true);
/// }
/// ```
#[derive(Resource, Debug, Default)]
pub struct InputBlocks(HashSet<&'static str>);

impl InputBlocks {
    /// Says whether the screen of this name blocks input. Saying it again changes nothing.
    pub fn set(&mut self, screen: &'static str, blocks: bool) {
        if blocks {
            self.0.insert(screen);
        } else {
            self.0.remove(screen);
        }
    }

    /// Whether any screen blocks input.
    pub fn any(&self) -> bool {
        !self.0.is_empty()
    }
}

impl Plugin for MovementInputPlugin {
    fn build(&self, app: &mut App) {
        bring(app, WalkerPlugin);
        bring(app, InputManagerPlugin::<WalkAction>::default());
        app.init_resource::<InputBlocks>().register_type::<InputSettings>();
        // These fail only when they are registered already.
        let _ = app.try_register_required_components::<InputMap<WalkAction>, InputSettings>();
        let _ = app.try_register_required_components::<InputMap<WalkAction>, crate::GazeFocus>();
        #[cfg(feature = "cursor")]
        app.init_resource::<CursorCapture>();
    }

    fn finish(&self, app: &mut App) {
        install::<Self>(app, |app, _| {
            app.configure_sets(
                PreUpdate,
                MovementInputSystems::Read.after(InputManagerSystem::ManualControl),
            )
            .add_systems(
                PreUpdate,
                (
                    check::<InputSettings>,
                    #[cfg(feature = "cursor")]
                    cursor::capture_cursor,
                    read::read_devices,
                )
                    .chain()
                    .in_set(MovementInputSystems::Read),
            )
            .add_observer(read::release_without_map);
        });
    }

    fn is_unique(&self) -> bool {
        false
    }
}
