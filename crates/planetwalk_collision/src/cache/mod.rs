//! Caches of the geometry near one body, so that it need not be searched for in every tick.
//!
//! A cache changes no result: every query returns the same bits without it. So caches are neither saved nor rolled
//! back, and can be dropped at any time.

mod nearby;
mod triangles;

pub use nearby::{CollisionCache, NearbyStatics};
pub use triangles::{CacheAccess, TriangleCache};
