//! Moves one ball through one tick, from hit to hit. This is a move-and-slide loop that can also bounce.
//!
//! 1. Integrate free flight for the rest of the tick.
//! 2. Bend the displacement so that it doesn't lead into the *supports*: the surfaces that the ball rolls on or along.
//! 3. Sweep the ball along the displacement, and advance it to the first hit, or to the end if there is none.
//! 4. Apply each support's normal impulse, friction and rolling resistance for the time that has passed.
//! 5. If the ball hit something slowly, add that surface to the supports. If it hit fast, bounce it and clear the
//!    supports. Then go back to step 1.
//!
//! The impulses themselves are computed in [`contact`](crate::contact).

use bevy::prelude::*;
use planetwalk_collision::{BodyMotion, SurfaceHit};
use smallvec::SmallVec;

use crate::{
    BallImpact,
    air::forces::FlightConditions,
    ball::motion::BallMotion,
    contact::{
        bounce::Elasticity,
        impulses::{PendingImpulse, PendingImpulses},
        lookup::ContactLookup,
        point::BallContact,
        thresholds::{
            GROUND_MASS_RATIO, KNOCK_AWAY_MASS_RATIO, MIN_LANDING_BOUNCE_SPEED, MIN_REPORTED_SPEED,
            MIN_WALL_BOUNCE_SPEED, STOPPING_SPEED,
        },
    },
    flight::{projectile::Projectile, scene::BallScene, segment::PathSegment, sweep::SweepHit},
};

/// After this many hits in one tick, the ball stays where it is until the next tick, or rides on its first support.
const MAX_HITS_PER_TICK: usize = 8;
/// How many times the ball's displacement is clipped against each surface that it rolls on. One pass isn't enough in
/// a groove, where clipping against one side pushes the displacement into the other.
const SUPPORT_ITERATIONS: usize = 4;
/// A rolling ball's displacement is tilted away from the surface that it rolls on by at least this slope, so that
/// rounding error can't make the sweep hit that surface again.
const LIFT_OFF_SLOPE: f32 = 1e-3;
/// A ball that is stopping is left this deep inside its support, as a fraction of its radius, so that avian finds the
/// contact when it takes over.
const RESTING_PENETRATION: f32 = 0.005;
/// The furthest that one hit pushes a ball out of a surface, as a fraction of its radius.
const MAX_DEPENETRATION: f32 = 0.1;
/// A lower limit on the squared length of a surface normal after its components along the ball's locked axes are
/// removed. Depenetration divides by that squared length, so without the limit a normal that lies almost along a
/// locked axis would move the ball very far.
const MIN_FREE_NORMAL_SQUARED: f32 = 0.01;
/// A landing ball digs a crater only where the cosine of the surface's slope is above this value, so that it never
/// digs into a wall or a golf club.
const MIN_PLOUGH_SLOPE_COS: f32 = 0.8;

/// Returns how a body moves from now on, or `None` if the ball passes through that body.
pub(crate) type MotionLookup<'a> = &'a dyn Fn(Entity) -> Option<BodyMotion>;

/// A bounce that is fast enough to be reported.
pub(crate) struct RecordedBounce {
    pub impact: BallImpact,
    /// When the bounce happens, in seconds from now.
    pub time: f32,
    pub motion_after: BallMotion,
}

/// One real or predicted ball on its way through one tick.
pub(crate) struct BallMover<'a, 'w, 's> {
    entity: Entity,
    projectile: Projectile<'a>,
    pub conditions: FlightConditions,
    pub motion: BallMotion,
    /// The ball's total displacement so far in this tick.
    pub displacement: Vec3,
    /// The time that the ball has reached, in seconds from now.
    pub time: f32,
    /// The surfaces that the ball rolls on or along.
    pub supports: SmallVec<[SurfaceHit; 3]>,
    /// The bodies that the ball knocked away or was knocked by. Their stored motion is out of date, so sweeps skip
    /// them.
    pub knocked_bodies: SmallVec<[Entity; 2]>,
    pub bounces: SmallVec<[RecordedBounce; 1]>,
    /// The first surface that the ball hit in this tick, at any speed.
    pub first_hit: Option<SurfaceHit>,
    /// The ball's path so far in this tick.
    pub segments: SmallVec<[PathSegment; 2]>,
    start_time: f32,
    scene: &'a BallScene<'w, 's>,
    contacts: &'a ContactLookup<'w, 's>,
    motion_of: MotionLookup<'a>,
    impulses: &'a mut PendingImpulses,
}

impl<'a, 'w, 's> BallMover<'a, 'w, 's> {
    /// Prepares a tick that begins `start_time` seconds from now, which is zero for a real ball. The impulses that the
    /// ball gives to other bodies are added to `impulses`.
    pub fn new(
        entity: Entity,
        projectile: Projectile<'a>,
        conditions: FlightConditions,
        motion: BallMotion,
        start_time: f32,
        scene: &'a BallScene<'w, 's>,
        contacts: &'a ContactLookup<'w, 's>,
        motion_of: MotionLookup<'a>,
        impulses: &'a mut PendingImpulses,
    ) -> Self {
        Self {
            entity,
            projectile,
            conditions,
            motion,
            displacement: Vec3::ZERO,
            time: start_time,
            supports: SmallVec::new(),
            knocked_bodies: SmallVec::new(),
            bounces: SmallVec::new(),
            first_hit: None,
            segments: SmallVec::new(),
            start_time,
            scene,
            contacts,
            motion_of,
            impulses,
        }
    }

