//! Why a walker was not saved or restored.

use bevy::prelude::*;

/// The end of the messages about a seat that can't be identified.
const ADVICE: &str = "a `Name` of its own, or use `WalkerSave::restore_mapped`";

/// Why a [`WalkerSave`](crate::WalkerSave) was not made or not restored. After an error, the world is unchanged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WalkerSaveError {
    /// This entity doesn't exist, or has no `Walker`.
    #[error("entity {0} has no `Walker`")]
    NotAWalker(Entity),
    /// The save holds a value that no walker can have. The text says which.
    #[error("the walker's save is damaged: it {0}")]
    Damaged(String),
    /// The walker sat in a seat that this world lacks. This is the seat's name, if it had one.
    #[error("{}", describe_unknown_seat(.0.as_deref()))]
    UnknownSeat(Option<String>),
    /// Several entities have the seat's name, and none is where the seat was.
    #[error("several seats are named {0:?}: give each {ADVICE}")]
    AmbiguousSeat(String),
    /// The walker was on a planet on rails, which this world lacks or has several of. The text describes it.
    #[error("the walker was on {0}, which is missing or one of several: give it {ADVICE}")]
    UnknownPlanet(String),
}

fn describe_unknown_seat(name: Option<&str>) -> String {
    match name {
        Some(name) => format!("the walker sat in {name:?}, and nothing here has that `Name`"),
        None => format!("the walker's seat can't be found: give it {ADVICE}"),
    }
}
