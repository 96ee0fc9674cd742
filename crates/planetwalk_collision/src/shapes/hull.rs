//! The closest point on a convex hull, by the GJK algorithm in double precision.
//!
//! 1. Keep a simplex of up to three of the hull's vertices.
//! 2. Add the vertex that lies furthest toward the query point.
//! 3. Keep the part of the simplex that is closest to the point, and repeat until it gets no closer.
//!
//! On a polyhedron this ends on the true face. Parry's list of faces can't be used outside the hull, because it
//! merges faces that are within 1.5° of each other.

use avian3d::parry::shape::ConvexPolyhedron;
use bevy::math::DVec3;

/// The search ends when the distance can't be wrong by more than this, in metres.
const TOLERANCE: f64 = 1e-9;
/// The iteration limit of the GJK search, in case rounding keeps it from converging. It normally takes under ten.
const MAX_ITERATIONS: usize = 64;

/// The point of an edge that is nearest to the origin.
#[inline]
pub(crate) fn nearest_on_edge(start: DVec3, end: DVec3) -> DVec3 {
    let edge = end - start;
    start + edge * (-start.dot(edge) / edge.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
}

/// The point of a triangle that is nearest to the origin, unless that is on an edge.
pub(crate) fn nearest_within_face(a: DVec3, b: DVec3, c: DVec3) -> Option<DVec3> {
    let normal = (b - a).cross(c - a);
    let is_within = |from: DVec3, to: DVec3| (to - from).cross(from).dot(normal) < 0.0;
    (is_within(a, b) && is_within(b, c) && is_within(c, a))
        .then(|| normal * (a.dot(normal) / normal.length_squared()))
}

/// The outward direction of the hull at `point`, and the signed distance, which is negative inside.
pub(crate) fn of_hull(hull: &ConvexPolyhedron, point: DVec3) -> (DVec3, f64) {
    let support = |direction: DVec3| {
        let corners = hull.points().iter().map(|corner| corner.as_dvec3() - point);
        let extents = corners.map(|corner| (corner.dot(direction), corner));
        extents.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default().1
    };
    match nearest_from_outside(support(point), support) {
        Some(toward) => (-toward, toward.length()),
        None => {
            let outward = shallowest_face(hull, point);
            (outward, -support(outward).dot(outward))
        }
    }
}

fn nearest_from_outside(first: DVec3, support: impl Fn(DVec3) -> DVec3) -> Option<DVec3> {
    let (mut nearest, mut simplex, mut count) = (first, [first; 3], 1);
    for _ in 0..MAX_ITERATIONS {
        let (distance, new) = (nearest.length(), support(-nearest));
        if distance < TOLERANCE || (count == 3 && surround_origin(simplex, new)) {
            return None;
        }
        if (nearest - new).dot(nearest) <= TOLERANCE * distance {
            break;
        }
        let mut best = (nearest, simplex, count);
        let mut consider = |point: DVec3, corners, count| {
            if point.length_squared() < best.0.length_squared() {
                best = (point, corners, count);
            }
        };
        for (index, &a) in simplex[..count].iter().enumerate() {
            consider(nearest_on_edge(new, a), [new, a, a], 2);
            for &b in &simplex[..index] {
                if let Some(point) = nearest_within_face(new, a, b) {
                    consider(point, [new, a, b], 3);
                }
            }
        }
        if best.0 == nearest {
            break;
        }
        (nearest, simplex, count) = best;
    }
    Some(nearest)
}

fn surround_origin([a, b, c]: [DVec3; 3], d: DVec3) -> bool {
    let volume = |a: DVec3, b: DVec3, c: DVec3| a.dot(b.cross(c));
    let volumes = [volume(a, b, c), -volume(a, b, d), volume(a, c, d), -volume(b, c, d)];
    volumes.iter().all(|volume| *volume > 0.0) || volumes.iter().all(|volume| *volume < 0.0)
}

/// The normal of the face that a point inside the hull is closest to. Normals are recomputed, since parry's are wrong
/// under a non-uniform scale.
fn shallowest_face(hull: &ConvexPolyhedron, point: DVec3) -> DVec3 {
    let planes = hull.faces().iter().filter_map(|face| {
        let first = face.first_vertex_or_edge as usize;
        let ring = hull.vertices_adj_to_face().get(first..)?.iter();
        let mut corners = ring
            .take(face.num_vertices_or_edges as usize)
            .map(|&corner| hull.points()[corner as usize].as_dvec3());
        let start = corners.next()?;
        let fan = |(area, last): (DVec3, DVec3), corner: DVec3| {
            (area + last.cross(corner - start), corner - start)
        };
        let normal = corners.fold((DVec3::ZERO, DVec3::ZERO), fan).0.try_normalize()?;
        Some(((point - start).dot(normal), normal))
    });
    planes.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(point.normalize_or(DVec3::X), |plane| plane.1)
}
