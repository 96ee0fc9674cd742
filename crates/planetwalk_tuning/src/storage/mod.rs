//! Keeps [`Tuning`](crate::Tuning) in sync with its file.
//!
//! - `reload` polls the file, and loads it when its text has changed.
//! - `save` writes the unsaved changes to the file.
//! - `disk` finds, reads and atomically replaces the file. In a browser, it saves by starting a download.
//! - `web` fetches the file from the web server.

mod disk;
pub(crate) mod reload;
mod save;
mod web;
