//! Finds the direction and the distance from a point to each kind of gravity shape.

use std::sync::Arc;

use avian3d::{parry::shape::SharedShape, prelude::*};
use bevy::prelude::*;

use super::mesh::{FieldMesh, FieldMeshCache};
use crate::{CustomGravity, GravityShape};

/// A [`GravityShape`] that is ready for closest-point queries. Its entity's scale is applied, and it holds the
/// collider or the function that it needs.
pub(crate) enum Attractor {
    Point,
    /// A plane through the origin. The pull is along `down` on both sides of the plane.
    Plane {
        down: Vec3,
    },
    Disc {
        radius: f32,
    },
    Ring {
        radius: f32,
    },
    Polyline(Vec<Vec3>),
    /// The shape of any collider that neither is nor holds a [`Mesh`](Self::Mesh).
    Solid(SharedShape),
    /// A trimesh, a heightfield or voxels.
    Mesh(Arc<FieldMesh>),
    Custom {
        shape: CustomGravity,
        scale: Vec3,
    },
    /// Several colliders, of which the nearest one pulls.
    Compound(Vec<CompoundPart>),
    /// The same for the pieces of one compound collider that holds a heightfield or voxels.
    Pieces {
        source: SharedShape,
        parts: Vec<CompoundPart>,
    },
}

/// The direction and the distance from a point to a shape.
pub(crate) struct Projection {
    /// The unit direction of the pull, or zero where the shape gives none. Inside a solid it still points inward.
    pub direction: Vec3,
    /// The distance to the shape, which is negative inside a solid.
    pub distance: f32,
}

impl Projection {
    /// Splits the offset from a point to a shape into a direction and a distance. Both are zero if the offset is zero
    /// or isn't finite.
    fn from_offset(offset: Vec3) -> Self {
        Dir3::new_and_length(offset).map_or(
            Self { direction: Vec3::ZERO, distance: 0.0 },
            |(direction, distance)| Self { direction: *direction, distance },
        )
    }
}

impl Attractor {
    /// Applies `scale` to `shape`. Returns `None` if the shape needs a `collider` or a `custom` function that is
    /// missing, or if the scale makes the shape unusable.
    pub fn new(
        shape: &GravityShape,
        scale: Vec3,
        collider: Option<&Collider>,
        custom: Option<&CustomGravity>,
        meshes: &mut FieldMeshCache,
    ) -> Option<Self> {
        let xz_scale = scale.xz().abs().max_element();
        Some(match shape {
            GravityShape::Point => Self::Point,
            GravityShape::Direction(down) => Self::Plane { down: (down * scale).try_normalize()? },
            GravityShape::Disc { radius } => Self::Disc { radius: radius * xz_scale },
            GravityShape::Ring { radius } => Self::Ring { radius: radius * xz_scale },
            GravityShape::Polyline(points) => {
                Self::Polyline(points.iter().map(|point| point * scale).collect())
            }
            GravityShape::Collider => Self::from_collider(collider?, meshes)?,
            GravityShape::Custom => Self::Custom { shape: custom?.clone(), scale },
        })
    }

    /// Wraps a collider's scaled shape. Returns `None` if the collider's scale isn't finite.
    pub fn from_collider(collider: &Collider, meshes: &mut FieldMeshCache) -> Option<Self> {
        collider.scale().is_finite().then(|| Self::from_shape(collider.shape_scaled(), meshes))
    }

    fn from_shape(shape: &SharedShape, meshes: &mut FieldMeshCache) -> Self {
        let pieces = shape.as_compound().map_or(&[][..], |compound| compound.shapes());
        if pieces.iter().all(|(_, piece)| piece.is_convex()) {
            return meshes
                .get_or_build(shape)
                .map_or_else(|| Self::Solid(shape.clone()), Self::Mesh);
        }
        let parts = pieces.iter().map(|(pose, piece)| {
            let pose = Isometry3d::new(pose.translation, pose.rotation);
            CompoundPart::new(pose, Self::from_shape(piece, meshes), None)
        });
        Self::Pieces { source: shape.clone(), parts: parts.collect() }
    }

    /// The direction of the pull at `point`, and the distance from there to the shape, in the shape's local space.
    #[inline]
    pub fn project(&self, point: Vec3) -> Projection {
        let in_plane = point.with_y(0.0);
        match self {
            Self::Point => Projection::from_offset(-point),
            Self::Plane { down } => {
                Projection { direction: *down, distance: point.dot(*down).abs() }
            }
            Self::Disc { radius } => {
                Projection::from_offset(in_plane.clamp_length_max(*radius) - point)
            }
            Self::Ring { radius } => match in_plane.try_normalize() {
                Some(outward) => Projection::from_offset(outward * radius - point),
                // On the ring's axis all of the ring is equally near. The sideways pulls cancel, which leaves a pull
                // along the axis.
                None => Projection {
                    distance: ops::hypot(*radius, point.y),
                    ..Projection::from_offset(-point)
                },
            },
            Self::Polyline(points) => {
                Projection::from_offset(nearest_on_polyline(points, point) - point)
            }
            Self::Solid(shape) => {
                let (outward, distance) =
                    planetwalk_collision::signed_distance(shape.as_ref(), point);
                Projection { direction: -outward, distance }
            }
            Self::Mesh(mesh) => {
                let (outward, distance) = mesh.signed_distance(point);
                Projection { direction: -outward, distance }
            }
            Self::Compound(parts) | Self::Pieces { parts, .. } => {
                project_on_nearest_part(parts, point)
            }
            Self::Custom { shape, scale } => {
                Projection::from_offset(shape.0(point / scale) * scale)
            }
        }
    }

