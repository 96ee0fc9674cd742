//! Applies the tuned values to the entities that they are meant for.
//!
//! - `overrides` writes tuned values to components, and restores the game's own values when they are no longer tuned.
//! - `unused_names` warns of settings that reach no entity because their name is wrong.

pub(crate) mod overrides;
pub(crate) mod unused_names;
