//! The contact point between a ball and another body.

use bevy::prelude::*;

use crate::{
    ball::{motion::BallMotion, properties::BallProperties},
    contact::material::ContactMaterial,
};

/// A ball's contact with another body, and the state of that other body at the moment of contact, in world space.
#[derive(Clone, Copy)]
pub(crate) struct BallContact {
    /// The other body.
    pub body: Entity,
    /// The surface normal, which points toward the ball.
    pub normal: Vec3,
    /// The offset from the other body's centre of mass to the contact point.
    pub lever_arm: Vec3,
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
    /// The other body's inverse mass along each world axis. It is zero along an axis on which the ball can't move it.
    pub inverse_mass: Vec3,
    pub inverse_inertia: Mat3,
    /// The multiplier on impulses on the ball: 0 if the ball has the higher `Dominance`, and otherwise 1.
    pub ball_response: f32,
    pub material: ContactMaterial,
    /// Whether `material` comes from a [`BallSurface`](crate::BallSurface), which avian's solver knows nothing of.
    pub has_ball_surface: bool,
}

impl BallContact {
    /// The velocity of the other body's surface at the contact point.
    pub fn surface_velocity(&self) -> Vec3 {
        self.velocity + self.angular_velocity.cross(self.lever_arm)
    }

    /// The other body's mass along the normal, divided by the ball's mass. Infinite if the ball can't move that body.
    pub fn mass_ratio(&self, ball: &BallProperties) -> f32 {
        (self.normal.dot(self.normal * self.inverse_mass) * ball.mass).recip()
    }

    /// How fast the ball approaches the surface along the normal, in m/s. Negative if they are separating.
    pub fn closing_speed(&self, ball: &BallMotion) -> f32 {
        (self.surface_velocity() - ball.velocity).dot(self.normal)
    }
}
