//! Splits one collider into its convex parts.

use avian3d::{
    parry::{
        bounding_volume::Aabb,
        shape::{Cuboid, Shape, Triangle, TypedShape},
    },
    prelude::*,
};
use bevy::{ecs::change_detection::Tick, prelude::*};

use crate::{
    Hints, PatchLoan,
    part::{Part, PartShape},
    patch::Wanted,
};

/// One collider at its physics pose.
pub struct Solid<'a> {
    /// The entity with the collider.
    pub entity: Entity,
    /// Its rigid body.
    pub body: Entity,
    pub(crate) is_static: bool,
    pub(crate) collider: Ref<'a, Collider>,
    pub(crate) position: Vec3,
    pub(crate) rotation: Quat,
}

impl<'a> Solid<'a> {
    /// Visits its convex parts that may reach into a box, as
    /// [`Solids::for_each_part`](crate::Solids::for_each_part) does.
    pub fn for_each_part(
        &self,
        origin: Vec3,
        center: Vec3,
        half_size: Vec3,
        visit: &mut dyn FnMut(Part<'a>),
    ) {
        self.split(origin, center, half_size, &mut default(), visit);
    }

    pub(crate) fn split(
        &self,
        origin: Vec3,
        center: Vec3,
        half_size: Vec3,
        hints: &mut Hints,
        visit: &mut dyn FnMut(Part<'a>),
    ) {
        let shape = Ref::clone(&self.collider).into_inner().shape_scaled().as_ref();
        let local_origin = self.rotation.inverse() * (origin - self.position);
        let whole = Part {
            shape: PartShape::Convex(shape),
            rotation: self.rotation,
            origin: local_origin,
            collider: self.entity,
            body: self.body,
            is_static: self.is_static,
            noise: 2e-5 + 2.0 * f32::EPSILON * local_origin.length(),
        };
        split_into_parts(
            shape,
            whole,
            center,
            half_size,
            (hints, self.collider.last_changed()),
            visit,
        );
    }
}

fn split_into_parts<'a>(
    shape: &'a dyn Shape,
    whole: Part<'a>,
    center: Vec3,
    half_size: Vec3,
    (hints, changed): (&mut Hints, Tick),
    visit: &mut dyn FnMut(Part<'a>),
) {
    let to_world = Mat3A::from_quat(whole.rotation);
    let to_local = to_world.transpose();
    let bounds =
        Aabb::from_half_extents(whole.origin + to_local * center, to_local.abs() * half_size);
    let place = |corner: Vec3| to_world * (corner - whole.origin);
    let triangle = |face: &Triangle| Part {
        shape: PartShape::Triangle(Triangle::new(place(face.a), place(face.b), place(face.c))),
        origin: Vec3::ZERO,
        rotation: Quat::IDENTITY,
        ..whole
    };
    match shape.as_typed_shape() {
        TypedShape::TriMesh(mesh) => {
            let (axis, radius) =
                hints.tube.map_or((Vec3::ZERO, f32::INFINITY), |tube| (*tube.0, tube.1));
            let wanted = Wanted { bounds, axis: to_local * axis, radius };
            let source = (whole.collider, changed);
            let patch = match &mut hints.patch {
                None => return wanted.for_each(mesh, |face| visit(triangle(face))),
                Some(PatchLoan::InPlace(patch)) => *patch,
                Some(PatchLoan::Following(patch)) => {
                    patch.follow(mesh, source, &bounds);
                    &**patch
                }
            };
            patch.for_each(mesh, source, &wanted, |face| visit(triangle(face)));
        }
        TypedShape::HeightField(field) => {
            field.map_elements_in_local_aabb(&bounds, &mut |_, face| visit(triangle(face)));
        }
        TypedShape::Polyline(line) => {
            for index in line.bvh().intersect_aabb(&bounds) {
                visit(Part { shape: PartShape::Segment(line.segment(index)), ..whole });
            }
        }
        TypedShape::Voxels(voxels) => {
            let shape = PartShape::Voxel(Cuboid::new(0.5 * voxels.voxel_size()));
            for voxel in voxels.voxels_intersecting_local_aabb(&bounds) {
                if !voxel.state.is_empty() {
                    visit(Part { shape, origin: whole.origin - voxel.center, ..whole });
                }
            }
        }
        TypedShape::Compound(compound) => {
            for index in compound.bvh().intersect_aabb(&bounds) {
                let (pose, piece) = &compound.shapes()[index as usize];
                let placed = Part {
                    rotation: whole.rotation * pose.rotation,
                    origin: pose.inverse_transform_point(whole.origin),
                    ..whole
                };
                // A patch knows its mesh only by the collider.
                let hints = &mut Hints { tube: hints.tube, ..default() };
                split_into_parts(
                    piece.as_ref(),
                    placed,
                    center,
                    half_size,
                    (hints, changed),
                    visit,
                );
            }
        }
        _ => visit(Part { shape: PartShape::Convex(shape), ..whole }),
    }
}
