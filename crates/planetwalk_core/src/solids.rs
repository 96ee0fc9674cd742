//! Finds what a body can bump into.

use avian3d::{
    collider_tree::{ColliderTree, ColliderTreeProxy, ColliderTrees},
    parry::{
        bounding_volume::Aabb,
        shape::{Cuboid, Shape, Triangle, TypedShape},
    },
    prelude::*,
};
use bevy::{ecs::system::SystemParam, prelude::*};

use crate::part::{Part, PartShape};

/// Says who is asking, and so which colliders count.
#[derive(Clone, Copy, Debug)]
pub struct SolidsFilter {
    /// The body whose own colliders are skipped.
    pub body: Option<Entity>,
    /// Colliders count only if their layers interact with these, both ways.
    pub layers: CollisionLayers,
}

impl SolidsFilter {
    /// The filter for `body`, which has avian's default layers unless it has its own.
    pub fn of(body: Entity, layers: Option<&CollisionLayers>) -> Self {
        Self { body: Some(body), layers: layers.copied().unwrap_or_default() }
    }

    fn accepts(&self, proxy: &ColliderTreeProxy) -> bool {
        !proxy.is_sensor() && proxy.body != self.body && self.layers.interacts_with(proxy.layers)
    }
}

/// A place on a collider's surface that a probe found or a body touches.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, bevy::ecs::entity::MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct SurfaceHit {
    /// The entity with the collider.
    #[entities]
    pub collider: Entity,
    /// The rigid body that the collider belongs to, which is often the same entity.
    #[entities]
    pub body: Entity,
    /// The point on the surface, in the world.
    pub point: Vec3,
    /// The surface's outward unit normal, in the world.
    pub normal: Vec3,
}

impl SurfaceHit {
    /// A place on `part`.
    #[doc(hidden)]
    pub fn on(part: &Part, point: Vec3, normal: Vec3) -> Self {
        Self { collider: part.collider, body: part.body, point, normal }
    }
}

/// Queries against the colliders of rigid bodies, sensors left out.
///
/// Avian's `SpatialQuery` tests layers one way only, and after a step sees a child collider where
/// it was before the step.
#[derive(SystemParam)]
pub struct Solids<'w, 's> {
    trees: Res<'w, ColliderTrees>,
    colliders:
        Query<'w, 's, (&'static Collider, &'static ColliderOf, Option<&'static ColliderTransform>)>,
    keys: Query<'w, 's, &'static avian3d::collider_tree::ColliderTreeProxyKey>,
    bodies: Query<'w, 's, (&'static Position, &'static Rotation)>,
}

/// One collider at its physics pose.
pub struct Solid<'a> {
    /// The entity with the collider.
    pub entity: Entity,
    /// Its rigid body.
    pub body: Entity,
    collider: &'a Collider,
    position: Vec3,
    rotation: Quat,
}

impl<'a> Solid<'a> {
    /// Visits its convex parts that may reach into a box, as [`Solids::for_each_part`] does.
    pub fn for_each_part(
        &self,
        origin: Vec3,
        center: Vec3,
        half_size: Vec3,
        visit: &mut dyn FnMut(Part<'a>),
    ) {
        let shape = self.collider.shape_scaled().as_ref();
        let local_origin = self.rotation.inverse() * (origin - self.position);
        let whole = Part {
            shape: PartShape::Convex(shape),
            rotation: self.rotation,
            origin: local_origin,
            collider: self.entity,
            body: self.body,
            noise: 2e-5 + 2.0 * f32::EPSILON * local_origin.length(),
        };
        split_into_parts(shape, whole, center, half_size, visit);
    }
}

impl Solids<'_, '_> {
    fn trees(&self) -> [&ColliderTree; 3] {
        [&self.trees.static_tree, &self.trees.kinematic_tree, &self.trees.dynamic_tree]
    }

    fn solid(&self, proxy: Option<&ColliderTreeProxy>, filter: &SolidsFilter) -> Option<Solid<'_>> {
        let entity = proxy.filter(|proxy| filter.accepts(proxy))?.collider;
        let (collider, &ColliderOf { body }, offset) = self.colliders.get(entity).ok()?;
        let (&Position(mut position), &Rotation(mut rotation)) = self.bodies.get(body).ok()?;
        if let Some(offset) = offset.filter(|_| body != entity) {
            position += rotation * offset.translation;
            rotation *= offset.rotation.0;
        }
        Some(Solid { entity, body, collider, position, rotation })
    }

