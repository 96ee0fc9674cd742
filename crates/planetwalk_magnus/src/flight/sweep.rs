//! Continuous collision detection: sweeps a ball along a straight segment, to find the first thing that it hits.
//!
//! 1. Find the colliders whose bounds the segment passes through.
//! 2. Transform the segment into each collider's moving frame of reference, so that fast bodies are not missed.
//! 3. Cast a sphere against the collider's convex parts, ignoring the internal edges of meshes.
//! 4. Skip one-way platforms that let the ball through, keep the earliest hit, and transform it back to world space.

use avian3d::parry::shape::Ball as Sphere;
use bevy::prelude::*;
use planetwalk_collision::{
    BodyMotion, ConvexPart, OneWay, QueryRegion, Solid, SolidsFilter, SurfaceHit,
};

use crate::flight::{
    projectile::Projectile,
    scene::BallScene,
    segment::{PathSegment, ROUNDING_MARGIN, shape_motion},
};

/// The first hit along a [`PathSegment`].
#[derive(Clone, Copy)]
pub(crate) struct SweepHit {
    /// The fraction of the segment that the ball covers before the hit.
    pub fraction: f32,
    /// The contact point and normal, in world space at the time of the hit.
    pub surface: SurfaceHit,
    /// How deep the ball penetrates the surface, in metres.
    pub depth: f32,
}

impl BallScene<'_, '_> {
    /// The first hit along `segment`. `motion_of` returns how a body moves from now on, or `None` to let the ball pass
    /// through that body.
    ///
    /// Each collider is tested in its own frame of reference, so it may move and rotate at any speed.
    pub fn sweep(
        &self,
        projectile: &Projectile,
        segment: PathSegment,
        motion_of: impl Fn(Entity) -> Option<BodyMotion>,
    ) -> Option<SweepHit> {
        let radius = projectile.properties.radius;
        let bounds = segment.bounds(radius, projectile.carrier.as_ref());
        let mut earliest: Option<SweepHit> = None;
        self.solids.for_each_solid(bounds, &projectile.filter, |solid| {
            let Some(body) = motion_of(solid.body).map(|body| shape_motion(&solid, body)) else {
                return;
            };
            let (start, displacement) = segment.relative_to(Some(&body));
            let Ok((direction, length)) = Dir3::new_and_length(displacement) else {
                return;
            };
            let max_distance = length * earliest.map_or(1.0, |hit| hit.fraction);
            let Some((distance, mut surface)) =
                cast_ball(&solid, start, radius, direction, max_distance)
            else {
                return;
            };
            let lets_through = |platform: &OneWay| {
                let shape = Sphere::new(radius);
                let ball = Solid { shape: &shape, position: start, margin: 0.0, ..solid };
                platform.measure(&solid, &ball, displacement, false).is_some_and(|it| !it.is_above)
            };
            if self.one_way_platforms.get(solid.entity).is_ok_and(lets_through) {
                return;
            }
            let depth = radius - (direction * distance - surface.point).dot(surface.normal);
            let fraction = distance / length;
            let time = segment.start_time + segment.duration * fraction;
            surface.point = body.advance_point(start + surface.point, time);
            surface.normal = body.turn(time) * surface.normal;
            earliest = Some(SweepHit { fraction, surface, depth: depth.max(0.0) });
        });
        earliest
    }

    /// The nearest surface within `max_distance` of `point`, and the convex part that it belongs to.
    pub fn nearest_surface(
        &self,
        point: Vec3,
        mut max_distance: f32,
        filter: &SolidsFilter,
    ) -> Option<(SurfaceHit, ConvexPart<'_>)> {
        let region = QueryRegion::along(point, Vec3::ZERO, Vec3::ZERO, max_distance);
        let mut nearest = None;
        self.solids.for_each_part(&region, filter, |part| {
            let closest = part.nearest(Vec3::ZERO, Vec3::ZERO);
            if closest.distance < max_distance + if nearest.is_none() { part.noise } else { 0.0 } {
                max_distance = closest.distance;
                nearest = Some((part.surface_at(point + closest.point, closest.normal), part));
            }
        });
        nearest
    }
}

/// Casts a sphere against one collider. Returns the distance to the hit, and the contact relative to `start`.
fn cast_ball(
    solid: &Solid,
    start: Vec3,
    radius: f32,
    direction: Dir3,
    max_distance: f32,
) -> Option<(f32, SurfaceHit)> {
    let (mut distance, mut nearest) = (max_distance, None);
    let displacement = direction * max_distance;
    solid.for_each_part(&QueryRegion::along(start, Vec3::ZERO, displacement, radius), |part| {
        // Cast a slightly smaller sphere, so that a ball rolling on a mesh clears the edges between its triangles.
        let cast_radius = (radius - ROUNDING_MARGIN * part.noise).max(0.5 * radius);
        let hit = part.cast_sphere(Vec3::ZERO, cast_radius, *direction, distance);
        // Ignore a part that the ball's centre starts inside, such as a thrower's hand, so that the ball can leave.
        if let Some(hit) =
            hit.filter(|hit| (direction * hit.distance - hit.point).dot(hit.normal) > 0.0)
        {
            distance = hit.distance;
            nearest = Some(part.surface_at(hit.point, hit.normal));
        }
    });
    let mut surface = nearest?;
    // If the hit point lies in the plane of a face that is nearer to the ball, the hit is on an internal edge between
    // faces. That edge's normal would deflect the ball, so use the face's point and normal instead.
    let center = direction * distance;
    solid.for_each_part(&QueryRegion::along(start, center, Vec3::ZERO, radius), |part| {
        let face = part.nearest(center, surface.normal);
        let is_flush = (surface.point - face.point).dot(face.normal) < part.noise;
        if is_flush && (0.0..center.distance(surface.point)).contains(&face.distance) {
            (surface.point, surface.normal) = (face.point, face.normal);
        }
    });
    Some((distance, surface))
}
