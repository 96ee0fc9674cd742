//! Recognises open ground from its geometry alone, which is much cheaper than test walks.
//!
//! A disc is open if everything between its plane and the agent's head is ground that spans the whole disc, stays near
//! that plane and is nowhere too steep.
//!
//! 1. Reduce the agent's slope limit by how much the up direction varies across the disc.
//! 2. Test each collider part (a triangle or a convex shape) near the disc for height and slope. A convex shape must
//!    also span the disc by itself, which it does if rays at the centre and around the rim all hit it.
//! 3. Check that the triangles span the disc together: no edge on the disc may belong to only one triangle.

use std::f32::consts::TAU;

use bevy::prelude::*;
use planetwalk_collision::{ConvexPart, QueryRegion, SurfaceHit};
use planetwalk_core::math::angle_between;

use crate::graph::{BakeScene, HALF_DIAGONAL};

/// The number of rays that are cast at a convex shape around the disc's rim.
const RIM_RAYS: u8 = 8;
/// An octagon's circumradius divided by its inradius. The eight rim rays are cast this many disc radii from the
/// centre, so that the octagon that they form encloses the disc.
const OCTAGON_CIRCUMRADIUS: f32 = 1.083;
/// Open ground must be at least this many radians less steep than the agent's slope limit.
const SLOPE_MARGIN: f32 = 0.03;

/// The bit patterns of a vertex's coordinates, which can be sorted and compared exactly.
type VertexBits = [u32; 3];

/// The disc that is being tested. Points are relative to the ground below the cell's centre.
struct Disc<'s> {
    scene: &'s BakeScene,
    up: Dir3,
    normal: Vec3,
    /// Two unit vectors that are perpendicular to `up` and to each other.
    horizontal_axes: [Vec3; 2],
    /// The node's disc radius plus a little more than the agent's radius.
    radius: f32,
    /// The cosine of the steepest slope that is allowed.
    min_slope_cosine: f32,
    cell_center: Vec3,
    cell_half_diagonal: f32,
}

/// Whether the agent can walk anywhere within `cell_size` of `ground`, and the cell contains no other floor. Adds to
/// `work_units` in proportion to the number of collider parts nearby.
pub(super) fn is_open_ground(
    scene: &BakeScene,
    ground: SurfaceHit,
    up: Dir3,
    cell_center: Vec3,
    cell_size: f32,
    work_units: &mut u64,
) -> bool {
    let (height, radius) = (scene.body.height(), cell_size + 1.1 * scene.body.radius());
    let horizontal_axes: [Vec3; 2] = up.any_orthonormal_pair().into();
    let waist = ground.point + up * (0.5 * height);
    let up_variation = horizontal_axes
        .into_iter()
        .flat_map(|axis| [axis, -axis])
        .map(|direction| scene.up_at(waist + direction * radius))
        .map(|rim_up| rim_up.map_or(TAU, |rim_up| angle_between(*rim_up, *up)))
        .fold(0.0, f32::max);
    let max_slope = scene.area.walker.max_slope - up_variation - SLOPE_MARGIN;
    if max_slope < angle_between(ground.normal, *up) {
        return false;
    }
    let disc = Disc {
        scene,
        up,
        normal: ground.normal,
        horizontal_axes,
        radius,
        min_slope_cosine: ops::cos(max_slope),
        cell_center: cell_center - ground.point,
        cell_half_diagonal: HALF_DIAGONAL * cell_size,
    };
    // Look far enough up and down to cover the agent's head at the high side of a slope, and the whole cell.
    let vertical_range = (height + radius * ops::tan(max_slope).min(2.0))
        .max(2.0 * disc.cell_half_diagonal)
        + scene.max_roughness();
    let region = QueryRegion {
        origin: ground.point,
        center: Vec3::ZERO,
        half_size: up.abs() * vertical_range + radius,
        tube: Some((up, radius)),
    };
    let (mut is_open, mut triangles, mut work) = (true, Vec::new(), 0);
    scene.solids.for_each_part(&region, |part| {
        work += if part.corners().is_some() { 1 } else { 8 };
        is_open = is_open && disc.allows(&part, vertical_range, &mut triangles);
    });
    *work_units += 1 + work / 8;
    is_open && disc.is_covered_by(triangles)
}

