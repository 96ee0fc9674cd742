//! The walker as a game sees it: its settings, its state, and what it reports.
//!
//! - [`settings`]: the [`Walker`](crate::Walker) component, which makes an entity a character.
//! - [`state`]: what a walker remembers between ticks.
//! - [`requests`]: teleports, launches and knock-backs that wait for the next tick.
//! - [`motion`]: the velocity and contacts that a walker publishes after each tick.
//! - [`events`]: jumps, landings, crushes and bumps.
//! - [`suspension`]: takes a walker out of the simulation, for a seat or a cutscene.
//! - [`seat`]: what a suspended walker remembers about its parent.
//! - [`disabling`]: disables a suspended walker's colliders, and holds a disabled walker still.
//! - [`registration`]: registers the components for reflection, rollback, saves and tuning.

pub(crate) mod disabling;
pub(crate) mod events;
pub(crate) mod motion;
pub(crate) mod registration;
mod relocation;
pub(crate) mod requests;
pub(crate) mod seat;
pub(crate) mod settings;
pub(crate) mod state;
pub(crate) mod suspension;
