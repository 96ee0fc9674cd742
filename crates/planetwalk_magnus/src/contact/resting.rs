//! Decides when a ball on the ground is left to avian's solver instead of being swept.
//!
//! Avian can hold a pile of balls and put it to sleep, but it doesn't bounce slow bodies, and it knows nothing of
//! `BallSurface`. So avian gets a ball only when the ball is at rest, leans on something or lies on a light body, and
//! never in a tick in which the ball is hit.

use bevy::prelude::*;
use planetwalk_collision::QueryRegion;

use crate::{
    air::forces::FlightConditions,
    ball::{motion::BallMotion, properties::BallProperties},
    contact::{
        lookup::ContactLookup,
        point::BallContact,
        thresholds::{
            GROUND_MASS_RATIO, MIN_LANDING_BOUNCE_SPEED, MIN_REPORTED_SPEED, REST_SPEED,
            STOPPING_SPEED,
        },
    },
    flight::{projectile::Projectile, scene::BallScene, segment::PathSegment},
};

/// A ball within this many metres of a surface counts as touching it.
const MAX_RESTING_GAP: f32 = 0.005;
/// Avian's contacts hold a ball only while it rotates less than this many radians in a tick.
const MAX_ROTATION_PER_TICK: f32 = 0.4;
/// How many ticks ahead to check whether something will hit a resting ball. This is more than 1, so that this crate
/// finds each hit before avian's solver does.
const HIT_LOOKAHEAD_TICKS: f32 = 1.25;
/// Two surfaces form a corner if the cosine of the angle between their normals is less than this.
const MAX_CORNER_COS: f32 = 0.95;

/// Tests whether one ball can be left to avian's solver for the coming tick.
#[derive(Clone, Copy)]
pub(crate) struct RestingCheck<'a, 'w, 's> {
    pub scene: &'a BallScene<'w, 's>,
    pub contacts: &'a ContactLookup<'w, 's>,
    pub projectile: Projectile<'a>,
    /// The ball's motion at the start of the tick.
    pub motion: BallMotion,
    /// The length of the tick.
    pub seconds: f32,
}

impl RestingCheck<'_, '_, '_> {
    /// Returns the contact that the ball rests on if avian's solver should move the ball in this tick, and otherwise
    /// `None`. `needs_solver` means that the ball can't be swept. Such a ball need not be at rest: any contact that
    /// avian can keep stable is returned.
    pub fn solver_support(&self, needs_solver: bool) -> Option<BallContact> {
        let Self { scene, projectile, motion, seconds, .. } = *self;
        let ball = &projectile.properties;
        let max_distance = ball.radius + MAX_RESTING_GAP;
        let (surface, part) =
            scene.nearest_surface(motion.position, max_distance, &projectile.filter)?;
        let body = scene.bodies.get(surface.body)?;
        let support = self.contacts.contact(ball, &surface, &body, None, 0.0);
        let avian_can_hold = support.closing_speed(&motion).abs() < MIN_LANDING_BOUNCE_SPEED
            && rotates_slowly(&support, ball, &motion, seconds)
            && part.has_stable_avian_contacts();
        if needs_solver || !avian_can_hold {
            return avian_can_hold.then_some(support);
        }
        // `sample_conditions` modifies the projectile, so pass it a copy.
        let conditions = || scene.sample_conditions(&mut { projectile }, &motion, 0.0, seconds);
        let speed = motion.velocity.distance(support.surface_velocity());
        // A stopped ball is handed to avian only once it overlaps the ground. Avian creates no contact across a gap
        // for a body at rest, and would let the ball fall for a tick.
        let is_penetrating = surface.point.distance(motion.position) < ball.radius;
        let is_slow = speed < MIN_LANDING_BOUNCE_SPEED;
        let is_resting = support.mass_ratio(ball) < GROUND_MASS_RATIO
            || (is_penetrating
                && is_slow
                && is_at_rest(&support, ball, &motion, &conditions(), seconds))
            || self.leans_on_something(&support, is_penetrating && speed < STOPPING_SPEED);
        (is_resting && !self.is_about_to_be_hit(|body| body != support.body)).then_some(support)
    }

    /// Whether the ball touches a second surface that forms a corner with `support`. Static colliders count only with
    /// `include_static`.
    fn leans_on_something(&self, support: &BallContact, include_static: bool) -> bool {
        let max_distance = self.projectile.properties.radius + MAX_RESTING_GAP;
        let region = QueryRegion::along(self.motion.position, Vec3::ZERO, Vec3::ZERO, max_distance);
        let mut leans = false;
        self.scene.solids.for_each_solid(region.bounds(), &self.projectile.filter, |solid| {
            if include_static || !solid.is_static {
                solid.for_each_part(&region, |part| {
                    let closest = part.nearest(Vec3::ZERO, support.normal);
                    leans |= closest.distance < max_distance
                        && closest.normal.dot(support.normal) < MAX_CORNER_COS;
                });
            }
        });
        leans
    }

    /// Whether the ball collides in this tick with a body for which `counts` holds, fast enough to be reported.
    /// Walkers don't count, because they apply their own impulses to what they run into.
    pub fn is_about_to_be_hit(&self, counts: impl Fn(Entity) -> bool) -> bool {
        let Self { scene, contacts, projectile, motion, .. } = *self;
        let duration = HIT_LOOKAHEAD_TICKS * self.seconds;
        let displacement = motion.velocity * duration;
        let segment =
            PathSegment { start: motion.position, displacement, start_time: 0.0, duration };
        let motion_of = |entity| {
            let body = scene.bodies.get(entity).filter(|_| !contacts.is_walker(entity))?;
            let relative_velocity = motion.velocity - body.velocity_at(motion.position);
            (relative_velocity.length() > MIN_REPORTED_SPEED && counts(entity)).then_some(body)
        };
        scene.sweep(&projectile, segment, motion_of).is_some_and(|hit| {
            scene.bodies.get(hit.surface.body).is_some_and(|body| {
                let contact =
                    contacts.contact(&projectile.properties, &hit.surface, &body, None, 0.0);
                contact.closing_speed(&motion) > MIN_REPORTED_SPEED
            })
        })
    }
}

/// Whether a ball rolls and spins slowly enough on `ground` for avian's contacts to hold it in a tick of `seconds`.
fn rotates_slowly(
    ground: &BallContact,
    ball: &BallProperties,
    motion: &BallMotion,
    seconds: f32,
) -> bool {
    let rolling_rate = motion.velocity.distance(ground.surface_velocity()) / ball.radius;
    rolling_rate.max(motion.spin.distance(ground.angular_velocity)) * seconds
        < MAX_ROTATION_PER_TICK
}

/// Whether a ball has stopped on `ground`, or will within a tick of `seconds`, and neither the slope nor the wind will
/// start it again.
pub(crate) fn is_at_rest(
    ground: &BallContact,
    ball: &BallProperties,
    motion: &BallMotion,
    conditions: &FlightConditions,
    seconds: f32,
) -> bool {
    let acceleration =
        conditions.gravity + conditions.air_forces(ball, motion.velocity, motion.spin).drag;
    let spin_speed =
        (motion.spin - ground.angular_velocity).cross(ground.normal).length() * ball.radius;
    let rolling_speed = (motion.velocity - ground.surface_velocity()).cross(ground.normal).length();
    let braking_per_tick = ground.material.rolling_resistance * acceleration.length() * seconds;
    rolling_speed.max(spin_speed) < REST_SPEED.max(braking_per_tick)
        && rotates_slowly(ground, ball, motion, seconds)
        && ground.holds_at_rest(ball, acceleration)
}
