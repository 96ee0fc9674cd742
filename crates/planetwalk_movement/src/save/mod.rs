//! Stores a walker in a saved game. See [`WalkerSave`](crate::WalkerSave).
//!
//! - [`format`](mod@format): the stored form, which later releases keep reading.
//! - [`capture`]: makes a save from a walker.
//! - [`restore`]: puts a save back into a world.
//! - [`first_tick`]: finds a restored walker's ground, once the level has colliders.
//! - [`locate`]: finds a saved ground or seat again.
//! - `versions`: reads every version of the format.
//! - [`moves`]: lets other components add themselves to a save.
//! - [`error`]: why saving or restoring failed.

mod capture;
pub(crate) mod error;
pub(crate) mod first_tick;
pub(crate) mod format;
mod locate;
pub(crate) mod moves;
mod restore;
#[cfg(feature = "serde")]
mod versions;