impl Disc<'_> {
    fn to_horizontal(&self, point: Vec3) -> Vec2 {
        Vec2::from(self.horizontal_axes.map(|axis| axis.dot(point)))
    }

    fn is_near_plane(&self, point: Vec3) -> bool {
        point.dot(self.normal).abs() <= self.scene.max_roughness() * self.normal.dot(*self.up)
    }

    /// Whether the disc could be open ground, judging by this one collider `part`. Looks `vertical_range` metres up
    /// and down. A triangle that is part of the ground is added to `triangles`.
    fn allows(
        &self,
        part: &ConvexPart,
        vertical_range: f32,
        triangles: &mut Vec<[VertexBits; 3]>,
    ) -> bool {
        let (height, roughness) = (self.scene.body.height(), self.scene.max_roughness());
        let distance_to_axis = match part.corners() {
            Some(_) => part.least_distance_to_line(Vec3::ZERO, self.horizontal_axes, self.radius),
            None => {
                let start = -self.up * vertical_range;
                part.nearest_to_segment(start, *self.up, 2.0 * vertical_range).distance
            }
        };
        if distance_to_axis >= self.radius {
            return true;
        }
        let [bottom, top] = part.extent_along(self.normal).map(|it| it / self.normal.dot(*self.up));
        if top < -roughness || bottom > height + roughness {
            // The part is below the ground or above the agent's head. If it is in the cell, it may be another floor
            // that needs nodes of its own, unless it is too close below the ground for an agent to stand on it.
            let is_buried = top < 0.0 && top > -height;
            return is_buried
                || part.nearest(self.cell_center, *self.up).distance > self.cell_half_diagonal;
        }
        match part.corners() {
            Some(corners) => self.allows_triangle(corners, triangles),
            None => self.is_covered_by_convex(part, vertical_range),
        }
    }

    /// Whether rays around the rim, and a last one at the centre, all hit `part` on walkable ground near the plane.
    fn is_covered_by_convex(&self, part: &ConvexPart, vertical_range: f32) -> bool {
        (0..=RIM_RAYS).all(|ray| {
            let on_rim = Vec2::from_angle(TAU * f32::from(ray) / f32::from(RIM_RAYS))
                * OCTAGON_CIRCUMRADIUS
                * self.radius;
            let offset = if ray == RIM_RAYS {
                Vec3::ZERO
            } else {
                self.horizontal_axes[0] * on_rim.x + self.horizontal_axes[1] * on_rim.y
            };
            let origin = offset + self.up * vertical_range;
            part.cast_ray(origin, -*self.up, 2.0 * vertical_range).is_some_and(|hit| {
                hit.normal.dot(*self.up) >= self.min_slope_cosine && self.is_near_plane(hit.point)
            })
        })
    }

    /// Whether a triangle is walkable and near the plane. Adds it to `triangles`, unless it has no area.
    fn allows_triangle(&self, corners: [Vec3; 3], triangles: &mut Vec<[VertexBits; 3]>) -> bool {
        let Some(normal) = (corners[1] - corners[0]).cross(corners[2] - corners[0]).try_normalize()
        else {
            return true;
        };
        let mut key = corners.map(|corner| corner.to_array().map(f32::to_bits));
        key.sort_unstable();
        triangles.push(key);
        // Only the part of a large triangle that is on the disc matters, so slide its corners in to the rim.
        let clamp_to_disc = |corner: Vec3| {
            let offset = corner.reject_from_normalized(*self.up).clamp_length_max(self.radius);
            offset + self.up * ((corner - offset).dot(normal) / normal.dot(*self.up))
        };
        normal.dot(*self.up).abs() >= self.min_slope_cosine
            && corners.into_iter().all(|corner| self.is_near_plane(clamp_to_disc(corner)))
    }

    /// Whether the triangles leave no hole in the disc: every edge on the disc is shared by at least two of them.
    fn is_covered_by(&self, mut triangles: Vec<[VertexBits; 3]>) -> bool {
        // A double-sided floor has each triangle twice, which would make its boundary edges look shared.
        triangles.sort_unstable();
        triangles.dedup();
        let mut edges =
            Vec::from_iter(triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [a, c]]));
        edges.sort_unstable();
        edges.chunk_by(|a, b| a == b).filter(|copies| copies.len() == 1).all(|boundary| {
            let [from, to] =
                boundary[0].map(|vertex| self.to_horizontal(vertex.map(f32::from_bits).into()));
            Segment2d::new(from, to).closest_point(Vec2::ZERO).length() >= 0.98 * self.radius
        })
    }
}
