//! Why a simulation was not saved or restored.

use planetwalk_movement::WalkerSaveError;

/// Why a [`SimulationSave`](super::SimulationSave) was not made or not restored. After an error, the world is
/// unchanged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SimulationSaveError {
    /// The app hasn't started yet, or lacks the gravity plugin.
    #[error(
        "the simulation isn't running: add `PlanetWalkPlugins`, and save or restore once the app has started"
    )]
    NotRunning,
    /// A body, or the save itself, has a value that can't be stored or used.
    #[error("the state of {what} is damaged: it {cause}")]
    Damaged {
        /// What has the value.
        what: String,
        /// What is wrong with it.
        cause: String,
    },
    /// These saved bodies are not in the world. Each is given by its name, or else described.
    #[error("the world lacks {}: spawn what is missing first, or use `restore_existing`", .0.join(", "))]
    Missing(Vec<String>),
    /// Several bodies could be this saved one.
    #[error(
        "several bodies could be {0}: give each, or the level that it is in, a `Name` of its own"
    )]
    Ambiguous(String),
    /// A walker can't be saved or restored.
    #[error("{walker}: {cause}")]
    Walker {
        /// The walker's name, or else a description.
        walker: String,
        /// The reason.
        cause: WalkerSaveError,
    },
}
