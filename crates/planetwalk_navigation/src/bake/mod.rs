//! Bakes an area's graph from a copy of its colliders and gravity.
//!
//! Each chunk that a surface passes through is halved into cells until the ground in one is open, or the cell is
//! about as wide as the walker. Open ground is told from its shape. In the other cells the walker's own code stands
//! it on the ground, and walks it to each neighbour and back. A chunk depends only on what is near it, so a change
//! is baked again to the very nodes that a whole bake would give.

mod baking;
mod cells;
mod edges;
mod job;
mod open;
mod survey;

pub(crate) use baking::{advance_bakes, forget_area, hire_bakers, survey_areas};
