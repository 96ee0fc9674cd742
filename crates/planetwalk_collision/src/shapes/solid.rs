//! Splits one collider into its convex parts.

use avian3d::{
    parry::{
        bounding_volume::Aabb,
        query::PointQueryWithLocation,
        shape::{Shape, ShapeType, Triangle, TypedShape},
    },
    prelude::*,
};
use bevy::{ecs::change_detection::Tick, prelude::*};
use planetwalk_core::math::rotated;

use super::{
    convex_part::{ConvexPart, PartShape},
    triangle_source::{TriangleQuery, TriangleSource},
};
use crate::cache::CacheAccess;

/// Where `f32` would round a sphere's centre by more than this, in metres, the centre is kept more precisely.
const MAX_SPHERE_ROUNDING: f32 = 1e-4;

/// The axis-aligned box in which a query needs parts.
#[derive(Clone, Copy, Debug)]
pub struct QueryRegion {
    /// The origin of query space in the world. `center` and the parts' coordinates are relative to it.
    pub origin: Vec3,
    /// The middle of the box.
    pub center: Vec3,
    /// The box's half extents.
    pub half_size: Vec3,
    /// Optionally narrows the region to a tube around a line through the box's centre. Holds the line's direction and
    /// the tube's radius. Triangles outside the tube may be skipped.
    pub tube: Option<(Dir3, f32)>,
}

impl QueryRegion {
    /// The box that contains a sphere as it moves from `start` by `travel`.
    pub fn along(origin: Vec3, start: Vec3, travel: Vec3, radius: f32) -> Self {
        let half_size = 0.5 * travel.abs() + radius;
        Self { origin, center: start + 0.5 * travel, half_size, tube: None }
    }

    #[inline]
    fn grown_by(&self, margin: f32) -> Self {
        let tube = self.tube.map(|(axis, radius)| (axis, radius + margin));
        Self { half_size: self.half_size + margin, tube, ..*self }
    }

    /// The box in the world.
    #[inline]
    pub fn bounds(&self) -> ColliderAabb {
        ColliderAabb::new(self.origin + self.center, self.half_size)
    }
}

/// One collider at its physics pose.
#[derive(Clone, Copy)]
pub struct Solid<'a> {
    /// The entity with the collider.
    pub entity: Entity,
    /// The collider's rigid body.
    pub body: Entity,
    /// Whether that body is static.
    pub is_static: bool,
    /// The collider's shape, already scaled.
    pub shape: &'a dyn Shape,
    /// When that shape was last changed.
    pub changed: Tick,
    /// The collider's position in the world.
    pub position: Vec3,
    /// The collider's rotation in the world.
    pub rotation: Quat,
    /// The collision margin in metres: the collider's own `CollisionMargin` plus that of the querying body.
    pub margin: f32,
}

impl<'a> Solid<'a> {
    /// Visits the collider's convex parts that may overlap `region`.
    pub fn for_each_part(&self, region: &QueryRegion, mut visit: impl FnMut(ConvexPart<'a>)) {
        self.split(region, None, None, &mut visit);
    }

    /// Like [`for_each_part`](Self::for_each_part), but the collider is first `moved` in query space, and mesh
    /// triangles come from `cache`.
    #[inline]
    pub fn split(
        &self,
        region: &QueryRegion,
        moved: Option<Isometry3d>,
        cache: Option<CacheAccess>,
        visit: &mut impl FnMut(ConvexPart<'a>),
    ) {
        let whole = self.as_part(region.origin, moved);
        if matches!(
            self.shape.shape_type(),
            ShapeType::Ball | ShapeType::Cuboid | ShapeType::Capsule
        ) {
            return visit(whole);
        }
        let cache = cache.map(|cache| (cache, self.changed));
        split_into_parts(self.shape, whole, &region.grown_by(self.margin), cache, visit);
    }

    /// If the collider is a triangle mesh, the index of its triangle that is nearest to `point` in the world.
    pub fn nearest_triangle(&self, point: Vec3) -> Option<u32> {
        let local = self.rotation.inverse() * (point - self.position);
        let (_, (index, _)) =
            self.shape.as_trimesh()?.project_local_point_and_get_location(local, false);
        Some(index)
    }

    /// Converts `region` to the collider's local space, and adds the collision margin.
    #[inline]
    pub(crate) fn local_region(&self, region: &QueryRegion) -> LocalRegion<'a> {
        LocalRegion::new(self.as_part(region.origin, None), &region.grown_by(self.margin))
    }

    #[inline]
    pub(crate) fn as_part(&self, origin: Vec3, moved: Option<Isometry3d>) -> ConvexPart<'a> {
        let (mut offset, mut rotation, mut undone) =
            (origin - self.position, self.rotation, Vec3::ZERO);
        if let Some(moved) = moved {
            undone = moved.inverse().translation.into();
            offset += undone;
            rotation = moved.rotation * rotation;
        }
        let mut local = rotated(self.rotation.inverse(), offset);
        let (mut origin_remainder, mut rounding) =
            (Vec3::ZERO, 2.0 * f32::EPSILON * local.length());
        // A sphere's distances are worked out in `f64`, so it stays exact at any size if its centre does.
        if rounding > MAX_SPHERE_ROUNDING && self.shape.shape_type() == ShapeType::Ball {
            let offset = origin.as_dvec3() - self.position.as_dvec3() + undone.as_dvec3();
            let exact = self.rotation.as_dquat().normalize().inverse() * offset;
            local = exact.as_vec3();
            origin_remainder = (exact - local.as_dvec3()).as_vec3();
            rounding = MAX_SPHERE_ROUNDING.max(2.0 * f32::EPSILON * origin.length());
        }
        ConvexPart {
            shape: PartShape::Convex(self.shape),
            rotation,
            origin: local,
            origin_remainder,
            margin: self.margin,
            collider: self.entity,
            body: self.body,
            noise: 2e-5 + rounding,
        }
    }
}

