//! Collision queries for `bevy_planetwalk`, and the one place that touches avian's internals.
//!
//! Characters, balls, ground probes and cameras all ask the same code what is in their way:
//!
//! 1. A [`SolidsFilter`] says who is asking, and so which colliders count (`filter`).
//! 2. [`Solids`] finds those colliders in avian's trees (`queries`), with the help of a [`CollisionCache`] (`cache`).
//! 3. Each [`Solid`] is split into [`ConvexPart`]s, which answer closest-point queries and casts exactly (`shapes`).
//!
//! `body` says how rigid bodies move, `origin` shifts them all, [`ground`] probes for the ground under a model, and [`avian_compat`] holds the
//! workarounds for avian.
//!
//! A game has no need to depend on this crate: `bevy_planetwalk` re-exports the parts that are
//! meant for games, and the rest may change in any release.

pub mod avian_compat;
mod body;
mod cache;
mod filter;
pub mod ground;
mod origin;
mod queries;
mod setup;
mod shapes;

pub use body::{
    Bodies, BodyMotion, CharacterImpact, CharacterImpacts, Fluid, FluidProbe, Fluids, FreeAxes,
    RelocationLook, TELEPORT_SPEED, WorldPoses,
    moves::{self, ExternalMoves, TrackedPose},
    place_body, relocate_bodies,
};
pub use cache::{CacheAccess, CollisionCache, NearbyStatics, TriangleCache};
pub use filter::{
    CustomCollision, IgnoredBodies, IgnoredBody, OccupiedLayers, OneWay, PassingThrough,
    PlanetWalkHooks, PlatformSeparation, SolidsFilter,
};
pub use origin::{FloatingOrigin, OriginShifted, WorldOrigin, finish_shift_by_hand};
pub use queries::{
    CollidersPending, QueryCylinder, RayBatch, SearchBounds, SolidBatch, Solids, StaticScene,
    StaticSolid, SurfaceHit,
};
pub use setup::add_collision;
pub use shapes::{
    CastHit, ClosestPoint, Column, ConvexPart, QueryRegion, Solid, is_inside_mesh, signed_distance,
};
