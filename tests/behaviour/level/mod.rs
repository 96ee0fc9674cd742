//! Levels from glTF files.

mod asset_server;
mod bodies;
mod errors;
mod exporters;
mod joints;
mod loading;
mod properties;
mod rules;
mod samples;
pub mod standards;
mod start_positions;
pub mod support;
