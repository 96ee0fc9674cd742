//! Stores a walker in a saved game. See [`WalkerSave`](crate::WalkerSave).
//!
//! - [`format`](mod@format): the stored form, which later releases keep reading.
//! - [`capture`]: makes a save from a walker.
//! - [`restore`]: puts a save back into a world.
//! - [`first_tick`]: finds a restored walker's ground, once the level has colliders.
//! - [`entity_lookup`]: finds a saved ground or seat again, by name.
//! - [`moves`]: lets other components add themselves to a save.
//! - [`error`]: why saving or restoring failed.

mod capture;
mod entity_lookup;
pub(crate) mod error;
pub(crate) mod first_tick;
pub(crate) mod format;
pub(crate) mod moves;
mod restore;
