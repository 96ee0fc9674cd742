//! Reads the custom properties that Blender exports as a node's `extras`, such as `collider`, `mass` and `gravity`.
//!
//! As in Blender, an "object" is a node, and an "empty" is an object without a mesh.
//!
//! - `schema` lists the properties and their values, and reads them from one object.
//! - `values` parses names, numbers and yes-or-no values as people type them.
//! - `suffixes` reads Godot's name suffixes, and `rules` matches the game's rules against names.
//! - `settings` merges all of those for one object.
//! - `objects` goes through the hierarchy, and adds what the settings ask for to the plan.
//! - `bounds` measures a mesh, and fits primitive colliders to it.
//! - `gravity_and_water` fits gravity fields and water volumes to an object.

mod bounds;
mod gravity_and_water;
mod objects;
mod rules;
mod schema;
mod settings;
mod suffixes;
mod values;

pub(crate) use objects::{FittedColliders, Objects, read};
pub(crate) use rules::Rule;
