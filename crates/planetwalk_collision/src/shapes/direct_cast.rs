//! Sphere casts in closed form, for the two commonest grounds: a sphere, and the face of a box.
//!
//! Each handles only a clean hit: one that starts clear of the shape and doesn't graze it or hit an edge. Otherwise
//! it returns `None`, and the caller falls back on the general iterative cast.

use avian3d::parry::shape::{Shape, TypedShape};
use bevy::{math::DVec3, prelude::*};

/// A hit counts as grazing, and is left to the general cast, if the cosine of its angle of incidence is below this.
/// In a grazing hit, the distance is too sensitive to rounding.
const MIN_INCIDENCE_COSINE: f64 = 0.1;

/// Casts a sphere from `start` against `shape`, and returns the hit's distance and unit normal, all in the shape's
/// local space. Returns `None` unless the hit is clean and the sphere starts more than `min_gap` from the shape.
#[inline]
pub(super) fn cast_sphere(
    shape: &dyn Shape,
    start: DVec3,
    radius: f32,
    direction: Vec3,
    min_gap: f32,
) -> Option<(f32, Vec3)> {
    let (radius, direction, min_gap) =
        (f64::from(radius), direction.as_dvec3(), f64::from(min_gap));
    let (distance, normal) = match shape.as_typed_shape() {
        TypedShape::Ball(ball) => {
            onto_ball(f64::from(ball.radius) + radius, start, direction, min_gap)
        }
        TypedShape::Cuboid(cuboid) => {
            onto_face(cuboid.half_extents.as_dvec3(), start, radius, direction, min_gap)
        }
        _ => None,
    }?;
    Some((distance as f32, normal.as_vec3()))
}

/// Casts a ray onto a ball whose `radius` includes the cast sphere's.
#[inline]
fn onto_ball(radius: f64, start: DVec3, direction: DVec3, min_gap: f64) -> Option<(f64, DVec3)> {
    let (approach, outside) = (-start.dot(direction), start.length_squared() - radius * radius);
    let half_chord = (approach * approach - outside).sqrt();
    let is_clean = approach > 0.0
        && outside > 2.0 * radius * min_gap
        && half_chord > MIN_INCIDENCE_COSINE * radius;
    // Equal to `approach - half_chord`, but avoids the precision loss of that subtraction on a large planet.
    let distance = outside / (approach + half_chord);
    is_clean.then(|| (distance, (start + direction * distance) * radius.recip()))
}

/// Casts a sphere onto one face of a box: the face whose plane the sphere's start is furthest in front of.
#[inline]
fn onto_face(
    half_size: DVec3,
    start: DVec3,
    radius: f64,
    direction: DVec3,
    min_gap: f64,
) -> Option<(f64, DVec3)> {
    let outside = start.abs() - half_size;
    let axis = DVec3::AXES[outside.max_position()];
    let (normal, gap) = (axis * start.signum(), outside.max_element() - radius);
    let approach = -normal.dot(direction);
    let distance = gap / approach;
    let is_over_face = ((start + direction * distance) * (1.0 - axis)).abs().cmple(half_size).all();
    (gap > min_gap && approach > MIN_INCIDENCE_COSINE && is_over_face).then_some((distance, normal))
}

#[cfg(test)]
mod tests {
    use avian3d::parry::shape::SharedShape;

    use super::{super::scatter, *};
    use crate::signed_distance;

    #[test]
    fn a_direct_hit_is_the_first_touch() {
        for shape in [SharedShape::ball(1.0), SharedShape::cuboid(1.0, 0.4, 0.7)] {
            let mut hits = 0;
            for seed in 0..2000 {
                let (start, direction) = (2.0 * scatter(seed), scatter(seed + 5000).normalize());
                let Some((distance, normal)) =
                    cast_sphere(shape.as_ref(), start.as_dvec3(), 0.2, direction, 1e-4)
                else {
                    continue;
                };
                let at =
                    |distance: f32| signed_distance(shape.as_ref(), start + direction * distance);
                assert!(
                    (at(distance).1 - 0.2).abs() < 1e-5 && at(distance).0.distance(normal) < 1e-4
                );
                assert!(distance > 0.0 && at(0.99 * distance).1 > 0.2);
                hits += 1;
            }
            assert!(hits > 20, "{hits}");
        }
    }
}
