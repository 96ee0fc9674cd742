//! The signed distance to a convex shape, exact at any size.
//!
//! Parry iterates on hulls and rounded shapes, to a tolerance that grows with them, and its closed forms lose a tenth
//! of a millimetre on a shape a kilometre long. So each shape has a closed form here, in double precision. For a
//! rounded shape we measure to its core and subtract the radius.

use avian3d::parry::shape::{
    CompositeShapeRef, Cone, Cylinder, Segment, Shape, Triangle, TypedShape,
};
use bevy::{
    math::{DVec2, DVec3, dvec2, dvec3},
    prelude::*,
};

use super::hull;

/// A shape's outward direction at a point, not normalized, and the signed distance, which is negative inside. The
/// direction is zero where it is undefined, as at a sphere's centre.
pub(crate) type SignedDistance = (DVec3, f64);

/// The signed distance to `shape` from a point in its local space, or `None` if the shape is not convex.
#[inline]
pub(crate) fn of_convex(shape: &dyn Shape, point: DVec3) -> Option<SignedDistance> {
    let round =
        |(outward, distance): SignedDistance, radius: f32| (outward, distance - f64::from(radius));
    Some(match shape.as_typed_shape() {
        TypedShape::Ball(ball) => round((point, point.length()), ball.radius),
        TypedShape::Cuboid(it) => of_cuboid(it.half_extents, point),
        TypedShape::Capsule(it) => round(of_segment(&it.segment, point), it.radius),
        TypedShape::Segment(it) => of_segment(it, point),
        TypedShape::Triangle(it) => of_triangle(it, point),
        TypedShape::Cylinder(it) => of_cylinder(it, point),
        TypedShape::Cone(it) => of_cone(it, point),
        TypedShape::ConvexPolyhedron(it) => hull::of_hull(it, point),
        TypedShape::HalfSpace(it) => (it.normal.as_dvec3(), it.normal.as_dvec3().dot(point)),
        TypedShape::RoundCuboid(it) => {
            round(of_cuboid(it.inner_shape.half_extents, point), it.border_radius)
        }
        TypedShape::RoundTriangle(it) => {
            round(of_triangle(&it.inner_shape, point), it.border_radius)
        }
        TypedShape::RoundCylinder(it) => {
            round(of_cylinder(&it.inner_shape, point), it.border_radius)
        }
        TypedShape::RoundCone(it) => round(of_cone(&it.inner_shape, point), it.border_radius),
        TypedShape::RoundConvexPolyhedron(it) => {
            round(hull::of_hull(&it.inner_shape, point), it.border_radius)
        }
        _ => return None,
    })
}

/// The outward unit normal of any shape at a point in its local space, and the signed distance, which is negative
/// inside. The normal is zero where it is undefined.
pub fn signed_distance(shape: &dyn Shape, point: Vec3) -> (Vec3, f32) {
    let (outward, distance) = of_any(shape, point.as_dvec3());
    (outward.normalize_or_zero().as_vec3(), distance as f32)
}

#[inline]
pub(crate) fn of_any(shape: &dyn Shape, point: DVec3) -> SignedDistance {
    of_convex(shape, point).unwrap_or_else(|| {
        let near = point.as_vec3();
        // Parry's search finds the closest child shape, which we then measure exactly.
        if let Some(compound) = shape.as_compound() {
            let (index, _) = CompositeShapeRef(compound).project_local_point(near, false);
            let (pose, piece) = &compound.shapes()[index as usize];
            let rotation = pose.rotation.as_dquat();
            let local = rotation.inverse() * (point - pose.translation.as_dvec3());
            let (outward, distance) = of_any(piece.as_ref(), local);
            return (rotation * outward, distance);
        }
        let projection = shape.project_local_point(near, false);
        let offset = point - projection.point.as_dvec3();
        let sign = if projection.is_inside { -1.0 } else { 1.0 };
        (offset * sign, offset.length() * sign)
    })
}

#[inline]
pub(crate) fn of_cuboid(half_size: Vec3, point: DVec3) -> SignedDistance {
    let beyond = point.abs() - half_size.as_dvec3();
    let outside = beyond.max(DVec3::ZERO);
    if outside == DVec3::ZERO {
        (DVec3::AXES[beyond.max_position()] * point.signum(), beyond.max_element())
    } else {
        (outside * point.signum(), outside.length())
    }
}

#[inline]
pub(crate) fn of_segment(segment: &Segment, point: DVec3) -> SignedDistance {
    let (start, end) = (segment.a.as_dvec3() - point, segment.b.as_dvec3() - point);
    let outward = -hull::nearest_on_edge(start, end);
    match outward.length() {
        ..1e-9 => ((end - start).any_orthogonal_vector(), 0.0),
        distance => (outward, distance),
    }
}

fn of_triangle(triangle: &Triangle, point: DVec3) -> SignedDistance {
    let [a, b, c] = triangle.vertices().map(|corner| corner.as_dvec3() - point);
    let toward = hull::nearest_within_face(a, b, c).unwrap_or_else(|| {
        let nearer =
            |a: DVec3, b: DVec3| if a.length_squared() < b.length_squared() { a } else { b };
        let [ab, bc, ca] =
            [(a, b), (b, c), (c, a)].map(|(from, to)| hull::nearest_on_edge(from, to));
        nearer(ab, nearer(bc, ca))
    });
    (-toward, toward.length())
}

