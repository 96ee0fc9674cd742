//! Levels from glTF files.

mod errors;
mod loading;
mod properties;
mod samples;
mod standards;
pub mod support;
