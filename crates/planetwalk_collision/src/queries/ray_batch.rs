//! Casts many rays near one point for the price of one broad-phase search.
//!
//! 1. `gather` finds the colliders in an upright cylinder, and converts the triangles there to the cylinder's
//!    space, in SIMD packets of four.
//! 2. `cast` tests a ray against all of those, which is far faster than walking the mesh's tree for each ray.
//! 3. A ray that leaves the cylinder falls back to an ordinary query of the world.

use avian3d::prelude::*;
use bevy::prelude::*;
use smallvec::SmallVec;

use super::solids::cast_ray_at;
use crate::{
    CollisionCache, QueryRegion, Solid, SolidBatch, SolidsFilter, SurfaceHit, TriangleCache,
    shapes::{
        triangle_packet::{AxisSpace, PackedTriangles, TrianglePacket, splat},
        triangle_source::TriangleSource,
    },
};

/// With more triangles than this in the cylinder, the mesh's own tree is faster.
const MAX_TRIANGLES: f32 = 100.0;
/// With more colliders than this in the cylinder, avian's trees are faster.
const MAX_COLLIDERS: usize = 8;
/// A margin in metres that keeps rounding errors from hiding a hit.
const ROUNDING: f32 = 1e-3;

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
    /// Whether the cylinder contains a point that is given in its own space.
    #[inline]
    fn contains(&self, point: Vec3) -> bool {
        point.z.abs() <= self.half_height
            && point.xy().length_squared() <= self.radius * self.radius
    }

    /// The triangles of `solid`, if so few of them are in the cylinder that testing them all is faster than a search.
    fn sparse_triangles_of<'a>(&self, solid: &Solid<'a>) -> Option<TriangleSource<'a>> {
        TriangleSource::of(solid.shape).filter(|source| {
            let in_square = 4.0 * self.radius * self.radius * source.density();
            in_square.min(source.len() as f32) <= MAX_TRIANGLES
        })
    }
}

/// Four triangles of one collider, in the cylinder's space.
struct GatheredPacket {
    triangles: TrianglePacket,
    collider: Entity,
    body: Entity,
}

/// Casts rays with the same results as [`Solids::cast_ray_among`](crate::Solids::cast_ray_among), apart from rounding.
/// Reuse one batch for many bodies in turn, so that none of them allocates.
pub struct RayBatch<'a, 'w, 's> {
    solids: SolidBatch<'a, 'w, 's>,
    filter: SolidsFilter,
    cylinder: QueryCylinder,
    /// The cylinder's space, whose z axis is up.
    space: AxisSpace,
    packets: SmallVec<[GatheredPacket; 8]>,
    /// The height of the highest corner in `packets`.
    max_height: f32,
    /// The colliders that are not packed into triangles.
    others: SmallVec<[Solid<'a>; MAX_COLLIDERS]>,
}

impl<'a, 'w, 's> RayBatch<'a, 'w, 's> {
    /// An empty batch. Call [`gather`](Self::gather) before casting.
    pub fn new(solids: SolidBatch<'a, 'w, 's>) -> Self {
        Self {
            solids,
            filter: SolidsFilter::new(None, CollisionLayers::NONE),
            cylinder: QueryCylinder {
                center: Vec3::ZERO,
                up: Dir3::Z,
                half_height: 0.0,
                radius: 0.0,
            },
            space: AxisSpace::new(Vec3::ZERO, Vec3::Z),
            packets: default(),
            max_height: f32::NEG_INFINITY,
            others: default(),
        }
    }

    /// Prepares for rays within `cylinder`, against the solids for which `counts` holds.
    #[inline]
    pub fn gather(
        &mut self,
        filter: SolidsFilter,
        counts: impl Fn(&Solid) -> bool,
        cylinder: QueryCylinder,
        cache: &mut CollisionCache,
    ) {
        let rounding = ROUNDING + 1e-6 * cylinder.center.abs().max_element();
        let cylinder = QueryCylinder { radius: cylinder.radius + rounding, ..cylinder };
        let QueryCylinder { center, up, half_height, radius } = cylinder;
        let radius = radius + rounding;
        // The exact box of a cylinder. A looser one would find more colliders and triangles.
        let disc = (1.0 - *up * *up).max(Vec3::ZERO).map(f32::sqrt) * radius;
        let half_size = up.abs() * half_height + disc + 1e-3 * radius + rounding;
        let region =
            QueryRegion { origin: center, center: Vec3::ZERO, half_size, tube: Some((up, radius)) };
        self.filter = self.solids.narrowed(filter);
        (self.cylinder, self.space) = (cylinder, AxisSpace::new(center, *up));
        let Self { solids, space, packets, others, .. } = self;
        packets.clear();
        others.clear();
        solids.for_each_solid(region.bounds(), &filter, Some(&mut cache.statics), |solid| {
            let solid = Solid { margin: 0.0, ..*solid };
            match cylinder.sparse_triangles_of(&solid) {
                _ if !counts(&solid) => {}
                Some(source) => pack(&solid, source, &region, space, &mut cache.triangles, packets),
                None => others.push(solid),
            }
        });
        let heights = packets.iter().map(|it| it.triangles.extent_along(splat(Vec3::Z))[1]);
        let higher = |max: Vec4, own: Vec4| Vec4::select(own.cmpgt(max), own, max);
        self.max_height = heights.fold(Vec4::NEG_INFINITY, higher).max_element();
    }

