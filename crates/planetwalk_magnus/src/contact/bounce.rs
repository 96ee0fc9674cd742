//! Impulses between a ball and what it touches, after Cross's model of a bounce.

use std::cmp::Ordering;

use avian3d::prelude::*;
use bevy::{
    ecs::{entity::EntityHashMap, system::SystemParam},
    prelude::*,
};
use planetwalk_collision::{BodyMotion, CustomCollision, FreeAxes, SurfaceHit};

use crate::{BallSurface, body::BallBody, motion::Motion, surface::Pairing};

/// Only a body of this many times the ball's mass is ground, which resists its rolling.
pub(crate) const GROUND: f32 = 1000.0;
/// Above this speed, in m/s, a ball skips over ground that it digs into, and each skip brakes it. The
/// factor is chosen so that drives run out as far as golfers expect.
const SKIPPING: (f32, f32) = (3.0, 25.0);

/// The impulses that balls have given to one dynamic body in this tick.
#[derive(Clone, Copy)]
pub(crate) struct Kick {
    pub linear: Vec3,
    /// About its centre of mass.
    pub angular: Vec3,
    /// When in the tick the first of them came, and from which ball.
    pub time: f32,
    pub by: Entity,
}

/// Scratch space, which is empty between ticks.
#[derive(Resource, Default)]
pub(crate) struct Kicks(pub EntityHashMap<Kick>);

/// The other side of a contact, at the moment of that contact.
#[derive(Clone, Copy)]
pub(crate) struct StruckSurface {
    pub body: Entity,
    pub normal: Vec3,
    /// From its centre of mass to the contact.
    pub arm: Vec3,
    pub velocity: Vec3,
    pub spin: Vec3,
    /// Along each axis of the world.
    pub inverse_mass: Vec3,
    /// 0 if the ball dominates it and so feels nothing, and otherwise 1.
    pub ball_yields: f32,
    pub inverse_inertia: Mat3,
    pub pairing: Pairing,
    /// That comes from a `BallSurface`, of which avian knows nothing.
    pub has_surface: bool,
}

