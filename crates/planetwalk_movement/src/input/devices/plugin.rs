//! Turns keys, mouse and gamepads into a walker's intent and look. See [`MovementInputPlugin`].

mod action;
mod blocks;
mod click;
#[cfg(feature = "cursor")]
mod cursor;
#[cfg(all(feature = "cursor", any(target_arch = "wasm32", test)))]
mod pointer_lock;
mod read;
mod settings;

use bevy::prelude::*;
use leafwing_input_manager::{plugin::InputManagerSystem, prelude::*};
use planetwalk_core::{
    install, require_plugin,
    settings::{RegisterTunable, validate},
};

pub use action::WalkAction;
pub use blocks::InputBlocks;
#[cfg(feature = "cursor")]
pub use cursor::CursorCapture;
pub use settings::InputSettings;

use crate::{WalkerPlugin, look::PlayersLook};

/// Drives every walker that has an `InputMap<WalkAction>`, and never writes to one that has none.
/// Brings [`WalkerPlugin`]. It needs the `leafwing` feature.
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

impl Plugin for MovementInputPlugin {
    fn build(&self, app: &mut App) {
        require_plugin(app, WalkerPlugin);
        require_plugin(app, InputManagerPlugin::<WalkAction>::default());
        app.init_resource::<InputBlocks>().register_tunable::<InputSettings>("Input");
        // These fail only when they are registered already.
        let _ = app.try_register_required_components::<InputMap<WalkAction>, InputSettings>();
        let _ = app.try_register_required_components::<InputMap<WalkAction>, crate::GazeFocus>();
        let _ = app.try_register_required_components::<InputMap<WalkAction>, PlayersLook>();
        let _ = app.try_register_required_components::<InputMap<WalkAction>, read::BoundActions>();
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
                    validate::<InputSettings>,
                    #[cfg(all(feature = "cursor", target_arch = "wasm32"))]
                    pointer_lock::follow_browser,
                    click::follow_click,
                    #[cfg(feature = "cursor")]
                    cursor::capture_cursor,
                    read::release_unbound,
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
