//! Casts many rays near one point for the price of one broad-phase search.
//!
//! 1. `gather` finds the colliders in an upright cylinder, and packs the mesh triangles there into SIMD groups of
//!    four.
//! 2. `cast` tests a ray against all of those, which is far faster than walking the mesh's tree for each ray.
//! 3. A ray that leaves the cylinder falls back to an ordinary query of the world.

use avian3d::{parry::shape::TriMesh, prelude::*};
use bevy::prelude::*;
use smallvec::SmallVec;

use super::solids::cast_ray_at;
use crate::{CacheAccess, QueryRegion, Solid, Solids, SolidsFilter, SurfaceHit, TriangleCache};

/// With more triangles than this in the cylinder, the mesh's own tree is faster.
const MAX_TRIANGLES: f32 = 100.0;
/// With more colliders than this in the cylinder, avian's trees are faster.
const MAX_COLLIDERS: usize = 8;

/// Four vectors in SIMD form: all their x components, then y, then z.
type Lanes = [Vec4; 3];

#[inline]
fn splat(Vec3 { x, y, z }: Vec3) -> Lanes {
    [Vec4::splat(x), Vec4::splat(y), Vec4::splat(z)]
}

#[inline]
fn subtract([x, y, z]: Lanes, [u, v, w]: Lanes) -> Lanes {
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
struct TrianglePacket {
    corners: [Lanes; 3],
    collider: Entity,
    body: Entity,
}

impl TrianglePacket {
    /// The distance along a ray to each triangle (infinite for a miss), and their unnormalized normals. `None` if all
    /// four are missed.
    #[inline]
    fn cast(&self, start: Lanes, direction: Lanes) -> Option<(Vec4, Lanes)> {
        let [a, b, c] = self.corners;
        let (a, b, c) = (subtract(a, start), subtract(b, start), subtract(c, start));
        // Neighbouring triangles compute exactly the same value for their shared edge, so no ray slips between them.
        // The comparison of `u` with itself rejects unused lanes, which hold NaN.
        let side = |from, to| dot(direction, cross(from, to));
        let (u, v, w) = (side(a, b), side(b, c), side(c, a));
        let is_through =
            (u.min(v).min(w).cmpge(Vec4::ZERO) | u.max(v).max(w).cmple(Vec4::ZERO)) & u.cmpeq(u);
        is_through.any().then(|| {
            let normal = cross(subtract(b, a), subtract(c, a));
            let distance = dot(normal, a) / dot(normal, direction);
            let is_hit = is_through & distance.cmpge(Vec4::ZERO);
            (Vec4::select(is_hit, distance, Vec4::INFINITY), normal)
        })
    }
}

/// An upright cylinder in the world.
#[derive(Clone, Copy, Debug)]
pub struct QueryCylinder {
    /// The cylinder's centre.
    pub center: Vec3,
    /// The direction of the cylinder's axis.
    pub up: Dir3,
    /// Half the cylinder's height.
    pub half_height: f32,
    /// The cylinder's radius.
    pub radius: f32,
}

impl QueryCylinder {
    #[inline]
    fn contains(&self, offset: Vec3) -> bool {
        let height = offset.dot(*self.up);
        height.abs() <= self.half_height
            && offset.length_squared() - height * height <= self.radius * self.radius
    }

    /// Estimates, from the mesh's average density, whether few enough of its triangles are in the cylinder for
    /// testing them all to be faster than its tree.
    fn holds_few_triangles_of(&self, mesh: &TriMesh) -> bool {
        let size = mesh.local_aabb().extents();
        let count = mesh.indices().len() as f32;
        count * (4.0 * self.radius * self.radius / size.dot(size.yzx())).min(1.0) <= MAX_TRIANGLES
    }
}

/// Casts rays with the same results as [`Solids::cast_ray_among`], apart from rounding. Reuse one batch for many
/// bodies in turn, so that none of them allocates.
pub struct RayBatch<'a, 'w, 's> {
    solids: &'a Solids<'w, 's>,
    filter: SolidsFilter,
    cylinder: QueryCylinder,
    packets: SmallVec<[TrianglePacket; 8]>,
    /// The colliders that are not packed into triangles.
    others: SmallVec<[Solid<'a>; MAX_COLLIDERS]>,
}

impl<'a, 'w, 's> RayBatch<'a, 'w, 's> {
    /// An empty batch. Call [`gather`](Self::gather) before casting.
    pub fn new(solids: &'a Solids<'w, 's>) -> Self {
        let cylinder =
            QueryCylinder { center: Vec3::ZERO, up: Dir3::Y, half_height: 0.0, radius: 0.0 };
        let filter = SolidsFilter::new(None, CollisionLayers::NONE);
        Self { solids, filter, cylinder, packets: default(), others: default() }
    }

    /// Prepares for rays within `cylinder`, against the solids for which `counts` holds.
    #[inline]
    pub fn gather(
        &mut self,
        filter: SolidsFilter,
        counts: impl Fn(&Solid) -> bool,
        cylinder: QueryCylinder,
        patch: &mut TriangleCache,
    ) {
        let rounding = 1e-3 + 1e-6 * cylinder.center.abs().max_element();
        let cylinder = QueryCylinder { radius: cylinder.radius + rounding, ..cylinder };
        let QueryCylinder { center, up, half_height, radius } = cylinder;
        let radius = radius + rounding;
        let half_size = up.abs() * half_height + radius;
        let region =
            QueryRegion { origin: center, center: Vec3::ZERO, half_size, tube: Some((up, radius)) };
        (self.filter, self.cylinder) = (filter, cylinder);
        let (Self { solids, packets, others, .. }, bounds) = (self, region.bounds());
        packets.clear();
        others.clear();
        solids.for_each_solid(bounds, &filter, None, |solid| {
            let solid = Solid { margin: 0.0, ..solid };
            if !counts(&solid) {
                return;
            }
            if !is_packed(&solid, &cylinder) {
                return others.push(solid);
            }
            let mut lanes = (0..4).cycle();
            solid.split(&region, None, Some(CacheAccess::Primary(patch)), &mut |part| {
                let (Some(lane), Some(corners)) = (lanes.next(), part.corners()) else {
                    return;
                };
                if lane == 0 {
                    let (collider, body) = (solid.entity, solid.body);
                    packets.push(TrianglePacket { corners: [[Vec4::NAN; 3]; 3], collider, body });
                }
                let slots = packets.last_mut().into_iter().flat_map(|packets| &mut packets.corners);
                for ([x, y, z], corner) in slots.zip(corners) {
                    (x[lane], y[lane], z[lane]) = corner.into();
                }
            });
        });
    }

    /// The first hit along a ray. `counts` must be the same test that [`gather`](Self::gather) was given.
    pub fn cast(
        &self,
        ray: Ray3d,
        mut max_distance: f32,
        counts: impl Fn(&Solid) -> bool,
    ) -> Option<SurfaceHit> {
        let start = ray.origin - self.cylinder.center;
        if !self.cylinder.contains(start)
            || !self.cylinder.contains(start + ray.direction * max_distance)
        {
            return self.solids.cast_ray_among(ray, max_distance, &self.filter, counts);
        }
        let (start, direction) = (splat(start), splat(*ray.direction));
        let mut first = None;
        for packets in &self.packets {
            if let Some((distances, [x, y, z])) = packets.cast(start, direction)
                && distances.min_element() < max_distance
            {
                let lane = distances.min_position();
                let normal = vec3(x[lane], y[lane], z[lane]);
                max_distance = distances[lane];
                first = Some((
                    packets.collider,
                    packets.body,
                    -normal.dot(*ray.direction).signum() * normal,
                ));
            }
        }
        if self.others.len() <= MAX_COLLIDERS {
            for solid in &self.others {
                if let Some((distance, normal)) = cast_ray_at(solid, ray, max_distance) {
                    (max_distance, first) = (distance, Some((solid.entity, solid.body, normal)));
                }
            }
        } else {
            let counts = |it: &Solid| counts(it) && !is_packed(it, &self.cylinder);
            if let Some(hit) = self.solids.cast_ray_among(ray, max_distance, &self.filter, counts) {
                return Some(hit);
            }
        }
        first.map(|(collider, body, normal)| {
            let normal = normal.normalize_or(-*ray.direction);
            SurfaceHit { collider, body, point: ray.get_point(max_distance), normal }
        })
    }
}

fn is_packed(solid: &Solid, cylinder: &QueryCylinder) -> bool {
    solid.shape.as_trimesh().is_some_and(|mesh| cylinder.holds_few_triangles_of(mesh))
}
