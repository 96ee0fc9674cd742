//! Accelerates each dynamic body by the gravity that was sampled for it.

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_collision::avian_compat::{SleepSettings, SleepState, SteppedBody};
use planetwalk_core::PhysicsStep;

use crate::{FieldMotion, LocalGravity, gravity_factor};

/// A body that takes part in avian's step, and the gravity that it feels.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct FallingBody {
    rigid_body: &'static RigidBody,
    local: &'static LocalGravity,
    scale: Option<&'static GravityScale>,
    stepped: SteppedBody,
    sleep: SleepState,
}

/// Gives each dynamic body its [`LocalGravity`] in place of avian's `Gravity`, and the acceleration of its carrier.
pub(crate) fn apply_gravity(
    mut bodies: Query<FallingBody>,
    rigid_bodies: Query<&RigidBody>,
    fields: Query<&FieldMotion>,
    global_gravity: Res<Gravity>,
    sleep_settings: SleepSettings,
    step: Res<PhysicsStep>,
) {
    for FallingBodyItem { rigid_body, local, scale, mut stepped, mut sleep } in &mut bodies {
        if !rigid_body.is_dynamic() {
            continue;
        }
        let scale = gravity_factor(scale);
        let acceleration = local.gravity * scale + local.carrier_acceleration;
        sleep.stay_awake_if_falling(acceleration, &sleep_settings);
        if local.field.is_none() {
            continue;
        }
        // Avian applies its global `Gravity` to the body as well, so add only the local gravity minus that global
        // gravity.
        stepped.accelerate((local.gravity - global_gravity.0) * scale);
        let Some(carrier) = local.carrier.filter(|_| local.carrier_acceleration != Vec3::ZERO)
        else {
            continue;
        };
        // A kinematic carrier changes its velocity instantly, before the step, so the body must do the same. A crate
        // that caught up gradually during the step would slide over the ground.
        let motion = local.field.and_then(|field| fields.get(field).ok());
        if rigid_bodies.get(carrier).is_ok_and(RigidBody::is_kinematic)
            || motion.is_some_and(|it| it.is_on_kinematic_ground)
        {
            stepped.add_velocity(local.carrier_acceleration * step.seconds, Vec3::ZERO);
        } else {
            stepped.accelerate(local.carrier_acceleration);
        }
    }
}
