//! [`MovementInputPlugin`], which puts the input systems in order.

use bevy::prelude::*;
use leafwing_input_manager::{plugin::InputManagerSystem, prelude::*};
use planetwalk_core::{
    install, require_plugin,
    settings::{RegisterTunable, validate},
};

#[cfg(all(feature = "cursor", target_arch = "wasm32"))]
use super::pointer_lock;
#[cfg(feature = "cursor")]
use super::{CursorCapture, cursor};
use super::{InputBlocks, InputSettings, WalkAction, click, read};
use crate::{WalkerPlugin, input::look::DeviceDrivenLook};

/// Drives every walker that has an `InputMap<WalkAction>` from keyboard, mouse and gamepad, and never writes to one
/// that has none. This plugin adds [`WalkerPlugin`] too, and needs the `leafwing` feature.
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
        // These calls fail only if the requirement is registered already.
        let _ = app.try_register_required_components::<InputMap<WalkAction>, InputSettings>();
        let _ = app.try_register_required_components::<InputMap<WalkAction>, crate::GazeFocus>();
        let _ = app.try_register_required_components::<InputMap<WalkAction>, DeviceDrivenLook>();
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
                    click::track_consumed_click,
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
