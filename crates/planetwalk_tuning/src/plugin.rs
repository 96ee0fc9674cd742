//! The plugin, and its system set.

use std::path::{Path, PathBuf};

use bevy::prelude::*;

use crate::{
    Tuning,
    apply::{overrides, unused_names},
    storage::reload,
};

/// Overrides the settings that the game spawns entities with, using the values in a tuning file, and hot-reloads that
/// file when it is edited. The plugin needs no inspector, and the file need not exist.
///
/// ```ron
/// (
///     version: 1,
///     settings: {
///         // Every entity with this `Name`, and its descendants that have no `Name` of their own.
///         "player": (
///             Walker: (walk_speed: 6, max_slope: 0.9),
///         ),
///         // Resources.
///         "world": (Air: (wind: (3, 0, 0))),
///     },
/// )
/// ```
///
/// ```
/// # use {bevy::prelude::*, planetwalk_tuning::*};
/// # let mut app = App::new();
/// app.add_plugins(TuningPlugin::new("assets/tuning.ron"));
/// ```
#[doc(alias = "hot reload")]
#[derive(Default)]
pub struct TuningPlugin {
    path: Option<PathBuf>,
}

impl TuningPlugin {
    /// Uses the file at `path` instead of `tuning.ron`. A relative path is looked up in the working directory first,
    /// and otherwise in Bevy's base folder, the one that holds `assets/`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: Some(path.into()) }
    }
}

/// The system sets of [`TuningPlugin`]. They run in `First`.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_tuning::*};
/// # let mut app = App::new();
/// fn show_error(tuning: Res<Tuning>) { /* … */ }
/// app.add_systems(First, show_error.after(TuningSystems::Apply));
/// ```
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TuningSystems {
    /// Reloads the file if it has changed, and applies any changes in [`Tuning`] to entities.
    Apply,
}

impl Plugin for TuningPlugin {
    fn build(&self, app: &mut App) {
        // The plugin may be added more than once, as by both the game and the inspector. The systems are added only
        // once, and an explicit path wins over the default.
        if !app.world().contains_resource::<Tuning>() {
            let systems = (
                reload::fetch_file.run_if(|| reload::IS_WEB),
                reload::poll_file,
                overrides::retune_edited_names.run_if(overrides::is_any_tuned),
                overrides::retune_all.run_if(overrides::has_unapplied_changes),
                unused_names::check_names,
            );
            app.insert_resource(Tuning::new(Path::new("tuning.ron")))
                .add_systems(First, systems.chain().in_set(TuningSystems::Apply))
                .add_observer(overrides::retune_renamed::<Insert>.run_if(overrides::is_any_tuned))
                .add_observer(overrides::retune_renamed::<Remove>.run_if(overrides::is_any_tuned));
        }
        if let Some(path) = &self.path {
            app.insert_resource(Tuning::new(path));
        }
    }

    fn finish(&self, app: &mut App) {
        reload::reload(app.world_mut());
    }

    fn is_unique(&self) -> bool {
        false
    }
}
