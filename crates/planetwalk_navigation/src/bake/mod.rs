//! Bakes an area's graph of discs, this crate's counterpart of a navmesh, by octree subdivision and test walks.
//!
//! 1. **Snapshot** (`snapshot`). Copy the stationary colliders, the cost regions and gravity into the area's local
//!    space. The later steps read only that copy.
//! 2. **Find what changed** (`changes`). Compare the copy with the one that the current graph was baked from. A chunk
//!    depends only on what is near it, so rebaking around the changes gives exactly the nodes that a full bake would.
//! 3. **Find chunks** (`job`). Descend an octree over the area to the chunks that a surface passes through.
//! 4. **Place nodes** (`place_nodes`). Subdivide each chunk until a cell's ground is open, or the cell is about as wide
//!    as the agent. Open ground is recognised from its geometry (`open_ground`), and gets one node with a wide disc. In
//!    the other cells, the character controller's own code stands the agent on the ground.
//! 5. **Connect nodes** (`connect_nodes`). Overlapping discs on one floor get an edge. Between other neighbours, the
//!    character controller walks the agent across to see whether it gets there.
//! 6. **Label islands** (`islands`). Flood-fill the connected components, so that an unreachable goal needs no search.
//!
//! `job` runs steps 3 to 6 in small pieces. It counts work rather than time, so a bake ends in the same frame on any
//! computer. `systems` starts and advances the jobs, and `error` says why a bake can fail.

mod changes;
mod connect_nodes;
mod error;
mod islands;
mod job;
mod open_ground;
mod place_nodes;
mod snapshot;
mod systems;

pub use error::NavBakeError;
pub(crate) use systems::{advance_bakes, clean_up_removed_area, insert_bake_state, start_bakes};
