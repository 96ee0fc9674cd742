//! Scene queries: which colliders are in a box, and what a ray or a sphere hits.
//!
//! [`Solids`] queries the live world. [`SolidBatch`] speeds that up for a crowd, and [`RayBatch`] for many rays near one
//! point. [`StaticScene`] queries a frozen copy of some colliders.

mod ray_batch;
mod solid_batch;
mod solids;
mod static_scene;
mod surface_hit;

pub use ray_batch::{QueryCylinder, RayBatch};
pub use solid_batch::SolidBatch;
pub use solids::{SearchBounds, Solids};
pub use static_scene::{CollidersPending, StaticScene, StaticSolid};
pub use surface_hit::SurfaceHit;
