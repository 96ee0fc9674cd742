//! The colliders of a hull in the hull's own space, and exact queries against them.

use avian3d::{
    parry::{
        bounding_volume::{Aabb, BoundingVolume},
        math::Pose,
        query::{self, Ray, ShapeCastOptions},
        shape::{Cuboid, SharedShape},
    },
    prelude::*,
};
use bevy::prelude::*;
use planetwalk_collision::is_inside_mesh;

/// The subdivisions of a round shape that is scaled unevenly, as in avian.
const SCALING_DETAIL: u32 = 10;

pub(super) struct Wall {
    pub shape: SharedShape,
    pub pose: Pose,
    bounds: Aabb,
}

pub(super) struct Walls(pub Vec<Wall>);

impl Walls {
    /// Leaves out any collider that has no finite bounds, such as a half-space.
    pub fn new<'a>(colliders: impl Iterator<Item = (&'a Collider, Transform)>) -> Self {
        let usable = colliders.filter(|(_, pose)| {
            pose.is_finite() && pose.rotation.is_normalized() && pose.scale.element_product() != 0.0
        });
        let walls = usable.map(|(collider, Transform { translation, rotation, scale })| {
            let mut collider = collider.clone();
            collider.set_scale(scale, SCALING_DETAIL);
            let (shape, pose) =
                (collider.shape_scaled().clone(), Pose::from_parts(translation, rotation));
            Wall { bounds: shape.compute_aabb(&pose), shape, pose }
        });
        Self(walls.filter(|wall| wall.bounds.extents().length_squared().is_finite()).collect())
    }

    /// The box round all the walls, or `None` if that has no volume.
    pub fn bounds(&self) -> Option<Aabb> {
        let bounds = self.0.iter().map(|wall| wall.bounds).reduce(|a, b| a.merged(&b));
        bounds.filter(|bounds| bounds.volume().is_normal())
    }

    pub fn overlap(&self, bounds: &Aabb) -> bool {
        let (pose, cuboid) = as_cuboid(bounds);
        self.near(*bounds).any(|wall| {
            query::intersection_test(&pose, &cuboid, &wall.pose, &*wall.shape).unwrap_or(false)
        })
    }

    /// How far a box can move along `travel` before it hits a wall, as a fraction of that.
    pub fn cast_box(&self, bounds: &Aabb, travel: Vec3) -> Option<f32> {
        let (pose, cuboid) = as_cuboid(bounds);
        let options = ShapeCastOptions::with_max_time_of_impact(1.0);
        let hits = self.near(bounds.merged(&bounds.translated(travel))).filter_map(|wall| {
            let (at, shape) = (&wall.pose, &*wall.shape);
            query::cast_shapes(&pose, travel, &cuboid, at, Vec3::ZERO, shape, options).ok()?
        });
        hits.map(|hit| hit.time_of_impact).reduce(f32::min)
    }

    /// Whether a wall lies between two points.
    pub fn separate(&self, from: Vec3, to: Vec3) -> bool {
        let ray = Ray::new(from, to - from);
        self.near(Aabb::new(from.min(to), from.max(to)))
            .any(|wall| wall.shape.intersects_ray(&wall.pose, &ray, 1.0))
    }

    /// Whether `point` is within a wall that is not a triangle mesh.
    pub fn solids_contain(&self, point: Vec3) -> bool {
        self.near(Aabb::new(point, point))
            .any(|it| it.shape.as_trimesh().is_none() && it.shape.contains_point(&it.pose, point))
    }

    /// Whether `point` is within a triangle mesh.
    pub fn meshes_contain(&self, point: Vec3) -> bool {
        self.near(Aabb::new(point, point)).any(|wall| {
            let local = wall.pose.inverse_transform_point(point);
            wall.shape.as_trimesh().is_some_and(|mesh| is_inside_mesh(mesh, local))
        })
    }

    fn near(&self, bounds: Aabb) -> impl Iterator<Item = &Wall> {
        self.0.iter().filter(move |wall| wall.bounds.intersects(&bounds))
    }
}

fn as_cuboid(bounds: &Aabb) -> (Pose, Cuboid) {
    (Pose::from_parts(bounds.center(), Quat::IDENTITY), Cuboid::new(bounds.half_extents()))
}
