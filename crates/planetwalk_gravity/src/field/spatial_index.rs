//! Finds the few fields that may reach a point, among many.

use avian3d::parry::{
    bounding_volume::Aabb,
    partitioning::{Bvh, BvhBuildStrategy},
};
use bevy::{math::FloatPow, prelude::*};

/// Up to this many fields, trying each is quicker than a tree.
const FEW: usize = 12;

/// The ball in which a field acts.
pub(crate) struct Reach {
    pub center: Vec3,
    pub extent: f32,
    pub speed: f32,
}

#[derive(Default)]
pub(crate) struct FieldIndex {
    tree: Bvh,
    /// The place in the list of fields of each leaf of the tree, and of each field outside it.
    leaves: Vec<usize>,
    others: Vec<usize>,
    /// The speed of the fastest field in the tree.
    top_speed: f32,
}

impl FieldIndex {
    /// Takes each field's reach, or `None` for one that is off.
    pub fn rebuild(&mut self, fields: impl ExactSizeIterator<Item = Option<Reach>>) {
        let Self { tree, leaves, others, top_speed } = self;
        leaves.clear();
        others.clear();
        *top_speed = 0.0;
        let mut bounds = Vec::new();
        let are_many = fields.len() > FEW;
        for (index, field) in fields.enumerate() {
            let Some(Reach { center, extent, speed }) = field else {
                continue;
            };
            if are_many && (extent.squared() + center.length_squared() + speed).is_finite() {
                // The slack covers rounding, so that the tree never changes an answer.
                let half_size = extent * 1.001 + center.abs() * 1e-6;
                bounds.push(Aabb::from_half_extents(center, half_size));
                leaves.push(index);
                *top_speed = top_speed.max(speed);
            } else {
                others.push(index);
            }
        }
        *tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &bounds);
    }

    /// Takes in one more field, without a new tree.
    pub fn add(&mut self, index: usize) {
        self.others.push(index);
    }

    /// Visits the place in the list of each field that may reach `point` in `ahead` seconds.
    pub fn for_each_near(&self, point: Vec3, ahead: f32, mut visit: impl FnMut(usize)) {
        self.others.iter().copied().for_each(&mut visit);
        if !self.leaves.is_empty() {
            let bounds = Aabb::from_half_extents(point, Vec3::splat(self.top_speed * ahead.abs()));
            self.tree.intersect_aabb(&bounds).for_each(|leaf| visit(self.leaves[leaf as usize]));
        }
    }
}
