//! Why a walker was not saved or restored.

use std::{error::Error, fmt};

use bevy::prelude::*;

/// Why a [`WalkerSave`](super::WalkerSave) was not made or not restored. Nothing has changed then.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WalkerSaveError {
    /// This entity doesn't exist, or has no `Walker`.
    NotAWalker(Entity),
    /// The save holds what no walker can have, as described.
    Damaged(String),
    /// The walker sat in a seat of this name, or without one, which this world lacks.
    UnknownSeat(Option<String>),
    /// Several entities have the seat's name, and none is where the seat was.
    AmbiguousSeat(String),
}

impl fmt::Display for WalkerSaveError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        const ADVICE: &str = "a `Name` of its own, or use `WalkerSave::restore_mapped`";
        match self {
            Self::NotAWalker(entity) => write!(formatter, "entity {entity} has no `Walker`"),
            Self::Damaged(cause) => write!(formatter, "the walker's save is damaged: it {cause}"),
            Self::UnknownSeat(Some(name)) => {
                write!(formatter, "the walker sat in {name:?}, and nothing here has that `Name`")
            }
            Self::UnknownSeat(None) => {
                write!(formatter, "the walker's seat can't be found: give it {ADVICE}")
            }
            Self::AmbiguousSeat(name) => {
                write!(formatter, "several seats are named {name:?}: give each {ADVICE}")
            }
        }
    }
}

impl Error for WalkerSaveError {}
