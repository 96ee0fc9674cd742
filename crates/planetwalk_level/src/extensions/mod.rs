//! Reads the physics extensions of the Open Metaverse Interoperability Group and of Khronos.
//!
//! The two describe bodies in nearly the same words, so one reader serves both. What is malformed fails the
//! file. What is sound but can't be built is a warning on its node.

mod bodies;
mod geometry;
mod gravity;
mod joints;
mod json;

pub(crate) use bodies::read;
