//! The pose and velocity of rigid bodies, and where their points will be a moment later.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};

use crate::FreeAxes;

/// A body that the game moves faster than this, in m/s, is teleported: it collides with nothing along the way, and gives
/// its riders no speed.
pub const TELEPORT_SPEED: f32 = 100.0;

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
    pub angular_velocity: Vec3,
    /// Infinite unless the body is dynamic.
    pub mass: f32,
    /// Whether the body is asleep. Avian leaves a sleeping body where it is, whatever its velocity says.
    pub is_asleep: bool,
}

impl BodyMotion {
    /// The velocity of the point of the body that is at `point` in the world.
    #[inline]
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity + self.angular_velocity.cross(point - self.center)
    }

    /// Where the point of the body that is now at `point` will be after `seconds`, if the body keeps its linear and
    /// angular velocity.
    pub fn advance_point(&self, point: Vec3, seconds: f32) -> Vec3 {
        let offset = point - self.center;
        point + (self.turn(seconds) * offset - offset) + self.velocity * seconds
    }

    /// The current position of the point of the body that will reach `point` after `seconds`. The inverse of
    /// [`advance_point`](Self::advance_point).
    pub fn rewind_point(&self, point: Vec3, seconds: f32) -> Vec3 {
        let point = point - self.velocity * seconds;
        let offset = point - self.center;
        point + (self.turn(-seconds) * offset - offset)
    }

    /// The body's rigid motion over `seconds`, in coordinates relative to `origin`.
    pub fn motion_about(&self, origin: Vec3, seconds: f32) -> Isometry3d {
        let (turn, offset) = (self.turn(seconds), origin - self.center);
        Isometry3d::new((turn * offset - offset) + self.velocity * seconds, turn)
    }

    /// The rotation that the body makes in `seconds`.
    pub fn turn(&self, seconds: f32) -> Quat {
        Quat::from_scaled_axis(self.angular_velocity * seconds)
    }

    /// Whether the body has any linear or angular velocity.
    #[inline]
    pub fn is_moving(&self) -> bool {
        self.velocity != Vec3::ZERO || self.angular_velocity != Vec3::ZERO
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
    /// How `body` will move in the next step. `None` if it is not a rigid body, or its position is not finite.
    #[inline]
    pub fn get(&self, body: Entity) -> Option<BodyMotion> {
        let (
            &kind,
            position,
            rotation,
            velocity,
            angular_velocity,
            center,
            mass,
            disabled,
            is_asleep,
        ) = self.bodies.get(body).ok()?;
        let kind = if disabled { RigidBody::Static } else { kind };
        let center = Some(position.0 + rotation.0 * center.0).filter(|it| it.is_finite())?;
        // Avian doesn't move these bodies, whatever their velocity components say.
        let is_still = kind.is_static()
            || is_asleep
            || !(velocity.length_squared() + angular_velocity.length_squared()).is_finite();
        let unless_still = |velocity: Vec3| if is_still { Vec3::ZERO } else { velocity };
        Some(BodyMotion {
            kind,
            position: position.0,
            rotation: rotation.0,
            center,
            velocity: unless_still(velocity.0),
            angular_velocity: unless_still(angular_velocity.0),
            mass: if kind.is_dynamic() { mass.inverse().recip() } else { f32::INFINITY },
            is_asleep,
        })
    }

    /// The speed, in m/s, that the point of `body` at `point` gains along the unit `direction` from an impulse of 1
    /// N·s there. Joints and contacts are ignored. Zero unless the body is dynamic.
    pub fn inverse_effective_mass(&self, body: Entity, point: Vec3, direction: Vec3) -> f32 {
        let (Some(motion), Ok((inertia, locks))) = (self.get(body), self.inertias.get(body)) else {
            return 0.0;
        };
        if !motion.kind.is_dynamic() {
            return 0.0;
        }
        let free = FreeAxes::of(locks);
        let torque_axis = (point - motion.center).cross(direction) * free.angular;
        let torque_axis = motion.rotation.inverse() * torque_axis;
        (direction * free.linear).length_squared() / motion.mass
            + torque_axis.dot(inertia.inverse_tensor() * torque_axis)
    }
}
