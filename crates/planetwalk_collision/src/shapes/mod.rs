//! Narrow-phase geometry: splits a collider into convex parts, and queries one part exactly.
//!
//! Every query is built on one operation, the closest point on a convex shape, which has a closed form here. Parry's
//! own shape casts iterate to a tolerance that grows with the shapes, so on a planet their normals wander and they
//! sometimes miss.

mod column;
mod convex_part;
mod direct_cast;
mod hull;
mod interior;
mod part_pair;
mod signed_distance;
mod solid;
mod solid_pair;
mod triangle;
pub(crate) mod triangle_packet;
pub(crate) mod triangle_source;

pub use column::Column;
pub use convex_part::{CastHit, ClosestPoint, ConvexPart};
pub use interior::is_inside_mesh;
pub use signed_distance::signed_distance;
pub use solid::{QueryRegion, Solid};

/// A repeatable point in the cube from −1 to 1, for tests.
#[cfg(test)]
fn scatter(seed: u16) -> bevy::math::Vec3 {
    [1.3, 7.1, 3.7].map(|rate| bevy::math::ops::sin(f32::from(seed) * rate)).into()
}
