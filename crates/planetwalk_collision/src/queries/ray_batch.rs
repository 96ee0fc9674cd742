//! Casts many rays round one spot, for the price of one search.
//!
//! The colliders in an upright cylinder are found once. A mesh's triangles there are laid out four abreast,
//! and each ray is tried on all of them, which is far quicker than a walk down the mesh's tree. A ray that leaves
//! the cylinder is cast into the world as any other.

use avian3d::{parry::shape::TriMesh, prelude::*};
use bevy::prelude::*;
use smallvec::SmallVec;

use super::solids::cast_at;
use crate::{CacheAccess, QueryRegion, Solid, Solids, SolidsFilter, SurfaceHit, TriangleCache};

/// With more triangles than this in the cylinder, a mesh's own tree is the quicker.
const MOST_TRIANGLES: f32 = 100.0;
/// With more colliders than this, avian's trees are.
const MOST_COLLIDERS: usize = 8;

/// Four vectors, as their x, y and z.
type Lanes = [Vec4; 3];

#[inline]
fn in_all_lanes(Vec3 { x, y, z }: Vec3) -> Lanes {
    [Vec4::splat(x), Vec4::splat(y), Vec4::splat(z)]
}

#[inline]
fn minus([x, y, z]: Lanes, [u, v, w]: Lanes) -> Lanes {
    [x - u, y - v, z - w]
}

#[inline]
fn cross([x, y, z]: Lanes, [u, v, w]: Lanes) -> Lanes {
    [y * w - z * v, z * u - x * w, x * v - y * u]
}

#[inline]
fn dot([x, y, z]: Lanes, [u, v, w]: Lanes) -> Vec4 {
    x * u + y * v + z * w
}

/// Up to four triangles of one collider, relative to the cylinder's middle.
struct Faces {
    corners: [Lanes; 3],
    collider: Entity,
    body: Entity,
}

impl Faces {
    /// The distance along a ray to each, or infinity, and their normals at any length.
    #[inline]
    fn cast(&self, start: Lanes, direction: Lanes) -> Option<(Vec4, Lanes)> {
        let [a, b, c] = self.corners;
        let (a, b, c) = (minus(a, start), minus(b, start), minus(c, start));
        // Two triangles get the very same number for the edge that they share, so no ray slips between them.
        let side = |from, to| dot(direction, cross(from, to));
        let (u, v, w) = (side(a, b), side(b, c), side(c, a));
        let is_through =
            (u.min(v).min(w).cmpge(Vec4::ZERO) | u.max(v).max(w).cmple(Vec4::ZERO)) & u.cmpeq(u);
        is_through.any().then(|| {
            let normal = cross(minus(b, a), minus(c, a));
            let distance = dot(normal, a) / dot(normal, direction);
            let is_hit = is_through & distance.cmpge(Vec4::ZERO);
            (Vec4::select(is_hit, distance, Vec4::INFINITY), normal)
        })
    }
}

/// An upright cylinder in the world.
#[derive(Clone, Copy, Debug)]
pub struct QueryCylinder {
    /// Its middle.
    pub middle: Vec3,
    /// The direction of its axis.
    pub up: Dir3,
    /// Half its height.
    pub half_height: f32,
    /// Its radius.
    pub radius: f32,
}

impl QueryCylinder {
    #[inline]
    fn contains(&self, offset: Vec3) -> bool {
        let height = offset.dot(*self.up);
        height.abs() <= self.half_height
            && offset.length_squared() - height * height <= self.radius * self.radius
    }

    /// Whether so few of a mesh's triangles are likely to be in it that trying them all pays.
    fn has_few_of(&self, mesh: &TriMesh) -> bool {
        let size = mesh.local_aabb().extents();
        let count = mesh.indices().len() as f32;
        count * (4.0 * self.radius * self.radius / size.dot(size.yzx())).min(1.0) <= MOST_TRIANGLES
    }
}

/// Answers as [`Solids::cast_ray_among`] does, apart from rounding. One value serves many askers in turn, so
/// that none of them allocates.
pub struct RayBatch<'a, 'w, 's> {
    solids: &'a Solids<'w, 's>,
    filter: SolidsFilter,
    column: QueryCylinder,
    faces: SmallVec<[Faces; 8]>,
    /// The colliders that are not in `faces`.
    others: SmallVec<[Solid<'a>; MOST_COLLIDERS]>,
}