    /// Whether the gathered colliders are sure to miss a disc with this `normal`, whose `center` is on the cylinder's
    /// axis and which reaches `radius` metres from that axis.
    pub fn is_disc_clear(&self, center: Vec3, normal: Vec3, radius: f32) -> bool {
        let center = self.space.local_vector(center - self.space.origin);
        let normal = self.space.local_vector(normal);
        let rise = radius * normal.xy().length() / normal.z.abs();
        let is_gathered = self.cylinder.contains(vec3(radius, 0.0, center.z.abs() + rise));
        let level = Vec4::splat(center.dot(normal) - ROUNDING);
        let reaches_disc =
            |it: &GatheredPacket| it.triangles.extent_along(splat(normal))[1].cmpge(level).any();
        is_gathered && self.others.is_empty() && !self.packets.iter().any(reaches_disc)
    }

    /// The first hit along a ray. `counts` must be the same test that [`gather`](Self::gather) was given.
    #[inline]
    pub fn cast(
        &self,
        ray: Ray3d,
        mut max_distance: f32,
        counts: impl Fn(&Solid) -> bool,
    ) -> Option<SurfaceHit> {
        let (solids, up) = (self.solids.solids(), self.cylinder.up);
        let start = self.space.local_vector(ray.origin - self.space.origin);
        // Most rays are vertical, and triangles test an exactly vertical one much faster.
        let direction = match ray.direction {
            vertical if vertical == -up => Vec3::NEG_Z,
            vertical if vertical == up => Vec3::Z,
            other => self.space.local_vector(*other),
        };
        let end = start + direction * max_distance;
        if !self.cylinder.contains(start) || !self.cylinder.contains(end) {
            return solids.cast_ray_among(ray, max_distance, &self.filter, counts);
        }
        let mut first = None;
        if start.z.min(end.z) <= self.max_height + ROUNDING {
            for GatheredPacket { triangles, collider, body } in &self.packets {
                if let Some((distances, [x, y, z])) = triangles.cast_ray(start, direction)
                    && distances.min_element() < max_distance
                {
                    max_distance = distances.min_element();
                    let lane =
                        distances.cmpeq(Vec4::splat(max_distance)).bitmask().trailing_zeros();
                    let normal = vec3(x[lane as usize], y[lane as usize], z[lane as usize]);
                    let facing_ray = -normal.dot(direction).signum() * normal;
                    first = Some((*collider, *body, self.space.outer_vector(facing_ray)));
                }
            }
        }
        if self.others.len() <= MAX_COLLIDERS {
            for solid in &self.others {
                if let Some((distance, normal)) = cast_ray_at(solid, ray, max_distance) {
                    (max_distance, first) = (distance, Some((solid.entity, solid.body, normal)));
                }
            }
        } else {
            let counts = |it: &Solid| counts(it) && self.cylinder.sparse_triangles_of(it).is_none();
            if let Some(hit) = solids.cast_ray_among(ray, max_distance, &self.filter, counts) {
                return Some(hit);
            }
        }
        first.map(|(collider, body, normal)| {
            let normal = normal.normalize_or(-*ray.direction);
            SurfaceHit { collider, body, point: ray.get_point(max_distance), normal }
        })
    }
}

/// Adds the triangles of `solid` in `region` to `gathered`, converted to `space`, whose origin is that of the region.
fn pack(
    solid: &Solid,
    source: TriangleSource,
    region: &QueryRegion,
    space: &AxisSpace,
    cache: &mut TriangleCache,
    gathered: &mut SmallVec<[GatheredPacket; 8]>,
) {
    let local = solid.local_region(region);
    let space =
        AxisSpace { origin: local.whole.origin, axes: space.axes.map(|it| local.to_local * it) };
    let mut uncached = PackedTriangles::<4>::default();
    let packets = match cache.patch(source, (solid.entity, solid.changed), &local.query.bounds) {
        Some(patch) => patch.focus_on(&local.query),
        None => {
            source.for_each(&local.query, |face| uncached.push(*face));
            uncached.packets()
        }
    };
    let Solid { entity: collider, body, .. } = *solid;
    for packet in packets {
        gathered.push(GatheredPacket { triangles: packet.in_space(&space), collider, body });
    }
}