/// Looks up what things are made of.
#[derive(SystemParam)]
pub(crate) struct Materials<'w, 's> {
    surfaces: Query<
        'w,
        's,
        (Option<&'static Restitution>, Option<&'static Friction>, Option<&'static BallSurface>),
    >,
    self_moved: Query<'w, 's, &'static RigidBody, With<CustomCollision>>,
    inertias: Query<
        'w,
        's,
        (&'static ComputedAngularInertia, Option<&'static LockedAxes>, Option<&'static Dominance>),
    >,
}

impl Materials<'_, '_> {
    pub fn is_walker(&self, body: Entity) -> bool {
        self.self_moved.get(body).is_ok_and(RigidBody::is_kinematic)
    }

    /// The obstacle at `surface`, whose `body` has had `kick`, at `time` in the tick.
    pub fn obstacle(
        &self,
        ball: &BallBody,
        surface: &SurfaceHit,
        body: &BodyMotion,
        kick: Option<&Kick>,
        time: f32,
    ) -> StruckSurface {
        let [own, of_body] = [surface.collider, surface.body]
            .map(|entity| self.surfaces.get(entity).unwrap_or_default());
        let pairing = own.2.or(of_body.2).map_or_else(
            || Pairing::plain(ball, own.0.or(of_body.0), own.1.or(of_body.1)),
            |surface| surface.against(ball),
        );
        let dynamic = self.inertias.get(surface.body).ok().filter(|_| body.kind.is_dynamic());
        let order =
            dynamic.map(|(.., dominance)| dominance.map_or(0, |it| it.0).cmp(&ball.dominance));
        let yielding = dynamic.filter(|_| order.is_some_and(Ordering::is_le));
        let yielding = yielding.map(|(inertia, locks, _)| (inertia, FreeAxes::of(locks)));
        let mut obstacle = StruckSurface {
            body: surface.body,
            normal: surface.normal,
            arm: surface.point - body.center - body.velocity * time,
            velocity: body.velocity,
            spin: body.spin,
            inverse_mass: yielding.map_or(Vec3::ZERO, |(_, free)| free.linear / body.mass),
            ball_yields: f32::from(order.is_none_or(Ordering::is_ge)),
            inverse_inertia: yielding.map_or(Mat3::ZERO, |(inertia, free)| {
                let free = Mat3::from_diagonal(free.angular);
                free * inertia.rotated(body.rotation).inverse_tensor().to_mat3() * free
            }),
            pairing: pairing.bounded(),
            has_surface: own.2.or(of_body.2).is_some(),
        };
        if let Some(kick) = kick {
            obstacle.velocity += kick.linear * obstacle.inverse_mass;
            obstacle.spin += obstacle.inverse_inertia * kick.angular;
        }
        obstacle
    }
}

impl StruckSurface {
    pub fn surface_velocity(&self) -> Vec3 {
        self.velocity + self.spin.cross(self.arm)
    }

    /// How many times as heavy as the ball it is, along the normal.
    pub fn outweighs(&self, ball: &BallBody) -> f32 {
        (self.normal.dot(self.normal * self.inverse_mass) * ball.mass).recip()
    }

    /// How fast the ball closes on the surface.
    pub fn approach(&self, ball: &Motion) -> f32 {
        (self.surface_velocity() - ball.velocity).dot(self.normal)
    }

    /// The change in relative speed along `direction` that a unit impulse along it makes.
    fn compliance(&self, ball: &BallBody, direction: Vec3) -> f32 {
        let lever = self.arm.cross(direction);
        let own_lever = self.normal.cross(direction) * ball.radius;
        let own = (direction * ball.free.linear).length_squared() / ball.mass
            + (own_lever * ball.free.angular).length_squared() / ball.inertia;
        let other =
            direction.dot(direction * self.inverse_mass) + lever.dot(self.inverse_inertia * lever);
        // Where neither can give way, there is no impulse.
        Some(own * self.ball_yields + other).filter(|sum| *sum > 1e-12).unwrap_or(f32::INFINITY)
    }

    fn exchange(&mut self, ball: &BallBody, motion: &mut Motion, impulse: Vec3) {
        let felt = impulse * self.ball_yields;
        motion.velocity += felt * ball.free.linear / ball.mass;
        motion.spin -= self.normal.cross(felt) * ball.free.angular * (ball.radius / ball.inertia);
        self.velocity -= impulse * self.inverse_mass;
        self.spin -= self.inverse_inertia * self.arm.cross(impulse);
    }

    /// Bounces the ball, or with `is_elastic` false only holds it up. Returns the impulse on it.
    ///
    /// Each of the two impulses at most reverses the speed that it acts against, so neither can
    /// add energy.
    pub fn bounce(&mut self, ball: &BallBody, motion: &mut Motion, is_elastic: bool) -> Vec3 {
        let Pairing { restitution, glancing_gain, slip_restitution, friction, .. } = self.pairing;
        let way = (motion.velocity - self.surface_velocity()).normalize_or_zero();
        let glance = way.cross(self.normal).length().min(1.0);
        let rebound = restitution.lerp(1.0, glancing_gain * glance);
        let (rebound, grip) = if is_elastic { (rebound, slip_restitution) } else { (0.0, 0.0) };
        let push =
            (1.0 + rebound) * self.approach(motion).max(0.0) / self.compliance(ball, self.normal);
        self.exchange(ball, motion, self.normal * push);

        let contact = motion.velocity - motion.spin.cross(self.normal) * ball.radius;
        let slip = (contact - self.surface_velocity()).reject_from_normalized(self.normal);
        let against = -slip.normalize_or_zero();
        let rub =
            ((1.0 + grip) * slip.length() / self.compliance(ball, against)).min(friction * push);
        self.exchange(ball, motion, against * rub);
        self.normal * push + against * rub
    }

    /// Brakes a landing ball against the far wall of its crater. That only ever takes energy away.
    pub fn plough(&self, ball: &BallBody, motion: &mut Motion) {
        let (descent, pairing) = (self.approach(motion).max(0.0), &self.pairing);
        let braking = pairing.ploughing * descent * (1.0 + pairing.restitution) * descent;
        let along = (motion.velocity - self.surface_velocity()).reject_from_normalized(self.normal);
        motion.velocity -= (along * ball.free.linear).clamp_length_max(braking);
    }

    /// Whether a ball at rest stays so under this acceleration.
    pub fn holds(&self, ball: &BallBody, pull: Vec3) -> bool {
        let (pressure, downhill) =
            (-pull.dot(self.normal), pull.reject_from_normalized(self.normal));
        // Rounding tilts level ground a little.
        let resistance = (self.pairing.rolling_resistance + 1e-4) * pressure;
        (downhill * ball.free.linear).length() <= resistance * ball.rolling_inertia()
    }

    /// Slows a ball that was pressed on the surface with `pressure` in m/s. `coming` is the
    /// velocity that it is about to gain, which is resisted too so that it can rest on a slope.
    pub fn resist_rolling(
        &self,
        ball: &BallBody,
        motion: &mut Motion,
        pressure: f32,
        coming: Vec3,
    ) {
        let rolling = (motion.velocity + coming - self.surface_velocity())
            .reject_from_normalized(self.normal);
        let skipping =
            SKIPPING.1 * self.pairing.ploughing * (rolling.length() - SKIPPING.0).max(0.0);
        let limit = self.pairing.rolling_resistance * (1.0 + skipping) * pressure.max(0.0);
        let turning = motion.spin - self.spin + self.normal.cross(coming) / ball.radius;
        motion.velocity -= (rolling * ball.free.linear).clamp_length_max(limit);
        motion.spin -= (turning * ball.free.angular).clamp_length_max(limit / ball.radius);
    }
}
