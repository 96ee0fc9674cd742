//! Bakes an area's graph of discs, this crate's counterpart of a navmesh, by sampling its colliders in columns.
//!
//! 1. **Snapshot** (`snapshot`). Copy the stationary colliders, the cost regions, water and gravity into the area's
//!    local space. The later steps read only that copy.
//! 2. **Find what changed** (`changes`). Compare the copy with the one that the current graph was baked from. A chunk
//!    depends only on what is near it, so rebaking around the changes gives the nodes that a full bake would.
//! 3. **Find chunks** (`cube`). Descend an octree over the area to the chunks that a surface passes through. A large
//!    area is first surveyed (`survey`), to see whether it is within the limit.
//! 4. **Place nodes** (`place_nodes`). Sample each chunk in columns along its own up, and cover its floors with discs.
//! 5. **Connect nodes** (`connect_nodes`, `share_edges`). Overlapping discs on one floor get an edge. Other neighbours
//!    are judged by their geometry, and only those near one of the agent's limits by the character controller.
//! 6. **Label islands** (`islands`). Flood-fill the connected components, so that an unreachable goal needs no search.
//! 7. **Find links** (`links`): drops, jumps, ladders and banks.
//!
//! `steps` has steps 3 to 7 in order, and `job` runs them a little in each frame. It counts work rather than time, so a
//! bake ends in the same frame on any computer. `systems` starts and advances the jobs, and `error` says why a bake can fail.

mod borders;
mod changes;
mod clearance;
mod columns;
mod connect_nodes;
mod cube;
mod discs;
mod edge_test;
mod error;
mod islands;
mod job;
mod links;
mod narrow_ground;
mod place_nodes;
mod share_edges;
mod snapshot;
mod steps;
mod survey;
mod systems;

pub use error::NavBakeError;
pub(crate) use systems::{advance_bakes, clean_up_removed_area, insert_bake_state, start_bakes};
