//! Reads the glTF physics extensions of the Open Metaverse Interoperability Group (OMI) and of Khronos.
//!
//! The two standards describe bodies in nearly the same words, so one reader serves both. Malformed data fails the
//! whole file, with a message in an `Err`. Data that is valid but can't be built is a warning on its node.
//!
//! - `json` has the extensions' JSON as Rust types.
//! - `bodies` goes through the nodes, and reads their rigid bodies, colliders and triggers.
//! - `shapes` turns the extensions' shapes into colliders.
//! - `compound_triggers` finds the shapes of the triggers that list other nodes.
//! - `joints` plans a joint from a list of limits, after `godot_joints` has corrected what Godot's add-on wrote.
//! - `gravity` reads gravity fields and the world's gravity.

mod bodies;
mod compound_triggers;
mod godot_joints;
mod gravity;
mod joints;
mod json;
mod shapes;

pub(crate) use bodies::read;
