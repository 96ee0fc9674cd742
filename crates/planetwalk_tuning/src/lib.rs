//! Overrides settings from a RON config file, which is hot-reloaded while the game runs. See [`TuningPlugin`].
//!
//! - `tuning` has the [`Tuning`] resource: the file's values, and the changes that are not saved yet.
//! - `storage` finds, reloads and saves the file, on disk or on the web.
//! - `format` parses the file's text, and edits it in place.
//! - `apply` writes the tuned values to components and resources.
//! - `names` decides under which name an entity is tuned.

mod apply;
mod error;
mod format;
mod names;
mod plugin;
mod storage;
mod tuning;

pub use error::TuningError;
#[doc(hidden)]
pub use names::groups_of;
pub use plugin::{TuningPlugin, TuningSystems};
pub use tuning::Tuning;