    /// The first surface along a ray. A ray that starts inside a solid hits it at distance zero.
    pub fn cast_ray(
        &self,
        ray: Ray3d,
        mut reach: f32,
        filter: &SolidsFilter,
    ) -> Option<SurfaceHit> {
        let mut first: Option<SurfaceHit> = None;
        for tree in self.trees() {
            tree.ray_traverse_closest(ray, reach, |id| {
                let Some(solid) = self.solid(tree.get_proxy(id), filter) else {
                    return f32::MAX;
                };
                let Some((distance, normal)) = solid.collider.cast_ray(
                    solid.position,
                    solid.rotation,
                    ray.origin,
                    *ray.direction,
                    reach,
                    true,
                ) else {
                    return f32::MAX;
                };
                reach = distance;
                first = Some(SurfaceHit {
                    collider: solid.entity,
                    body: solid.body,
                    point: ray.get_point(distance),
                    normal: normal.normalize_or(-*ray.direction),
                });
                distance
            });
        }
        first
    }

    /// How much of `travel` a sphere at `start` can cover before it touches something, from 0 to 1.
    pub fn free_share(&self, start: Vec3, radius: f32, travel: Vec3, filter: &SolidsFilter) -> f32 {
        let Ok((direction, length)) = Dir3::new_and_length(travel) else {
            return 1.0;
        };
        let mut free = length;
        let half_size = 0.5 * travel.abs() + radius;
        self.for_each_part(start, 0.5 * travel, half_size, filter, None, |part| {
            if let Some(hit) = part.cast_sphere(Vec3::ZERO, radius, *direction, free) {
                free = hit.distance;
            }
        });
        free / length
    }

    /// Visits the static colliders that may reach into `fixed`, and the others that may reach
    /// into `movable`.
    pub fn for_each_solid<'a>(
        &'a self,
        fixed: ColliderAabb,
        movable: ColliderAabb,
        filter: &SolidsFilter,
        mut visit: impl FnMut(Solid<'a>),
    ) {
        for (tree, bounds) in self.trees().into_iter().zip([fixed, movable, movable]) {
            tree.aabb_traverse(bounds.into(), |id| {
                self.solid(tree.get_proxy(id), filter).map(&mut visit);
                true
            });
        }
    }

    /// Visits the convex parts that may reach into a box, in the coordinates of `origin`.
    /// The box lies along the world's axes, and its `center` is relative to `origin` too.
    ///
    /// Avian learns that a collider was moved by hand only when it next steps; `also` names one
    /// to look at wherever avian believes it is.
    pub fn for_each_part<'a>(
        &'a self,
        origin: Vec3,
        center: Vec3,
        half_size: Vec3,
        filter: &SolidsFilter,
        also: Option<Entity>,
        mut visit: impl FnMut(Part<'a>),
    ) {
        let mut split =
            |solid: Solid<'a>| solid.for_each_part(origin, center, half_size, &mut visit);
        let bounds = ColliderAabb::new(origin + center, half_size);
        for tree in self.trees() {
            tree.aabb_traverse(bounds.into(), |id| {
                let proxy = tree.get_proxy(id).filter(|proxy| Some(proxy.collider) != also);
                self.solid(proxy, filter).map(&mut split);
                true
            });
        }
        let key = also.and_then(|collider| self.keys.get(collider).ok());
        let proxy = key.and_then(|&key| self.trees.get_proxy(key));
        self.solid(proxy, filter).map(split);
    }
}

fn split_into_parts<'a>(
    shape: &'a dyn Shape,
    whole: Part<'a>,
    center: Vec3,
    half_size: Vec3,
    visit: &mut dyn FnMut(Part<'a>),
) {
    let to_local = Mat3::from_quat(whole.rotation.inverse());
    let bounds =
        Aabb::from_half_extents(whole.origin + to_local * center, to_local.abs() * half_size);
    let triangle = |Triangle { a, b, c }: Triangle| Part {
        shape: PartShape::Triangle(Triangle::new(
            a - whole.origin,
            b - whole.origin,
            c - whole.origin,
        )),
        origin: Vec3::ZERO,
        ..whole
    };
    match shape.as_typed_shape() {
        TypedShape::TriMesh(mesh) => {
            for index in mesh.bvh().intersect_aabb(&bounds) {
                visit(triangle(mesh.triangle(index)));
            }
        }
        TypedShape::HeightField(field) => {
            field.map_elements_in_local_aabb(&bounds, &mut |_, face| visit(triangle(*face)));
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
                split_into_parts(piece.as_ref(), placed, center, half_size, visit);
            }
        }
        _ => visit(Part { shape: PartShape::Convex(shape), ..whole }),
    }
}
