//! Reads the custom properties that Blender exports as a node's extras.

mod fields;
mod objects;
mod outline;
mod vocabulary;
mod words;

pub(crate) use objects::read;
