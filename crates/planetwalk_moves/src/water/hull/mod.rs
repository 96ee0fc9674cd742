//! [`Watertight`] hulls: boats, submarines and dry caves.
//!
//! A hull's inside is worked out once from its colliders, in its own space:
//!
//! 1. Collect the colliders ([`walls`]), and voxelize them ([`grid`]).
//! 2. Find the voxels that could hold water with the hull turned one way or another. Those that touch form a
//!    compartment ([`compartments`]).
//! 3. Find the [`rim`] over which water gets into each compartment.
//! 4. Merge the voxels into buoyancy cells ([`shape`]). Where a wall crosses a voxel, rays against the colliders
//!    decide which side a point is on.
//!
//! In each tick, [`placement`] puts that shape into the world, and [`flooding`] lets water in over the rim. The
//! shape is made again after a collider has moved, once that is over ([`settling`]).

mod compartments;
mod components;
mod flooding;
mod grid;
mod placed_hull;
mod placement;
mod rim;
mod settling;
mod shape;
mod walls;

pub use components::{Flooding, Watertight};
pub(crate) use flooding::flood_hulls;
pub(crate) use placed_hull::PlacedHull;
pub(crate) use placement::{HullCache, place_hulls, shape_hulls};
pub(crate) use settling::SettledPoses;
