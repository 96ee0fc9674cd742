//! A small co-op game on `bevy_planetwalk`: gather valuables among zombies, and reach the exit.
//!
//! The [`rules`] run on fixed ticks, and need no window and no network. [`net`] carries them between
//! a server and its clients, and the `window` module shows them.

pub mod autoplay;
pub mod bot;
pub mod headless;
pub mod interrupt;
pub mod items;
pub mod level;
mod names;
pub mod net;
pub mod rules;
#[cfg(feature = "window")]
pub mod window;
