//! Levels from glTF files.

mod bodies;
mod errors;
mod joints;
mod loading;
mod properties;
mod samples;
pub mod standards;
pub mod support;
