//! Settings in a RON file, reloaded while the game runs. See [`TuningPlugin`].

mod apply;
mod disk;
mod edit;
mod error;
mod fetch;
mod listing;
mod loading;
mod names;
mod read;
mod tuning;
mod unused;
mod values;

use std::path::{Path, PathBuf};

use bevy::prelude::*;

pub use error::TuningError;
#[doc(hidden)]
pub use names::groups_of;
pub use tuning::Tuning;

/// Lays the settings of a tuning file over those that the game spawns things with, and follows
/// edits to that file. It needs no inspector, and the file need not exist.
///
/// ```ron
/// (
///     version: 1,
///     settings: {
///         // Every entity with this `Name`, or unnamed below one.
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
#[derive(Default)]
pub struct TuningPlugin {
    path: Option<PathBuf>,
}

impl TuningPlugin {
    /// Uses the file at `path`, rather than `tuning.ron`. A relative path that isn't in the working
    /// folder is taken from Bevy's base folder, the one that holds `assets/`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: Some(path.into()) }
    }
}

/// The stages of tuning. They run in `First`.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_tuning::*};
/// # let mut app = App::new();
/// fn show_fault(tuning: Res<Tuning>) { /* … */ }
/// app.add_systems(First, show_fault.after(TuningSystems::Apply));
/// ```
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TuningSystems {
    /// Reloads the file if it has changed, and passes changes in [`Tuning`] on to entities.
    Apply,
}

impl Plugin for TuningPlugin {
    fn build(&self, app: &mut App) {
        if !app.world().contains_resource::<Tuning>() {
            let stages = (
                loading::await_file.run_if(|| loading::IS_WEB),
                loading::follow_file,
                apply::retune_edited_names.run_if(apply::is_any_tuned),
                apply::retune_all.run_if(apply::is_due),
                unused::check_names,
            );
            app.insert_resource(Tuning::new(Path::new("tuning.ron")))
                .add_systems(First, stages.chain().in_set(TuningSystems::Apply))
                .add_observer(apply::retune_renamed::<Insert>.run_if(apply::is_any_tuned))
                .add_observer(apply::retune_renamed::<Remove>.run_if(apply::is_any_tuned));
        }
        if let Some(path) = &self.path {
            app.insert_resource(Tuning::new(path));
        }
    }

    fn finish(&self, app: &mut App) {
        loading::reload(app.world_mut());
    }

    fn is_unique(&self) -> bool {
        false
    }
}
