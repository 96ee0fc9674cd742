//! Applies the water's forces to avian's bodies.
//!
//! The forces are queued first, because computing them reads the components that applying them writes.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::avian_compat::KeepAwake;

/// One effect of water on a rigid body.
pub(super) enum WaterForce {
    /// Buoyancy and drag on a body in the water.
    Accelerate {
        linear: Vec3,
        angular: Vec3,
        /// Whether the body is moving, and so must be kept from falling asleep.
        is_moving: bool,
    },
    /// The equal and opposite force on the dynamic body that holds the water.
    Reaction { force: Vec3, point: Vec3 },
    /// Wakes a sleeping body, so that the forces that directly follow take effect.
    Wake,
}

/// The effects that wait to be applied, each with its body. The list is empty between ticks.
#[derive(Resource, Default)]
pub(crate) struct WaterForces(pub(super) Vec<(Entity, WaterForce)>);

/// Applies and clears the queued [`WaterForces`]. Non-finite forces are dropped, as are those on a body that stays
/// asleep.
pub(crate) fn apply_water_forces(
    mut queued: ResMut<WaterForces>,
    mut access: ParamSet<(Query<(Forces, Has<Sleeping>)>, KeepAwake)>,
    mut commands: Commands,
) {
    let mut woken = None;
    for (body, effect) in queued.0.drain(..) {
        if let WaterForce::Accelerate { is_moving: true, .. } = effect {
            access.p1().keep_moving(body);
        }
        let mut bodies = access.p0();
        let Ok((mut forces, is_asleep)) = bodies.get_mut(body) else {
            continue;
        };
        match effect {
            WaterForce::Wake => {
                commands.queue_silenced(WakeBody(body));
                woken = Some(body);
            }
            _ if is_asleep && woken != Some(body) => {}
            WaterForce::Accelerate { linear, angular, .. } if (linear + angular).is_finite() => {
                forces.non_waking().apply_linear_acceleration(linear);
                forces.non_waking().apply_angular_acceleration(angular);
            }
            WaterForce::Reaction { force, point } if force.is_finite() => {
                forces.non_waking().apply_force_at_point(force, point);
            }
            _ => {}
        }
    }
}
