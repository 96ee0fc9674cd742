//! Stores a walker in a saved game. See [`WalkerSave`].

mod capture;
mod error;
mod finding;
mod format;
mod moves;
mod restore;
mod settling;

pub use error::WalkerSaveError;
pub use format::WalkerSave;
pub use moves::{MoveSave, RegisterSavedMove, SavedMove, SavedStateRegistry};
pub(crate) use settling::{Restored, settle_restored};
