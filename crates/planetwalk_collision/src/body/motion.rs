//! Where things are and how they move, as physics sees it rather than as they are drawn.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};

use crate::FreeAxes;

/// The pose and velocity of a rigid body.
#[derive(Clone, Copy, Debug)]
pub struct BodyMotion {
    /// Static, kinematic or dynamic.
    pub kind: RigidBody,
    /// The body's origin.
    pub position: Vec3,
    /// The body's rotation.
    pub rotation: Quat,
    /// The centre of mass in the world.
    pub center: Vec3,
    /// The velocity of the centre of mass.
    pub velocity: Vec3,
    /// The angular velocity.
    pub spin: Vec3,
    /// Infinite unless the body is dynamic.
    pub mass: f32,
    /// Avian leaves it where it is in the next step, whatever its velocity says.
    pub is_asleep: bool,
}

impl BodyMotion {
    /// The velocity of the body's material at a point in the world.
    #[inline]
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity + self.spin.cross(point - self.center)
    }

    /// Where the body's material at `point` is after `seconds`, if the body keeps
    /// its velocity and spin.
    pub fn advance_point(&self, point: Vec3, seconds: f32) -> Vec3 {
        let arm = point - self.center;
        point + (self.turn(seconds) * arm - arm) + self.velocity * seconds
    }

    /// Where the material is now that will be at `point` after `seconds`.
    pub fn rewind_point(&self, point: Vec3, seconds: f32) -> Vec3 {
        let point = point - self.velocity * seconds;
        let arm = point - self.center;
        point + (self.turn(-seconds) * arm - arm)
    }

    /// How the body moves in `seconds`, in coordinates that are relative to `origin`.
    pub fn motion_about(&self, origin: Vec3, seconds: f32) -> Isometry3d {
        let (turn, arm) = (self.turn(seconds), origin - self.center);
        Isometry3d::new((turn * arm - arm) + self.velocity * seconds, turn)
    }

    /// How the body turns in `seconds`.
    pub fn turn(&self, seconds: f32) -> Quat {
        Quat::from_scaled_axis(self.spin * seconds)
    }

    /// Whether the body is travelling or turning.
    #[inline]
    pub fn is_moving(&self) -> bool {
        self.velocity != Vec3::ZERO || self.spin != Vec3::ZERO
    }
}

/// Looks up the motion of rigid bodies.
#[derive(SystemParam)]
pub struct Bodies<'w, 's> {
    bodies: Query<
        'w,
        's,
        (
            &'static RigidBody,
            &'static Position,
            &'static Rotation,
            &'static LinearVelocity,
            &'static AngularVelocity,
            &'static ComputedCenterOfMass,
            &'static ComputedMass,
            Has<RigidBodyDisabled>,
            Has<Sleeping>,
        ),
    >,
    inertias: Query<'w, 's, (&'static ComputedAngularInertia, Option<&'static LockedAxes>)>,
}

impl Bodies<'_, '_> {
    /// How `body` really moves, if it is a rigid body at a finite place.
    #[inline]
    pub fn get(&self, body: Entity) -> Option<BodyMotion> {
        let (&kind, position, rotation, velocity, spin, center, mass, disabled, is_asleep) =
            self.bodies.get(body).ok()?;
        let kind = if disabled { RigidBody::Static } else { kind };
        let center = Some(position.0 + rotation.0 * center.0).filter(|it| it.is_finite())?;
        // Avian leaves these where they are, whatever their velocity says.
        let is_still = kind.is_static()
            || is_asleep
            || !(velocity.length_squared() + spin.length_squared()).is_finite();
        let moving = |velocity: Vec3| if is_still { Vec3::ZERO } else { velocity };
        Some(BodyMotion {
            kind,
            position: position.0,
            rotation: rotation.0,
            center,
            velocity: moving(velocity.0),
            spin: moving(spin.0),
            mass: if kind.is_dynamic() { mass.inverse().recip() } else { f32::INFINITY },
            is_asleep,
        })
    }

    /// How much speed along the unit `direction` a body's material at `point` gains from one newton
    /// second there, if nothing else holds the body.
    pub fn inverse_effective_mass(&self, body: Entity, point: Vec3, direction: Vec3) -> f32 {
        let (Some(motion), Ok((inertia, locks))) = (self.get(body), self.inertias.get(body)) else {
            return 0.0;
        };
        if !motion.kind.is_dynamic() {
            return 0.0;
        }
        let free = FreeAxes::of(locks);
        let lever = (point - motion.center).cross(direction) * free.angular;
        let lever = motion.rotation.inverse() * lever;
        (direction * free.linear).length_squared() / motion.mass
            + lever.dot(inertia.inverse_tensor() * lever)
    }
}
