//! Which way each shape pulls.

use std::sync::Arc;

use avian3d::{parry::shape::SharedShape, prelude::*};
use bevy::prelude::*;

use crate::{
    CustomGravity, GravityShape,
    mesh::{FieldMesh, FieldMeshes},
};

/// A [`GravityShape`] with its entity's scale applied, and all it needs at hand.
pub(crate) enum Attractor {
    Point,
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
    Solid(SharedShape),
    Mesh(Arc<FieldMesh>),
    Custom {
        shape: CustomGravity,
        scale: Vec3,
    },
    /// Whichever is nearest.
    Pieces(Vec<Piece>),
}

/// One collider of several.
pub(crate) struct Piece {
    pub source: Option<Entity>,
    pose: Isometry3d,
    attractor: Attractor,
    /// The middle of a ball that holds it, and that ball's radius.
    bounds: (Vec3, f32),
}

impl Piece {
    pub fn new(pose: Isometry3d, attractor: Attractor, source: Option<Entity>) -> Self {
        let bounds = attractor.collider_shape().map(|shape| shape.compute_local_aabb());
        let bounds = bounds.map(|it| (pose * it.center(), it.half_extents().length()));
        Self { source, pose, attractor, bounds: bounds.unwrap_or_default() }
    }

    fn least_distance(&self, point: Vec3) -> f32 {
        point.distance(self.bounds.0) - self.bounds.1
    }

    fn pull(&self, point: Vec3) -> Pull {
        let pull = self.attractor.pull(self.pose.inverse_transform_point(point).into());
        Pull { direction: self.pose.rotation * pull.direction, ..pull }
    }
}

/// Starting with the likeliest rules most of the others out.
fn nearest_piece(pieces: &[Piece], point: Vec3) -> Pull {
    let least = |piece: &Piece| piece.least_distance(point);
    let Some(likeliest) = pieces.iter().min_by(|a, b| least(a).total_cmp(&least(b))) else {
        return Pull { direction: Vec3::ZERO, distance: f32::INFINITY };
    };
    let others = pieces.iter().filter(|piece| !std::ptr::eq(*piece, likeliest));
    others.fold(likeliest.pull(point), |nearest, piece| {
        let pull = (least(piece) < nearest.distance).then(|| piece.pull(point));
        pull.filter(|pull| pull.distance < nearest.distance).unwrap_or(nearest)
    })
}

/// The way to a shape.
pub(crate) struct Pull {
    /// A unit vector, or zero where the shape gives no direction.
    pub direction: Vec3,
    /// Negative inside a solid.
    pub distance: f32,
}

impl Pull {
    fn along(offset: Vec3) -> Self {
        Dir3::new_and_length(offset).map_or(
            Self { direction: Vec3::ZERO, distance: 0.0 },
            |(direction, distance)| Self { direction: *direction, distance },
        )
    }
}

impl Attractor {
    pub fn new(
        shape: &GravityShape,
        scale: Vec3,
        collider: Option<&Collider>,
        custom: Option<&CustomGravity>,
        meshes: &mut FieldMeshes,
    ) -> Option<Self> {
        let flat_scale = scale.xz().abs().max_element();
        Some(match shape {
            GravityShape::Point => Self::Point,
            GravityShape::Direction(down) => Self::Plane { down: (down * scale).try_normalize()? },
            GravityShape::Disc { radius } => Self::Disc { radius: radius * flat_scale },
            GravityShape::Ring { radius } => Self::Ring { radius: radius * flat_scale },
            GravityShape::Polyline(points) => {
                Self::Polyline(points.iter().map(|point| point * scale).collect())
            }
            GravityShape::Collider => Self::of(collider?, meshes)?,
            GravityShape::Custom => Self::Custom { shape: custom?.clone(), scale },
        })
    }

    pub fn of(collider: &Collider, meshes: &mut FieldMeshes) -> Option<Self> {
        let shape = collider.scale().is_finite().then(|| collider.shape_scaled())?;
        Some(meshes.of(shape).map_or_else(|| Self::Solid(shape.clone()), Self::Mesh))
    }

    #[inline]
    pub fn pull(&self, point: Vec3) -> Pull {
        let flat = point.with_y(0.0);
        match self {
            Self::Point => Pull::along(-point),
            Self::Plane { down } => Pull { direction: *down, distance: point.dot(*down).abs() },
            Self::Disc { radius } => Pull::along(flat.clamp_length_max(*radius) - point),
            Self::Ring { radius } => match flat.try_normalize() {
                Some(outward) => Pull::along(outward * radius - point),
                // On the axis the whole ring is equally near, and only the part along it remains.
                None => Pull { distance: ops::hypot(*radius, point.y), ..Pull::along(-point) },
            },
            Self::Polyline(points) => Pull::along(nearest_on_polyline(points, point) - point),
            Self::Solid(shape) => {
                let (outward, distance) =
                    planetwalk_collision::signed_distance(shape.as_ref(), point);
                Pull { direction: -outward, distance }
            }
            Self::Mesh(mesh) => {
                let (outward, distance) = mesh.way_out(point);
                Pull { direction: -outward, distance }
            }
            Self::Pieces(pieces) => nearest_piece(pieces, point),
            Self::Custom { shape, scale } => Pull::along(shape.0(point / scale) * scale),
        }
    }

    /// The way that it pulls, if that is the same everywhere.
    pub fn plane_down(&self) -> Option<Vec3> {
        match self {
            Self::Plane { down } => Some(*down),
            _ => None,
        }
    }

    /// The radius of a ball round the entity that holds the shape.
    pub fn extent(&self) -> f32 {
        match self {
            Self::Point => 0.0,
            Self::Plane { .. } | Self::Custom { .. } => f32::INFINITY,
            Self::Disc { radius } | Self::Ring { radius } => *radius,
            Self::Polyline(points) => points.iter().map(|point| point.length()).fold(0.0, f32::max),
            Self::Pieces(pieces) => {
                pieces.iter().map(|it| it.bounds.0.length() + it.bounds.1).fold(0.0, f32::max)
            }
            Self::Solid(_) | Self::Mesh(_) => self.collider_shape().map_or(0.0, |shape| {
                let bounds = shape.compute_local_aabb();
                bounds.mins.abs().max(bounds.maxs.abs()).length()
            }),
        }
    }

    /// The collider's shape that it was made from, if any.
    pub fn collider_shape(&self) -> Option<&SharedShape> {
        match self {
            Self::Solid(shape) => Some(shape),
            Self::Mesh(mesh) => Some(&mesh.source),
            _ => None,
        }
    }
}

fn nearest_on_polyline(points: &[Vec3], point: Vec3) -> Vec3 {
    let on_segments = points.windows(2).map(|ends| {
        let span = ends[1] - ends[0];
        let along = (point - ends[0]).dot(span) / span.length_squared().max(f32::MIN_POSITIVE);
        ends[0] + span * along.clamp(0.0, 1.0)
    });
    on_segments
        .chain(points.first().copied())
        .min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)))
        .unwrap_or(point)
}
