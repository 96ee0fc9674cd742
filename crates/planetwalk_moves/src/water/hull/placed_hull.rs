//! One hull in world space, and what it does to the water at a point.

use std::sync::Arc;

use avian3d::parry::bounding_volume::BoundingVolume;
use bevy::prelude::*;

use super::{Flooding, shape::HullShape};
use crate::water::{cells::Cell, placed_water::PlacedWater};

/// A pool is within a hull even if it reaches this many metres past the hull's bounds.
const POOL_TOLERANCE: f32 = 0.05;
/// Down to this many metres below an opening in a hull's floor, depth counts from the surface inside.
const MOON_POOL_DEPTH: f32 = 2.0;
/// The air over such an opening is looked for this many metres above that surface.
const MOON_POOL_CLEARANCE: f32 = 0.1;

/// A [`Watertight`](super::Watertight) hull in world space.
#[derive(Clone)]
pub(crate) struct PlacedHull {
    pub entity: Entity,
    /// The rigid body that the hull is part of.
    pub body: Option<Entity>,
    pub pose: Isometry3d,
    /// The colliders whose volume is included in the hull's [`cells`](Self::cells).
    pub colliders: Arc<[Entity]>,
    pub(super) is_dynamic: bool,
    pub(super) shape: Arc<HullShape>,
    pub(super) flooding: Flooding,
}

/// Equal hulls give no reason to wake a body. A dynamic hull's pose is left out, because its last step before it falls
/// asleep would wake it again.
impl PartialEq for PlacedHull {
    fn eq(&self, other: &Self) -> bool {
        (self.entity, &self.flooding) == (other.entity, &other.flooding)
            && Arc::ptr_eq(&self.shape, &other.shape)
            && (self.is_dynamic || self.pose == other.pose)
    }
}

impl PlacedHull {
    /// The centre and the radius of a sphere round the hull.
    pub fn bounding_sphere(&self) -> (Vec3, f32) {
        (self.pose * self.shape.bounds.center(), self.shape.bounds.half_extents().length())
    }

    /// Whether a sphere may overlap the hull. The test is conservative.
    pub fn is_near(&self, center: Vec3, radius: f32) -> bool {
        let (local, bounds) = (self.to_local(center), &self.shape.bounds);
        local.clamp(bounds.mins, bounds.maxs).distance_squared(local) <= radius * radius
    }

    /// The cells of the walls and of each compartment, with the fraction of them that still displaces water.
    pub fn cells(&self) -> impl Iterator<Item = (&[Cell], f32)> {
        let compartments = self.shape.compartments.iter().enumerate();
        let air = compartments.map(|(index, it)| (&it.cells[..], 1.0 - self.flooding.of(index)));
        air.chain([(&self.shape.wall_cells[..], 1.0)])
    }

    /// Whether any compartment has water in it.
    pub fn is_flooded(&self) -> bool {
        !self.flooding.compartments.is_empty()
    }

    /// Whether the hull holds `water` back. That is so for any but a pool within it.
    pub fn keeps_out(&self, water: &PlacedWater) -> bool {
        let bounds = self.shape.bounds.loosened(POOL_TOLERANCE);
        let is_within = |corner: &Vec3| bounds.contains_local_point(self.to_local(*corner));
        !water.corners().is_some_and(|corners| corners.iter().all(is_within))
    }

    /// What the hull leaves of the `depth` that `point` has in `water`, whose surface has the normal `up`. Returns
    /// `None` in or over a dry compartment.
    pub fn shelter(&self, water: &PlacedWater, point: Vec3, depth: f32, up: Vec3) -> Option<f32> {
        if !self.is_near(point, MOON_POOL_DEPTH - depth.min(0.0)) {
            return Some(depth);
        }
        // What stands in a shallow boat reaches above the rim, so go by the surface below it.
        let local = self.to_local(point + up * depth.min(0.0));
        let local_up = self.pose.rotation.inverse() * up;
        // The water inside rises from a compartment's bottom to the surface outside, or to its top.
        let depth_in = |index: usize| {
            let bounds = &self.shape.compartments[index].bounds;
            let middle = depth.max(0.0) + (local - bounds.center()).dot(local_up);
            let reach = bounds.half_extents().dot(local_up.abs());
            depth - (middle + reach).lerp((middle - reach).max(0.0), self.flooding.of(index))
        };
        let sheltered = match self.shape.compartment_at(local) {
            Some(index) if self.flooding.of(index) == 1.0 => return Some(depth),
            Some(index) => (self.flooding.of(index) > 0.0).then(|| depth_in(index)),
            // Just below a moon pool, the surface to swim at is the one inside.
            None => {
                let is_below = |(index, below): &(usize, f32)| {
                    let air = local + local_up * (below + MOON_POOL_CLEARANCE);
                    (0.0..MOON_POOL_DEPTH.min(depth)).contains(below)
                        && self.flooding.of(*index) < 1.0
                        && self.shape.leads_into(*index, local, air)
                };
                let mut depths = (0..self.shape.compartments.len()).map(|it| (it, depth_in(it)));
                let Some((_, below)) = depths.find(is_below) else {
                    return Some(depth);
                };
                Some(below)
            }
        };
        if self.keeps_out(water) { sheltered } else { Some(depth) }
    }

    /// Whether `point` is in a compartment or a wall.
    pub fn contains(&self, point: Vec3) -> bool {
        self.shape.compartment_at(self.to_local(point)).is_some()
    }

    fn to_local(&self, point: Vec3) -> Vec3 {
        self.pose.inverse_transform_point(point).into()
    }
}
