//! What a ball meets on its way: air, gravity and solids. Flight and prediction share it.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::{
    Bodies, BodyMotion, ConvexPart, OneWay, QueryRegion, Solid, Solids, SolidsFilter, SurfaceHit,
};
use planetwalk_gravity::{GravitySampler, SamplePoint};

use crate::{
    AirSampler, Knuckle,
    body::BallBody,
    integrate::Medium,
    leg::{Leg, outline_motion},
    motion::Motion,
};

#[derive(SystemParam)]
pub(crate) struct BallWorld<'w, 's> {
    pub gravity: GravitySampler<'w>,
    pub air: AirSampler<'w, 's>,
    pub solids: Solids<'w, 's>,
    pub bodies: Bodies<'w, 's>,
    pub sensors: Query<'w, 's, (), With<Sensor>>,
    one_way: Query<'w, 's, &'static OneWay>,
}

/// A ball, and what decides how the scene treats it.
#[derive(Clone, Copy)]
pub(crate) struct Projectile<'a> {
    pub build: BallBody<'a>,
    pub filter: SolidsFilter,
    pub gravity_scale: f32,
    /// Its acceleration from the forces that the game has put on it.
    pub applied: Vec3,
    /// The field that ruled last.
    pub field: Option<Entity>,
    /// The body of the world that it is on.
    pub world: Option<BodyMotion>,
    pub launch_direction: Option<Vec3>,
    /// The coefficient of its seams' steady force.
    pub seam_wake: f32,
    pub knuckle: Option<Knuckle>,
    /// How far a ball that knuckles has flown through the air, in metres.
    pub airway: f32,
}

/// Where a leg is cut short.
#[derive(Clone, Copy)]
pub(crate) struct Touch {
    /// The share of the leg before it.
    pub share: f32,
    /// The surface as it is at that time.
    pub surface: SurfaceHit,
    /// How far the ball is inside it.
    pub depth: f32,
}

impl Projectile<'_> {
    /// Its acceleration without air, under `gravity`.
    pub fn pull(&self, gravity: Vec3) -> Vec3 {
        gravity * self.gravity_scale + self.applied
    }

    pub fn sample_point(&self, point: Vec3) -> SamplePoint {
        SamplePoint::at(point).with_layers(self.filter.layers.memberships).with_previous(self.field)
    }

    /// Takes over what a tick has left of its throw.
    pub fn keep(&mut self, medium: &Medium) {
        (self.launch_direction, self.seam_wake) = (medium.launch_direction, medium.seam_wake);
    }

    /// Locks the locked model to the way that the ball is going now.
    pub fn lock_direction(&mut self, motion: &Motion, scene: &BallWorld) {
        let air = scene.air.sample(motion.position);
        self.launch_direction = (motion.velocity - (air.velocity - air.wind)).try_normalize();
    }
}

impl BallWorld<'_, '_> {
    /// The medium in the middle of the `seconds` that begin at the time `from`. Taken there, it
    /// makes an error of second order that doesn't add up over an orbit.
    #[inline]
    pub fn medium(
        &self,
        projectile: &mut Projectile,
        motion: &Motion,
        from: f32,
        seconds: f32,
    ) -> Medium {
        let middle = motion.position + motion.velocity * (0.5 * seconds);
        let mut asked = projectile.sample_point(middle).with_ahead(from + 0.5 * seconds);
        asked.body = projectile.filter.body;
        let sample = self.gravity.sample(asked);
        projectile.field = sample.field;
        let air = self.air.sample(asked.with_layers(LayerMask::ALL));
        let knuckle = projectile.knuckle.map_or(Vec3::ZERO, |knuckle| {
            let way = motion.velocity.distance(air.velocity) * seconds;
            projectile.airway += way;
            knuckle.coefficient((projectile.airway - 0.5 * way) / (2.0 * projectile.build.radius))
        });
        Medium {
            gravity: projectile.pull(sample.gravity),
            air,
            seam_wake: projectile.seam_wake,
            knuckle,
            launch_direction: projectile.launch_direction,
            is_rolling: false,
        }
    }

