//! Closest-point queries on the shapes that fields pull toward.
//!
//! A field always pulls toward the nearest point of its shape. These files find the direction and the distance to
//! that point, in the field's local space.
//!
//! - [`attractor`]: the query for each kind of shape.
//! - [`child_colliders`]: builds one shape from the colliders of a field's descendants.
//! - [`mesh`]: the signed distance to a trimesh, a heightfield or voxels.
//! - [`triangle_tree`]: the bounding volume hierarchy that finds a mesh's nearest triangle.

pub(crate) mod attractor;
pub(crate) mod child_colliders;
pub(crate) mod mesh;
mod triangle_tree;
