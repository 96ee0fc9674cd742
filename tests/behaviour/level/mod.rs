//! Levels from glTF files.

mod loading;
mod properties;
mod samples;
mod standards;
mod support;
