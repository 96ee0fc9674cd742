//! Saved games: all that the library simulates, in one value.
#![doc = page!("saves")]

mod capture;
mod error;
mod format;
mod matching;
mod restore;

pub use error::SimulationSaveError;
pub use format::SimulationSave;
