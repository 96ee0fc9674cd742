//! Levels from glTF files.

mod asset_server;
mod errors;
mod exporters;
mod loading;
mod properties;
mod rules;
mod samples;
mod standards;
mod start_positions;
pub mod support;