    /// The direction of the pull, if the shape is a plane and so pulls in the same direction everywhere.
    pub fn plane_down(&self) -> Option<Vec3> {
        match self {
            Self::Plane { down } => Some(*down),
            _ => None,
        }
    }

    /// The radius of a sphere around the local origin that contains the shape.
    pub fn bounding_radius(&self) -> f32 {
        match self {
            Self::Point => 0.0,
            Self::Plane { .. } | Self::Custom { .. } => f32::INFINITY,
            Self::Disc { radius } | Self::Ring { radius } => *radius,
            Self::Polyline(points) => points.iter().map(|point| point.length()).fold(0.0, f32::max),
            Self::Compound(parts) => parts
                .iter()
                .map(|part| part.bounding_center.length() + part.bounding_radius)
                .fold(0.0, f32::max),
            Self::Solid(_) | Self::Mesh(_) | Self::Pieces { .. } => {
                self.collider_shape().map_or(0.0, |shape| {
                    let bounds = shape.compute_local_aabb();
                    bounds.mins.abs().max(bounds.maxs.abs()).length()
                })
            }
        }
    }

    /// The collider's shape that this attractor was built from, if it was built from a single collider.
    pub fn collider_shape(&self) -> Option<&SharedShape> {
        match self {
            Self::Solid(shape) | Self::Pieces { source: shape, .. } => Some(shape),
            Self::Mesh(mesh) => Some(&mesh.source),
            _ => None,
        }
    }
}

/// One collider of an [`Attractor::Compound`].
pub(crate) struct CompoundPart {
    /// The collider's entity. The shapes of a [`CustomRegion`](crate::CustomRegion) have none.
    pub collider: Option<Entity>,
    /// The part's pose in the compound's space.
    pose: Isometry3d,
    attractor: Attractor,
    /// The centre of the part's bounding sphere, in the compound's space.
    bounding_center: Vec3,
    bounding_radius: f32,
}

impl CompoundPart {
    pub fn new(pose: Isometry3d, attractor: Attractor, collider: Option<Entity>) -> Self {
        let aabb = attractor.collider_shape().map(|shape| shape.compute_local_aabb());
        let sphere = aabb.map(|aabb| (pose * aabb.center(), aabb.half_extents().length()));
        let (bounding_center, bounding_radius) = sphere.unwrap_or_default();
        Self { collider, pose, attractor, bounding_center, bounding_radius }
    }

    /// The distance to the part's bounding sphere, which is a lower bound on the distance to the part.
    fn distance_to_bounds(&self, point: Vec3) -> f32 {
        point.distance(self.bounding_center) - self.bounding_radius
    }

    fn project(&self, point: Vec3) -> Projection {
        let local = self.attractor.project(self.pose.inverse_transform_point(point).into());
        Projection { direction: self.pose.rotation * local.direction, ..local }
    }
}

/// Projects `point` on the nearest of `parts`. The part with the nearest bounding sphere is tested first, so that most
/// of the others can be skipped by their bounding spheres.
fn project_on_nearest_part(parts: &[CompoundPart], point: Vec3) -> Projection {
    let lower_bound = |part: &CompoundPart| part.distance_to_bounds(point);
    let Some(first) = parts.iter().min_by(|a, b| lower_bound(a).total_cmp(&lower_bound(b))) else {
        return Projection { direction: Vec3::ZERO, distance: f32::INFINITY };
    };
    let others = parts.iter().filter(|part| !std::ptr::eq(*part, first));
    others.fold(first.project(point), |nearest, part| {
        let projection = (lower_bound(part) < nearest.distance).then(|| part.project(point));
        projection.filter(|it| it.distance < nearest.distance).unwrap_or(nearest)
    })
}

/// The point of the polyline through `points` that is nearest to `point`.
fn nearest_on_polyline(points: &[Vec3], point: Vec3) -> Vec3 {
    let on_segments = points.windows(2).map(|ends| {
        let segment = ends[1] - ends[0];
        let fraction =
            (point - ends[0]).dot(segment) / segment.length_squared().max(f32::MIN_POSITIVE);
        ends[0] + segment * fraction.clamp(0.0, 1.0)
    });
    // A polyline of one point has no segments, so its first point is a candidate too.
    on_segments
        .chain(points.first().copied())
        .min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)))
        .unwrap_or(point)
}
