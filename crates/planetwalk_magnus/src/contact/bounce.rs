//! Bounces a ball, after Cross's model, which has restitution both along the normal and along the surface.
//!
//! 1. Raise the restitution for a glancing hit.
//! 2. Apply the normal impulse that reverses that fraction of the closing speed.
//! 3. Measure the slip: how fast the ball's contact point slides over the surface, spin included.
//! 4. Apply the friction impulse that stops the slip and reverses a fraction of it, up to Coulomb's limit of friction ×
//!    the normal impulse. This is what trades speed for spin.
//!
//! Before those steps, [`BallContact::plough`] brakes a ball that lands on soft ground and digs a crater.

use bevy::prelude::*;

use crate::{
    ball::{motion::BallMotion, properties::BallProperties},
    contact::{material::ContactMaterial, point::BallContact},
};

/// At or below this inverse effective mass, in 1/kg, neither body can move, and the contact gives no impulse.
const MIN_INVERSE_MASS: f32 = 1e-12;

/// Whether a contact makes the ball rebound.
#[derive(Clone, Copy)]
pub(crate) enum Elasticity {
    /// The ball bounces, with the contact's restitutions.
    Elastic,
    /// The surface only holds a rolling ball up, and rubs against it.
    Inelastic,
}

impl BallContact {
    /// Applies the normal and friction impulses to the ball's `motion` and to this contact's copy of the other body's
    /// velocities. Returns the total impulse on the ball.
    ///
    /// Each of the two impulses at most reverses the speed that it acts against, so neither can add energy.
    pub fn bounce(
        &mut self,
        ball: &BallProperties,
        motion: &mut BallMotion,
        elasticity: Elasticity,
    ) -> Vec3 {
        let ContactMaterial { restitution, glancing_gain, slip_restitution, friction, .. } =
            self.material;
        let direction = (motion.velocity - self.surface_velocity()).normalize_or_zero();
        // The sine of the angle between the ball's approach and the surface normal. It is 0 for a head-on hit, and 1
        // for a hit that grazes the surface.
        let incidence_sin = direction.cross(self.normal).length().min(1.0);
        let (restitution, slip_restitution) = match elasticity {
            Elasticity::Elastic => {
                (restitution.lerp(1.0, glancing_gain * incidence_sin), slip_restitution)
            }
            Elasticity::Inelastic => (0.0, 0.0),
        };
        let normal_impulse = (1.0 + restitution) * self.closing_speed(motion).max(0.0)
            / self.inverse_effective_mass(ball, self.normal);
        self.apply_impulse(ball, motion, self.normal * normal_impulse);

        let point_velocity = motion.velocity - motion.spin.cross(self.normal) * ball.radius;
        let slip = (point_velocity - self.surface_velocity()).reject_from_normalized(self.normal);
        let friction_direction = -slip.normalize_or_zero();
        let grip_impulse = (1.0 + slip_restitution) * slip.length()
            / self.inverse_effective_mass(ball, friction_direction);
        let friction_impulse = grip_impulse.min(friction * normal_impulse);
        self.apply_impulse(ball, motion, friction_direction * friction_impulse);
        self.normal * normal_impulse + friction_direction * friction_impulse
    }

    /// Brakes a ball that lands on soft ground against the far wall of the crater that it digs. This can only take
    /// energy away.
    pub fn plough(&self, ball: &BallProperties, motion: &mut BallMotion) {
        let (descent, material) = (self.closing_speed(motion).max(0.0), &self.material);
        // The ball loses `braking` m/s of its speed along the ground. That is the crater's slope, ploughing ×
        // descent, times the change of normal speed in the bounce, (1 + restitution) × descent.
        let braking = material.ploughing * descent * (1.0 + material.restitution) * descent;
        let tangent_velocity =
            (motion.velocity - self.surface_velocity()).reject_from_normalized(self.normal);
        motion.velocity -= (tangent_velocity * ball.free_axes.linear).clamp_length_max(braking);
    }

    /// The change in relative speed along `direction` that a unit impulse along it causes at the contact point. If
    /// neither body can move that way, this returns infinity, so that dividing by it gives no impulse.
    fn inverse_effective_mass(&self, ball: &BallProperties, direction: Vec3) -> f32 {
        let other_lever = self.lever_arm.cross(direction);
        let ball_lever = self.normal.cross(direction) * ball.radius;
        let of_ball = (direction * ball.free_axes.linear).length_squared() / ball.mass
            + (ball_lever * ball.free_axes.angular).length_squared() / ball.inertia;
        let of_other = direction.dot(direction * self.inverse_mass)
            + other_lever.dot(self.inverse_inertia * other_lever);
        Some(of_ball * self.ball_response + of_other)
            .filter(|sum| *sum > MIN_INVERSE_MASS)
            .unwrap_or(f32::INFINITY)
    }

    /// Applies `impulse` to the ball at the contact point, and the opposite impulse to the other body.
    fn apply_impulse(&mut self, ball: &BallProperties, motion: &mut BallMotion, impulse: Vec3) {
        let on_ball = impulse * self.ball_response;
        motion.velocity += on_ball * ball.free_axes.linear / ball.mass;
        motion.spin -=
            self.normal.cross(on_ball) * ball.free_axes.angular * (ball.radius / ball.inertia);
        self.velocity -= impulse * self.inverse_mass;
        self.angular_velocity -= self.inverse_inertia * self.lever_arm.cross(impulse);
    }
}