/// A [`QueryRegion`] in the local space of one shape.
pub(crate) struct LocalRegion<'a> {
    /// The whole shape, placed in query space.
    pub whole: ConvexPart<'a>,
    to_world: Mat3A,
    /// Rotates from query space to the shape's local space.
    pub to_local: Mat3A,
    pub query: TriangleQuery,
}

impl<'a> LocalRegion<'a> {
    #[inline]
    fn new(whole: ConvexPart<'a>, region: &QueryRegion) -> Self {
        let to_world = Mat3A::from_quat(whole.rotation);
        let to_local = to_world.transpose();
        let middle = whole.origin + to_local * region.center;
        let query = TriangleQuery {
            bounds: Aabb::from_half_extents(middle, to_local.abs() * region.half_size),
            tube: region.tube.map(|(axis, radius)| (to_local * *axis, radius)),
            half_length: region.tube.map_or(f32::INFINITY, |(axis, radius)| {
                ((region.half_size + radius) / axis.abs()).min_element()
            }),
        };
        Self { whole, to_world, to_local, query }
    }

    /// Converts one of the shape's triangles to query space.
    #[inline]
    pub fn triangle_part(&self, face: &Triangle) -> ConvexPart<'a> {
        let convert = |corner: Vec3| self.to_world * Vec3A::from(corner - self.whole.origin);
        let (a, b, c) = (convert(face.a), convert(face.b), convert(face.c));
        // Rounding error grows with the corners' distance from the query's origin, so `noise` must grow too.
        let max_distance = a.abs().max(b.abs()).max(c.abs()).max_element();
        ConvexPart {
            shape: PartShape::Triangle(Triangle::new(a.into(), b.into(), c.into())),
            origin: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            noise: self.whole.noise + 2.0 * f32::EPSILON * max_distance,
            ..self.whole
        }
    }
}

fn split_into_parts<'a>(
    shape: &'a dyn Shape,
    whole: ConvexPart<'a>,
    region: &QueryRegion,
    cache: Option<(CacheAccess, Tick)>,
    visit: &mut impl FnMut(ConvexPart<'a>),
) {
    let local = LocalRegion::new(whole, region);
    let bounds = local.query.bounds;
    if let Some(source) = TriangleSource::of(shape) {
        let visit = |face: &Triangle| visit(local.triangle_part(face));
        return match cache {
            Some((cache, changed)) => {
                cache.for_each(source, (whole.collider, changed), &local.query, visit)
            }
            None => source.for_each(&local.query, visit),
        };
    }
    match shape.as_typed_shape() {
        TypedShape::Triangle(face) => visit(local.triangle_part(face)),
        TypedShape::Polyline(line) => {
            for index in line.bvh().intersect_aabb(&bounds) {
                visit(ConvexPart { shape: PartShape::Segment(line.segment(index)), ..whole });
            }
        }
        TypedShape::Voxels(voxels) => {
            let shape = PartShape::Voxel(0.5 * voxels.voxel_size());
            for voxel in voxels.voxels_intersecting_local_aabb(&bounds) {
                if !voxel.state.is_empty() {
                    visit(ConvexPart { shape, origin: whole.origin - voxel.center, ..whole });
                }
            }
        }
        TypedShape::Compound(compound) => {
            for index in compound.bvh().intersect_aabb(&bounds) {
                let (pose, piece) = &compound.shapes()[index as usize];
                let origin = pose.inverse_transform_point(whole.origin);
                let noise = whole.noise + 2.0 * f32::EPSILON * origin.length();
                let placed =
                    ConvexPart { rotation: whole.rotation * pose.rotation, origin, noise, ..whole };
                // The cache identifies a mesh by its collider alone, so it can't serve a compound's children.
                split_into_parts(piece.as_ref(), placed, region, None, visit);
            }
        }
        _ => visit(ConvexPart { shape: PartShape::Convex(shape), ..whole }),
    }
}
