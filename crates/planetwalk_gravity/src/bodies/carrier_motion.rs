//! Measures the acceleration of the rigid body that each field is on.
//!
//! A ship that stands on the ground trembles on its contacts. Passed on to its cargo a tick late, that would make the
//! cargo creep. So a parked ship counts as having the acceleration of its ground.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::{Bodies, WorldPoses, avian_compat::ExternalEdits};
use planetwalk_core::PhysicsStep;

use crate::{FieldMotion, LocalGravity};

/// A ship that touches the ground is parked while it moves over that ground at less than this, in m/s.
const MAX_PARKED_SPEED: f32 = 0.25;

/// Tells whether a ship is parked.
#[derive(SystemParam)]
pub(crate) struct Parking<'w, 's> {
    ships: Query<'w, 's, (&'static LocalGravity, &'static RigidBodyColliders)>,
    contacts: Res<'w, ContactGraph>,
}

impl Parking<'_, '_> {
    /// If `ship` is parked, its ground's type and that ground's acceleration at `point`.
    fn ground(&self, ship: Entity, point: Vec3, bodies: &Bodies) -> Option<(RigidBody, Vec3)> {
        let velocity = bodies.get(ship).filter(|it| it.kind.is_dynamic())?.velocity_at(point);
        let (gravity, colliders) = self.ships.get(ship).ok()?;
        let pairs =
            colliders.iter().flat_map(|collider| self.contacts.contact_pairs_with(collider));
        let touching = pairs.filter(|pair| pair.is_touching() && pair.generates_constraints());
        touching.flat_map(|pair| [pair.body1, pair.body2]).flatten().find_map(|other| {
            let is_planet = Some(other) == gravity.carrier;
            let ground = bodies.get(other).filter(|it| is_planet || it.kind.is_static())?;
            let centripetal =
                ground.angular_velocity.cross(ground.velocity_at(point) - ground.velocity);
            (ground.velocity_at(point).distance(velocity) < MAX_PARKED_SPEED).then(|| {
                (ground.kind, gravity.carrier_acceleration * f32::from(is_planet) + centripetal)
            })
        })
    }
}

/// Measures each field's acceleration from the change in its velocity since the previous tick.
pub(crate) fn measure_field_motion(
    mut fields: Query<(Entity, &mut FieldMotion)>,
    poses: WorldPoses,
    bodies: Bodies,
    roots: Query<(&RigidBody, Ref<Position>, Ref<LinearVelocity>), Without<ChildOf>>,
    parking: Parking,
    edits: ExternalEdits,
    step: Res<PhysicsStep>,
) {
    for (entity, mut motion) in &mut fields {
        let (pose, carrier) = poses.get(entity);
        // A game that gives a ship a new place and a new velocity is loading it, and gives the cargo its own.
        let is_loaded =
            carrier.and_then(|it| roots.get(it).ok()).is_some_and(|(kind, position, velocity)| {
                kind.is_dynamic()
                    && edits.contains(&position)
                    && edits.contains(&velocity)
                    && !edits.contains(&motion)
            });
        let ground = carrier.and_then(|ship| parking.ground(ship, pose.translation, &bodies));
        let carrier = carrier.and_then(|carrier| bodies.get(carrier));
        let velocity = carrier.map(|body| body.velocity_at(pose.translation));
        let change = velocity.zip(motion.velocity).map(|(now, before)| now - before);
        let acceleration =
            change.filter(|change| change.is_finite() && !is_loaded).unwrap_or_default()
                / step.seconds;
        // The jolt of a landing is too large for contact noise, and is passed on.
        let ground =
            ground.filter(|(_, own)| own.distance(acceleration) * step.seconds < MAX_PARKED_SPEED);
        motion.set_if_neq(FieldMotion {
            velocity,
            acceleration: ground.map_or(acceleration, |(_, own)| own),
            is_on_kinematic_ground: ground.is_some_and(|(kind, _)| kind.is_kinematic()),
        });
    }
}
