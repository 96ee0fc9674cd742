//! Tests the game through real apps. Those with a server talk to it over loopback.

mod arena;
mod autoplay;
mod bad_link;
mod coop;
mod hosting;
mod items;
mod lobby;
mod loot;
mod network;
mod routes;
mod shooting;
#[path = "../../../../tests/behaviour/support/sweep.rs"]
mod sweep;
mod trust;
#[cfg(feature = "window")]
mod window;
mod zombies;