    /// Advances to the time of another ball's `impulse`, and applies it.
    ///
    /// Call this before [`move_until`](Self::move_until). The impulse was computed for this ball's velocity at the
    /// start of the tick, so applying it after a bounce could add energy.
    pub fn receive_impulse(&mut self, impulse: PendingImpulse, collides: bool) {
        self.knocked_bodies.push(impulse.source);
        self.move_to_next_hit(impulse.time, collides);
        let ball = &self.projectile.properties;
        self.motion.velocity += impulse.linear * ball.free_axes.linear / ball.mass;
        self.motion.spin += impulse.angular * ball.free_axes.angular / ball.inertia;
        self.conditions.end_throw();
    }

    /// Moves the ball until `end_time`, bouncing and rolling on what it hits. Unless `collides`, it hits nothing.
    pub fn move_until(&mut self, end_time: f32, collides: bool) {
        for _ in 0..MAX_HITS_PER_TICK {
            let Some(hit) = self.move_to_next_hit(end_time, collides) else {
                return;
            };
            self.bounce_or_roll(hit);
        }
        // The ball has reached `MAX_HITS_PER_TICK`. For the rest of the tick it moves with the first surface that it
        // rolls on, if there is one.
        let support = self.supports.first().and_then(|support| self.contact_at(support));
        let velocity = support.map_or(Vec3::ZERO, |contact| contact.surface_velocity());
        self.advance(velocity * (end_time - self.time), self.motion, end_time);
    }

    /// The contact with `surface` at the ball's current time, including the impulses that its body has had so far.
    pub fn contact_at(&self, surface: &SurfaceHit) -> Option<BallContact> {
        let body = (self.motion_of)(surface.body)?;
        let impulse = self.impulses.0.get(&surface.body);
        Some(self.contacts.contact(&self.projectile.properties, surface, &body, impulse, self.time))
    }

    /// Moves the ball until `end_time`, or to the first hit before that time, which it returns.
    fn move_to_next_hit(&mut self, end_time: f32, collides: bool) -> Option<SweepHit> {
        let seconds = Some(end_time - self.time).filter(|seconds| *seconds > 0.0)?;
        let ball = &self.projectile.properties;
        let (free_displacement, end) = self.conditions.integrate(ball, self.motion, seconds);
        let displacement = self.slide_along_supports(free_displacement, seconds);
        let segment = PathSegment {
            start: self.motion.position,
            displacement,
            start_time: self.time,
            duration: seconds,
        };
        let motion_of =
            |body| (self.motion_of)(body).filter(|_| !self.knocked_bodies.contains(&body));
        let hit =
            collides.then(|| self.scene.sweep(&self.projectile, segment, motion_of)).flatten();
        if let Some(SweepHit { fraction, .. }) = hit {
            let (_, end) = self.conditions.integrate(ball, self.motion, seconds * fraction);
            self.advance(displacement * fraction, end, self.time + seconds * fraction);
        } else {
            self.advance(displacement, end, end_time);
        }
        hit
    }

    /// The shortest displacement along the ball's unlocked axes that takes it one metre away from `surface`.
    fn unit_depenetration(&self, surface: &SurfaceHit) -> Vec3 {
        let free_normal = surface.normal * self.projectile.properties.free_axes.linear;
        free_normal / free_normal.length_squared().max(MIN_FREE_NORMAL_SQUARED)
    }

    /// Adjusts a `displacement` over `seconds` so that it doesn't lead into any support, allowing for their motion.
    fn slide_along_supports(&self, mut displacement: Vec3, seconds: f32) -> Vec3 {
        for surface in self.supports.iter().cycle().take(SUPPORT_ITERATIONS * self.supports.len()) {
            let Some(body) = (self.motion_of)(surface.body) else {
                continue;
            };
            let point_on_body = body.rewind_point(surface.point, self.time);
            let relative = displacement
                - (body.advance_point(point_on_body, self.time + seconds) - surface.point);
            let clearance = LIFT_OFF_SLOPE * relative.length();
            displacement += self.unit_depenetration(surface)
                * (clearance - relative.dot(surface.normal)).max(0.0);
        }
        displacement
    }