    /// The first touch on a leg. `motion_of` says how a body moves from the present on, or gives
    /// `None` to pass through it.
    ///
    /// Each collider is tested in its own frame, so its speed and spin don't matter.
    pub fn first_touch(
        &self,
        projectile: &Projectile,
        leg: Leg,
        motion_of: impl Fn(Entity) -> Option<BodyMotion>,
    ) -> Option<Touch> {
        let radius = projectile.build.radius;
        let bounds = leg.bounds(radius, projectile.world.as_ref());
        let mut first: Option<Touch> = None;
        self.solids.for_each_solid(bounds, &projectile.filter, None, |solid| {
            let Some(body) = motion_of(solid.body).map(|body| outline_motion(&solid, body)) else {
                return;
            };
            let (start, travel) = leg.in_frame(Some(&body));
            let Ok((direction, length)) = Dir3::new_and_length(travel) else {
                return;
            };
            let reach = length * first.map_or(1.0, |first| first.share);
            let Some((distance, mut surface)) = cast(&solid, start, radius, direction, reach)
            else {
                return;
            };
            let depth = radius - (direction * distance - surface.point).dot(surface.normal);
            let stops = |it: &OneWay| {
                it.stops(solid.rotation.inverse() * surface.normal, depth, 2.0 * radius)
            };
            if !self.one_way.get(solid.entity).map_or(true, stops) {
                return;
            }
            let share = distance / length;
            let time = leg.from + leg.seconds * share;
            surface.point = body.advance_point(start + surface.point, time);
            surface.normal = body.turn(time) * surface.normal;
            first = Some(Touch { share, surface, depth: depth.max(0.0) });
        });
        first
    }

    /// The nearest surface within `reach` of a point, and the part that it is on.
    pub fn nearest(
        &self,
        point: Vec3,
        mut reach: f32,
        filter: &SolidsFilter,
    ) -> Option<(SurfaceHit, ConvexPart<'_>)> {
        let (region, mut nearest) =
            (QueryRegion::along(point, Vec3::ZERO, Vec3::ZERO, reach), None);
        self.solids.for_each_part(&region, filter, |part| {
            let place = part.nearest(Vec3::ZERO, Vec3::ZERO);
            if place.distance < reach + if nearest.is_none() { part.noise } else { 0.0 } {
                reach = place.distance;
                nearest = Some((part.surface_at(point + place.point, place.normal), part));
            }
        });
        nearest
    }
}

/// How far a ball gets toward a solid, and the place that it touches, relative to `start`.
fn cast(
    solid: &Solid,
    start: Vec3,
    radius: f32,
    direction: Dir3,
    mut reach: f32,
) -> Option<(f32, SurfaceHit)> {
    let mut touched = None;
    let travel = direction * reach;
    solid.for_each_part(&QueryRegion::along(start, Vec3::ZERO, travel, radius), |part| {
        // A little smaller, so that a ball on a mesh clears the edges between its triangles.
        let core = (radius - 3.0 * part.noise).max(0.5 * radius);
        let hit = part.cast_sphere(Vec3::ZERO, core, *direction, reach);
        // A ball whose centre starts inside something, as in a thrower's hand, is let out.
        if let Some(hit) =
            hit.filter(|hit| (direction * hit.distance - hit.point).dot(hit.normal) > 0.0)
        {
            reach = hit.distance;
            touched = Some(part.surface_at(hit.point, hit.normal));
        }
    });
    let mut surface = touched?;
    // An edge that lies in the plane of a nearer face is no edge.
    let center = direction * reach;
    solid.for_each_part(&QueryRegion::along(start, center, Vec3::ZERO, radius), |part| {
        let face = part.nearest(center, surface.normal);
        let is_flush = (surface.point - face.point).dot(face.normal) < part.noise;
        if is_flush && (0.0..center.distance(surface.point)).contains(&face.distance) {
            (surface.point, surface.normal) = (face.point, face.normal);
        }
    });
    Some((reach, surface))
}
