//! Builds a [`BallContact`] from the components of the collider and the body that a ball touches.

use std::cmp::Ordering;

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::{BodyMotion, CustomCollision, FreeAxes, SurfaceHit};

use crate::{
    BallSurface,
    ball::properties::BallProperties,
    contact::{impulses::PendingImpulse, material::ContactMaterial, point::BallContact},
};

/// Looks up the materials and mass properties of what a ball touches.
#[derive(SystemParam)]
pub(crate) struct ContactLookup<'w, 's> {
    materials: Query<
        'w,
        's,
        (Option<&'static Restitution>, Option<&'static Friction>, Option<&'static BallSurface>),
    >,
    custom_collision_bodies: Query<'w, 's, &'static RigidBody, With<CustomCollision>>,
    inertias: Query<
        'w,
        's,
        (&'static ComputedAngularInertia, Option<&'static LockedAxes>, Option<&'static Dominance>),
    >,
}

impl ContactLookup<'_, '_> {
    /// Whether `body` is a walker (a character controller): a kinematic body that does its own collision.
    pub fn is_walker(&self, body: Entity) -> bool {
        self.custom_collision_bodies.get(body).is_ok_and(RigidBody::is_kinematic)
    }

    /// The ball's contact with `surface`, `time` seconds from now. `body` is the motion of the surface's body, and
    /// `impulse` is what balls have given that body so far in this tick.
    pub fn contact(
        &self,
        ball: &BallProperties,
        surface: &SurfaceHit,
        body: &BodyMotion,
        impulse: Option<&PendingImpulse>,
        time: f32,
    ) -> BallContact {
        // A component on the collider overrides the same component on its body.
        let (restitution, friction, ball_surface) =
            self.materials.get(surface.collider).unwrap_or_default();
        let (body_restitution, body_friction, body_surface) =
            self.materials.get(surface.body).unwrap_or_default();
        let ball_surface = ball_surface.or(body_surface);
        let material = ball_surface.map_or_else(
            || {
                ContactMaterial::from_collider(
                    ball,
                    restitution.or(body_restitution),
                    friction.or(body_friction),
                )
            },
            |ball_surface| ContactMaterial::from_surface(ball, ball_surface),
        );
        // The ball can move only a dynamic body whose `Dominance` is no higher than the ball's.
        let dynamic = self.inertias.get(surface.body).ok().filter(|_| body.kind.is_dynamic());
        let dominance_order =
            dynamic.map(|(.., dominance)| dominance.map_or(0, |it| it.0).cmp(&ball.dominance));
        let movable = dynamic.filter(|_| dominance_order.is_some_and(Ordering::is_le));
        let movable = movable.map(|(inertia, locks, _)| (inertia, FreeAxes::of(locks)));
        let mut contact = BallContact {
            body: surface.body,
            normal: surface.normal,
            lever_arm: surface.point - body.center - body.velocity * time,
            velocity: body.velocity,
            angular_velocity: body.angular_velocity,
            inverse_mass: movable.map_or(Vec3::ZERO, |(_, free)| free.linear / body.mass),
            inverse_inertia: movable.map_or(Mat3::ZERO, |(inertia, free)| {
                let free = Mat3::from_diagonal(free.angular);
                free * inertia.rotated(body.rotation).inverse_tensor().to_mat3() * free
            }),
            ball_response: f32::from(dominance_order.is_none_or(Ordering::is_ge)),
            material: material.clamped(),
            has_ball_surface: ball_surface.is_some(),
        };
        if let Some(impulse) = impulse {
            contact.velocity += impulse.linear * contact.inverse_mass;
            contact.angular_velocity += contact.inverse_inertia * impulse.angular;
        }
        contact
    }
}