impl<'a, 'w, 's> RayBatch<'a, 'w, 's> {
    /// Meets nothing until it has gathered.
    pub fn new(solids: &'a Solids<'w, 's>) -> Self {
        let column =
            QueryCylinder { middle: Vec3::ZERO, up: Dir3::Y, half_height: 0.0, radius: 0.0 };
        let filter = SolidsFilter::new(None, CollisionLayers::NONE);
        Self { solids, filter, column, faces: default(), others: default() }
    }

    /// Makes ready for rays in `column`, against the solids that `count`.
    #[inline]
    pub fn gather(
        &mut self,
        filter: SolidsFilter,
        counts: impl Fn(&Solid) -> bool,
        column: QueryCylinder,
        patch: &mut TriangleCache,
    ) {
        let rounding = 1e-3 + 1e-6 * column.middle.abs().max_element();
        let column = QueryCylinder { radius: column.radius + rounding, ..column };
        let QueryCylinder { middle, up, half_height, radius } = column;
        let radius = radius + rounding;
        let half_size = up.abs() * half_height + radius;
        let region =
            QueryRegion { origin: middle, center: Vec3::ZERO, half_size, tube: Some((up, radius)) };
        (self.filter, self.column) = (filter, column);
        let (Self { solids, faces, others, .. }, bounds) = (self, region.bounds());
        faces.clear();
        others.clear();
        solids.for_each_solid(bounds, &filter, None, |solid| {
            let solid = Solid { margin: 0.0, ..solid };
            if !counts(&solid) {
                return;
            }
            if !is_laid_out(&solid, &column) {
                return others.push(solid);
            }
            let mut lanes = (0..4).cycle();
            solid.split(&region, None, Some(CacheAccess::Primary(patch)), &mut |part| {
                let (Some(lane), Some(corners)) = (lanes.next(), part.corners()) else {
                    return;
                };
                if lane == 0 {
                    let (collider, body) = (solid.entity, solid.body);
                    faces.push(Faces { corners: [[Vec4::NAN; 3]; 3], collider, body });
                }
                let slots = faces.last_mut().into_iter().flat_map(|faces| &mut faces.corners);
                for ([x, y, z], corner) in slots.zip(corners) {
                    (x[lane], y[lane], z[lane]) = corner.into();
                }
            });
        });
    }

    /// The first surface along a ray. The same solids must `count` as when it was made.
    pub fn cast(
        &self,
        ray: Ray3d,
        mut reach: f32,
        counts: impl Fn(&Solid) -> bool,
    ) -> Option<SurfaceHit> {
        let start = ray.origin - self.column.middle;
        if !self.column.contains(start) || !self.column.contains(start + ray.direction * reach) {
            return self.solids.cast_ray_among(ray, reach, &self.filter, counts);
        }
        let (start, direction) = (in_all_lanes(start), in_all_lanes(*ray.direction));
        let mut first = None;
        for faces in &self.faces {
            if let Some((distances, [x, y, z])) = faces.cast(start, direction)
                && distances.min_element() < reach
            {
                let lane = distances.min_position();
                let normal = vec3(x[lane], y[lane], z[lane]);
                reach = distances[lane];
                first = Some((
                    faces.collider,
                    faces.body,
                    -normal.dot(*ray.direction).signum() * normal,
                ));
            }
        }
        if self.others.len() <= MOST_COLLIDERS {
            for solid in &self.others {
                if let Some((distance, normal)) = cast_at(solid, ray, reach) {
                    (reach, first) = (distance, Some((solid.entity, solid.body, normal)));
                }
            }
        } else {
            let counts = |it: &Solid| counts(it) && !is_laid_out(it, &self.column);
            if let Some(hit) = self.solids.cast_ray_among(ray, reach, &self.filter, counts) {
                return Some(hit);
            }
        }
        first.map(|(collider, body, normal)| {
            let normal = normal.normalize_or(-*ray.direction);
            SurfaceHit { collider, body, point: ray.get_point(reach), normal }
        })
    }
}

fn is_laid_out(solid: &Solid, column: &QueryCylinder) -> bool {
    solid.shape.as_trimesh().is_some_and(|mesh| column.has_few_of(mesh))
}
