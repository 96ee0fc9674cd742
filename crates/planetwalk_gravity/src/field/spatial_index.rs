//! The broad phase for gravity fields: a bounding volume hierarchy (BVH) that finds the fields near a point.

use avian3d::parry::{
    bounding_volume::Aabb,
    partitioning::{Bvh, BvhBuildStrategy},
};
use bevy::{math::FloatPow, prelude::*};

/// With up to this many fields, testing each field is quicker than searching a tree.
const MAX_FIELDS_WITHOUT_TREE: usize = 12;

// These two margins enlarge each field's box to cover rounding. If they were too small, the tree could miss a field
// at the edge of its region, and gravity there would depend on whether the tree is in use.
/// The factor by which a field's bounding radius is enlarged.
const RADIUS_MARGIN_FACTOR: f32 = 1.001;
/// The margin that is added to a field's box for each metre of its distance from the world's origin, in metres.
const POSITION_MARGIN_FRACTION: f32 = 1e-6;

/// The bounding sphere outside which a field has no effect, in world space.
pub(crate) struct FieldBounds {
    pub center: Vec3,
    pub radius: f32,
    /// The speed of the sphere's centre, in m/s.
    pub speed: f32,
}

/// Finds the fields that may act at a point. Fields are identified by their indices in the list of a `FieldSet`.
#[derive(Default)]
pub(crate) struct FieldIndex {
    tree: Bvh,
    /// The index of the field in each leaf of the tree.
    leaves: Vec<usize>,
    /// The indices of the fields that aren't in the tree. Every search visits all of them.
    outside_tree: Vec<usize>,
    /// The speed of the fastest field in the tree, in m/s.
    max_speed: f32,
}

impl FieldIndex {
    /// Rebuilds the index from the bounds of each field, with `None` for a field that is inactive.
    pub fn rebuild(&mut self, fields: impl ExactSizeIterator<Item = Option<FieldBounds>>) {
        let Self { tree, leaves, outside_tree, max_speed } = self;
        leaves.clear();
        outside_tree.clear();
        *max_speed = 0.0;
        let mut boxes = Vec::new();
        let uses_tree = fields.len() > MAX_FIELDS_WITHOUT_TREE;
        for (index, field) in fields.enumerate() {
            let Some(FieldBounds { center, radius, speed }) = field else {
                continue;
            };
            if uses_tree && (radius.squared() + center.length_squared() + speed).is_finite() {
                let half_size =
                    radius * RADIUS_MARGIN_FACTOR + center.abs() * POSITION_MARGIN_FRACTION;
                boxes.push(Aabb::from_half_extents(center, half_size));
                leaves.push(index);
                *max_speed = max_speed.max(speed);
            } else {
                outside_tree.push(index);
            }
        }
        *tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes);
    }

    /// Adds one field without rebuilding the tree. Every search visits that field until the next rebuild.
    pub fn add(&mut self, index: usize) {
        self.outside_tree.push(index);
    }

    /// Calls `visit` with the index of each field that may act at `point`, `ahead` seconds from now.
    pub fn for_each_near(&self, point: Vec3, ahead: f32, mut visit: impl FnMut(usize)) {
        self.outside_tree.iter().copied().for_each(&mut visit);
        if !self.leaves.is_empty() {
            let bounds = Aabb::from_half_extents(point, Vec3::splat(self.max_speed * ahead.abs()));
            self.tree.intersect_aabb(&bounds).for_each(|leaf| visit(self.leaves[leaf as usize]));
        }
    }
}
