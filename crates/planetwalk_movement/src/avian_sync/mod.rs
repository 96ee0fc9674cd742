//! Keeps a walker's state and avian's components in step.
//!
//! `WalkerState` is the source of truth. `Position`, `Rotation` and `LinearVelocity` are copies of it, so any
//! difference at the start of a tick was written by the game.
//!
//! - [`read`]: turns those writes into teleports, nudges, turns and launches.
//! - [`write`](mod@write): copies the state to avian's components.
//! - [`state`]: what a walker remembers in order to recognise the game's writes.

pub(crate) mod read;
pub(crate) mod state;
pub(crate) mod write;