    /// Moves the ball by `displacement`, to `end_time`, and gives it the velocities of `end`. Each support then cancels
    /// the velocity that the ball has gained into it, and applies friction and rolling resistance.
    fn advance(&mut self, displacement: Vec3, end: BallMotion, end_time: f32) {
        let (start, start_time) = (self.motion.position, self.time);
        self.segments.push(PathSegment {
            start,
            displacement,
            start_time,
            duration: end_time - start_time,
        });
        self.motion = BallMotion { position: start + displacement, ..end };
        self.displacement += displacement;
        for index in 0..self.supports.len() {
            let surface = self.supports[index];
            if let Some(mut contact) = self.contact_at(&surface) {
                let velocity_before = self.motion.velocity;
                self.solve_contact(&surface, &mut contact, Elasticity::Inelastic);
                // Apply rolling resistance only on a support that is heavy enough to count as ground. The support
                // gets no opposite impulse, so on a light, moving support the resistance would add energy.
                let ball = &self.projectile.properties;
                if contact.mass_ratio(ball) > GROUND_MASS_RATIO {
                    let normal_speed_change =
                        (self.motion.velocity - velocity_before).dot(surface.normal);
                    contact.apply_rolling_resistance(
                        ball,
                        &mut self.motion,
                        normal_speed_change,
                        Vec3::ZERO,
                    );
                }
            }
        }
        self.time = end_time;
    }

    /// Responds to a hit: a slow ball starts to roll on the surface, and a fast one bounces off it.
    fn bounce_or_roll(&mut self, hit: SweepHit) {
        let Some(contact) = self.contact_at(&hit.surface) else {
            return;
        };
        let impact_speed = contact.closing_speed(&self.motion);
        self.first_hit.get_or_insert(hit.surface);
        // The cosine of the surface's slope relative to gravity. It is 1 on level ground, and 0 on a wall or a
        // ceiling.
        let slope_cos = (-self.conditions.gravity.normalize_or_zero().dot(contact.normal)).max(0.0);
        // For a rolling ball, raise the bounce threshold by the speed that gravity has added so far in this tick.
        // That speed alone must not make the ball bounce.
        let gravity_gain = self.conditions.gravity.length() * (self.time - self.start_time);
        let min_landing_speed =
            MIN_LANDING_BOUNCE_SPEED + if self.conditions.is_rolling { gravity_gain } else { 0.0 };
        if impact_speed < MIN_WALL_BOUNCE_SPEED.lerp(min_landing_speed, slope_cos) {
            self.add_support(hit, &contact);
        } else {
            self.bounce_off(hit.surface, contact, impact_speed, slope_cos);
        }
    }

    /// Pushes the ball out of the surface that it has hit, and makes it roll on that surface.
    fn add_support(&mut self, hit: SweepHit, contact: &BallContact) {
        let radius = self.projectile.properties.radius;
        let rolling_speed =
            (self.motion.velocity - contact.surface_velocity()).cross(contact.normal).length();
        let is_stopping = rolling_speed < STOPPING_SPEED;
        let depth = hit.depth - if is_stopping { RESTING_PENETRATION * radius } else { 0.0 };
        let depenetration =
            self.unit_depenetration(&hit.surface) * depth.clamp(0.0, MAX_DEPENETRATION * radius);
        self.motion.position += depenetration;
        self.displacement += depenetration;
        self.supports.push(hit.surface);
        self.conditions.is_rolling = true;
    }

    /// Bounces the ball off `surface`, and records the bounce if it is fast enough to report.
    fn bounce_off(
        &mut self,
        surface: SurfaceHit,
        mut contact: BallContact,
        impact_speed: f32,
        slope_cos: f32,
    ) {
        let velocity_before = self.motion.velocity;
        let mass_ratio = contact.mass_ratio(&self.projectile.properties);
        if slope_cos > MIN_PLOUGH_SLOPE_COS && mass_ratio > GROUND_MASS_RATIO {
            contact.plough(&self.projectile.properties, &mut self.motion);
        }
        self.solve_contact(&surface, &mut contact, Elasticity::Elastic);
        self.supports.clear();
        self.conditions.end_throw();
        if mass_ratio < KNOCK_AWAY_MASS_RATIO || contact.ball_response == 0.0 {
            self.knocked_bodies.push(surface.body);
        }
        let impact = BallImpact {
            entity: self.entity,
            hit: surface,
            impact_speed,
            velocity_before,
            velocity_after: self.motion.velocity,
        };
        let bounce = RecordedBounce { impact, time: self.time, motion_after: self.motion };
        self.bounces.extend((impact_speed >= MIN_REPORTED_SPEED).then_some(bounce));
    }

    /// Applies a contact's impulse to the ball, and records the opposite impulse for the other body if that can move.
    fn solve_contact(
        &mut self,
        surface: &SurfaceHit,
        contact: &mut BallContact,
        elasticity: Elasticity,
    ) {
        let reaction = -contact.bounce(&self.projectile.properties, &mut self.motion, elasticity);
        let can_move = contact.inverse_mass != Vec3::ZERO || contact.inverse_inertia != Mat3::ZERO;
        if can_move && reaction != Vec3::ZERO {
            let pending = self.impulses.0.entry(surface.body).or_insert(PendingImpulse {
                linear: Vec3::ZERO,
                angular: Vec3::ZERO,
                time: self.time,
                source: self.entity,
            });
            pending.linear += reaction;
            pending.angular += contact.lever_arm.cross(reaction);
        }
    }
}
