//! Settings in a RON file, reloaded while the game runs. See [`TuningPlugin`].

mod apply;
mod disk;
mod error;
mod kinds;
mod read;
mod register;
mod tuning;
mod write;

use std::path::PathBuf;

use bevy::prelude::*;

pub use error::TuningError;
pub use register::RegisterTunable;
pub use tuning::Tuning;
#[doc(hidden)]
pub use {
    apply::groups_of,
    kinds::{Kind, Kinds, Setting},
};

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
    /// Uses the file at `path`, rather than `tuning.ron` in the working folder.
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
            app.insert_resource(Tuning::new())
                .add_systems(
                    First,
                    (disk::reload_when_due, apply::retune_all.run_if(apply::is_due))
                        .chain()
                        .in_set(TuningSystems::Apply),
                )
                .add_observer(apply::retune_renamed);
            register::register_ours(app);
        }
        if let Some(path) = &self.path {
            app.world_mut().resource_mut::<Tuning>().path.clone_from(path);
        }
    }

    fn finish(&self, app: &mut App) {
        disk::reload(app.world_mut());
    }

    fn is_unique(&self) -> bool {
        false
    }
}