fn of_cylinder(cylinder: &Cylinder, point: DVec3) -> SignedDistance {
    let (radius, top) = (f64::from(cylinder.radius), f64::from(cylinder.half_height));
    let profile = [dvec2(0.0, top), dvec2(radius, top), dvec2(radius, -top), dvec2(0.0, -top)];
    of_revolved(&profile, point)
}

fn of_cone(cone: &Cone, point: DVec3) -> SignedDistance {
    let (radius, top) = (f64::from(cone.radius), f64::from(cone.half_height));
    of_revolved(&[dvec2(0.0, top), dvec2(radius, -top), dvec2(0.0, -top)], point)
}

/// The signed distance to a solid of revolution about the Y axis. `profile` is convex, and runs from the top of that
/// axis to its bottom.
fn of_revolved(profile: &[DVec2], point: DVec3) -> SignedDistance {
    let flat = dvec2(point.xz().length(), point.y);
    let mut shallowest = (DVec2::Y, f64::NEG_INFINITY);
    let mut nearest = DVec2::INFINITY;
    for ends in profile.windows(2) {
        let (start, end) = (ends[0] - flat, ends[1] - flat);
        if let Some(normal) = (end - start).perp().try_normalize()
            && -start.dot(normal) > shallowest.1
        {
            shallowest = (normal, -start.dot(normal));
        }
        let outward = -hull::nearest_on_edge(start.extend(0.0), end.extend(0.0)).xy();
        if outward.length_squared() < nearest.length_squared() {
            nearest = outward;
        }
    }
    // A profile with no height has no inside, so a point on its surface must be handled as inside to get a normal.
    let is_inside = shallowest.1 < 0.0 || nearest.length_squared() < 1e-18;
    let (outward, distance) = if is_inside { shallowest } else { (nearest, nearest.length()) };
    let away = point.xz().normalize_or(DVec2::X) * outward.x;
    (dvec3(away.x, outward.y, away.y), distance)
}

#[cfg(test)]
mod tests {
    use avian3d::parry::shape::SharedShape;

    use super::*;

    fn box_corners(half_size: Vec3) -> Vec<Vec3> {
        let side = |corner: u8, bit: u8| if corner & bit == 0 { -1.0 } else { 1.0 };
        (0..8).map(|at| half_size * vec3(side(at, 1), side(at, 2), side(at, 4))).collect()
    }

    #[test]
    fn shapes_two_kilometres_across_are_exact() {
        // The slab is 5 m thick, because parry would flatten a thinner hull of this width.
        let slab = box_corners(vec3(1000.0, 2.5, 1000.0));
        let slab: Vec<Vec3> = slab.into_iter().map(|corner| corner - Vec3::Y * 2.0).collect();
        let corners = [vec3(-1e3, 0.5, -1e3), vec3(1e3, 0.5, -1e3), vec3(0.0, 0.5, 1e3)];
        let flat_tops = [
            (SharedShape::round_cuboid(1000.0, 0.5, 1000.0, 0.25), 0.75),
            (SharedShape::convex_hull(&slab).unwrap(), 0.5),
            (SharedShape::round_convex_hull(&slab, 0.25).unwrap(), 0.75),
            (SharedShape::round_cylinder(0.5, 1000.0, 0.25), 0.75),
            (SharedShape::round_triangle(corners[0], corners[1], corners[2], 0.25), 0.75),
        ];
        for (shape, top) in flat_tops {
            for point in [vec3(0.0, 1.0, 0.0), vec3(301.7, 1.0, -55.3), vec3(0.1, 0.8, 0.1)] {
                let (normal, distance) = signed_distance(shape.as_ref(), point);
                assert!(normal.distance(Vec3::Y) < 1e-6, "{shape:?}: {normal}");
                assert!((distance - (point.y - top)).abs() < 1e-6, "{shape:?}: {distance}");
            }
        }
        // The cone's side rises 3 in 4, and passes through (400, 0).
        let cone = SharedShape::round_cone(300.0, 800.0, 0.25);
        let (normal, distance) = signed_distance(cone.as_ref(), vec3(0.0, 1.0, 400.0));
        assert!(normal.distance(vec3(0.0, 0.8, 0.6)) < 1e-6 && (distance - 0.55).abs() < 1e-6);
    }

    #[test]
    fn small_shapes_agree_with_parry_inside_and_out() {
        let scatter =
            |seed: u16| Vec3::from([1.3, 7.1, 3.7].map(|rate| ops::sin(f32::from(seed) * rate)));
        let cloud: Vec<Vec3> = (0..40).map(scatter).collect();
        let shapes = [
            SharedShape::cuboid(0.3, 0.7, 1.0),
            SharedShape::capsule_y(0.6, 0.4),
            SharedShape::cylinder(0.6, 0.9),
            SharedShape::cone(0.8, 0.7),
            SharedShape::triangle(cloud[1], cloud[2], cloud[3]),
            SharedShape::convex_hull(&cloud).unwrap(),
        ];
        for (shape, seed) in
            shapes.iter().flat_map(|shape| (50..450).map(move |seed| (shape, seed)))
        {
            let point = 1.3 * scatter(seed);
            let theirs = shape.project_local_point(point, false);
            let (normal, distance) = signed_distance(shape.as_ref(), point);
            assert!(
                (distance.abs() - theirs.point.distance(point)).abs() < 0.01,
                "{shape:?} {point}"
            );
            assert!(distance.abs() < 0.01 || (distance < 0.0) == theirs.is_inside);
            let left = signed_distance(shape.as_ref(), point - normal * distance).1;
            assert!(left.abs() < 0.01, "{shape:?} {point}");
        }
    }
}
