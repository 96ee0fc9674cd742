//! Tells open ground from its shape, without walking it.
//!
//! A disc is open if all that comes between its plane and the walker's head is ground that spans the whole disc, stays
//! near that plane and is nowhere too steep. A convex part spans it if rays round its rim all meet it. Triangles do if
//! none has an edge to itself there.

use std::f32::consts::TAU;

use bevy::prelude::*;
use planetwalk_collision::{ConvexPart, QueryRegion, SurfaceHit};
use planetwalk_core::math::angle_between;

use crate::graph::Site;

const RIM_RAYS: u8 = 8;
/// The corners of an octagon are this much further out than its sides.
const OCTAGON: f32 = 1.083;
/// Open ground is at least this many radians less steep than the walker's limit.
const SLOPE_MARGIN: f32 = 0.03;

type Corner = [u32; 3];

/// One cell's disc. Points are relative to the ground under its middle.
struct Disc<'s> {
    site: &'s Site,
    up: Dir3,
    normal: Vec3,
    across: [Vec3; 2],
    /// With the walker's own.
    radius: f32,
    /// The least share of up in the normal of ground.
    flatness: f32,
    /// The cell's middle, and half its diagonal.
    cell: (Vec3, f32),
}

/// Whether a walker can go anywhere within `size` of `ground`, and the cell of that side round `middle` has no other
/// floor. Each few parts add to `effort`.
pub(super) fn is_open(
    site: &Site,
    ground: SurfaceHit,
    up: Dir3,
    (middle, size): (Vec3, f32),
    effort: &mut u64,
) -> bool {
    let (height, radius) = (site.body.height(), size + 1.1 * site.body.radius());
    let across: [Vec3; 2] = up.any_orthonormal_pair().into();
    let waist = ground.point + up * (0.5 * height);
    let rim =
        across.into_iter().flat_map(|way| [way, -way]).map(|way| site.up_at(waist + way * radius));
    let sway =
        rim.map(|other| other.map_or(TAU, |other| angle_between(*other, *up))).fold(0.0, f32::max);
    let steepest = site.area.walker.max_slope - sway - SLOPE_MARGIN;
    if steepest < angle_between(ground.normal, *up) {
        return false;
    }
    let cell = (middle - ground.point, 0.87 * size);
    let disc = Disc {
        site,
        up,
        normal: ground.normal,
        across,
        radius,
        flatness: ops::cos(steepest),
        cell,
    };
    let along =
        (height + radius * ops::tan(steepest).min(2.0)).max(2.0 * cell.1) + site.roughness();
    let half_size = up.abs() * along + radius;
    let region = QueryRegion {
        origin: ground.point,
        center: Vec3::ZERO,
        half_size,
        tube: Some((up, radius)),
    };
    let (mut is_open, mut triangles, mut parts) = (true, Vec::new(), 0);
    site.solids.for_each_part(&region, |part| {
        parts += if part.corners().is_some() { 1 } else { 8 };
        is_open = is_open && disc.allows(&part, along, &mut triangles);
    });
    *effort += 1 + parts / 8;
    is_open && disc.is_closed(triangles)
}

impl Disc<'_> {
    fn flat(&self, point: Vec3) -> Vec2 {
        Vec2::from(self.across.map(|way| way.dot(point)))
    }

    fn is_near_plane(&self, point: Vec3) -> bool {
        point.dot(self.normal).abs() <= self.site.roughness() * self.normal.dot(*self.up)
    }

    /// Whether the part leaves the disc open, as far as can be told from it alone. It looks `along` up and down.
    fn allows(&self, part: &ConvexPart, along: f32, triangles: &mut Vec<[Corner; 3]>) -> bool {
        let (height, rough) = (self.site.body.height(), self.site.roughness());
        let aside = match part.corners() {
            Some(_) => part.least_distance_to_line(Vec3::ZERO, self.across, self.radius),
            None => part.nearest_to_segment(-self.up * along, *self.up, 2.0 * along).distance,
        };
        if aside >= self.radius {
            return true;
        }
        let [low, high] = part.extent_along(self.normal).map(|it| it / self.normal.dot(*self.up));
        if high < -rough || low > height + rough {
            let is_buried = high < 0.0 && high > -height;
            return is_buried || part.nearest(self.cell.0, *self.up).distance > self.cell.1;
        }
        let Some(corners) = part.corners() else {
            return (0..=RIM_RAYS).all(|ray| {
                let out = Vec2::from_angle(TAU * f32::from(ray) / f32::from(RIM_RAYS))
                    * OCTAGON
                    * self.radius;
                let out = if ray == RIM_RAYS {
                    Vec3::ZERO
                } else {
                    self.across[0] * out.x + self.across[1] * out.y
                };
                let hit = part.cast_ray(out + self.up * along, -*self.up, 2.0 * along);
                hit.is_some_and(|hit| {
                    hit.normal.dot(*self.up) >= self.flatness && self.is_near_plane(hit.point)
                })
            });
        };
        let Some(face) = (corners[1] - corners[0]).cross(corners[2] - corners[0]).try_normalize()
        else {
            return true;
        };
        let mut key = corners.map(|corner| corner.to_array().map(f32::to_bits));
        key.sort_unstable();
        triangles.push(key);
        // A large triangle counts only as far as the rim.
        let on_disc = |corner: Vec3| {
            let out = corner.reject_from_normalized(*self.up).clamp_length_max(self.radius);
            out + self.up * ((corner - out).dot(face) / face.dot(*self.up))
        };
        face.dot(*self.up).abs() >= self.flatness
            && corners.into_iter().all(|it| self.is_near_plane(on_disc(it)))
    }

    /// Whether each edge on the disc belongs to two triangles.
    fn is_closed(&self, mut triangles: Vec<[Corner; 3]>) -> bool {
        // A floor may have a face for each side.
        triangles.sort_unstable();
        triangles.dedup();
        let mut edges =
            Vec::from_iter(triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [a, c]]));
        edges.sort_unstable();
        edges.chunk_by(|a, b| a == b).filter(|same| same.len() == 1).all(|lone| {
            let [from, to] = lone[0].map(|corner| self.flat(corner.map(f32::from_bits).into()));
            Segment2d::new(from, to).closest_point(Vec2::ZERO).length() >= 0.98 * self.radius
        })
    }
}
