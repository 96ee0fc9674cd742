//! Scene queries: which colliders are in a box, and what a ray or a sphere hits.
//!
//! [`Solids`] queries the live world. [`RayBatch`] speeds up many rays near one point, and [`StaticScene`] queries a
//! frozen copy of some colliders.

mod ray_batch;
mod solids;
mod static_scene;
mod surface_hit;

pub use ray_batch::{QueryCylinder, RayBatch};
pub use solids::{SearchBounds, Solids};
pub use static_scene::{StaticScene, StaticSolid};
pub use surface_hit::SurfaceHit;
