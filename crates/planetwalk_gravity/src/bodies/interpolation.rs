//! Turns on transform interpolation for bodies that travel together with an interpolated body.
//!
//! On a planet that moves at 50 m/s, a crate that isn't interpolated jitters by most of a metre between frames when it
//! is seen from an interpolated player.

use avian3d::prelude::*;
use bevy::{ecs::entity::EntityHashMap, prelude::*};
use planetwalk_collision::{
    Bodies, CustomCollision,
    avian_compat::{InterpolatedTranslation, Interpolation, InterpolationMode},
};

use crate::{KeplerOrbit, LocalGravity};

/// A contact supports a body only if the cosine of the surface's slope is above this, so on slopes under 73°.
const MIN_SUPPORT_COSINE: f32 = 0.3;

/// Starts interpolating each body that is on rails, or that travels with a moving, interpolated body. In the second
/// case the body takes the other's mode, interpolation or extrapolation.
pub(crate) fn spread_interpolation(
    interpolated: Query<
        (Entity, Interpolation),
        (With<RigidBody>, With<InterpolatedTranslation>, Without<CustomCollision>),
    >,
    uninterpolated: Query<
        (&RigidBody, &Transform, Interpolation),
        Without<InterpolatedTranslation>,
    >,
    on_rails: Query<Entity, (With<KeplerOrbit>, Without<InterpolatedTranslation>)>,
    gravities: Query<&LocalGravity>,
    candidates: Query<(Entity, &LocalGravity), Without<InterpolatedTranslation>>,
    bodies: Bodies,
    contacts: Res<ContactGraph>,
    mut moving_modes: Local<EntityHashMap<InterpolationMode>>,
    mut commands: Commands,
) {
    let is_moving = |body| bodies.get(body).is_some_and(|body| body.is_moving());
    let mut start = |body, mode, only_if_dynamic: bool| {
        if let Ok((rigid_body, transform, interpolation)) = uninterpolated.get(body)
            && (rigid_body.is_dynamic() || !only_if_dynamic)
        {
            interpolation.start(mode, transform, &mut commands);
        }
    };
    on_rails.iter().for_each(|body| start(body, InterpolationMode::Interpolate, false));

    moving_modes.clear();
    moving_modes.extend(
        (interpolated.iter().filter(|(body, _)| is_moving(*body)))
            .filter_map(|(body, interpolation)| Some((body, interpolation.kind()?))),
    );
    if moving_modes.is_empty() {
        return;
    }
    // Interpolate the moving planet that an interpolated ship flies over.
    for (&body, &mode) in moving_modes.iter() {
        let carrier = gravities.get(body).ok().and_then(|gravity| gravity.carrier);
        if let Some(carrier) = carrier.filter(|carrier| is_moving(*carrier)) {
            start(carrier, mode, false);
        }
    }
    // Interpolate the dynamic bodies in the field of an interpolated planet.
    for (body, gravity) in &candidates {
        if let Some(mode) = gravity.carrier.and_then(|carrier| moving_modes.get(&carrier)) {
            start(body, *mode, true);
        }
    }
    // Interpolate the dynamic bodies that rest on an interpolated body.
    for pair in contacts.iter_active_touching() {
        let Some((first, second)) =
            pair.body1.zip(pair.body2).filter(|_| pair.generates_constraints())
        else {
            continue;
        };
        for (ground, rider, sign) in [(first, second, 1.0), (second, first, -1.0)] {
            if let Some(mode) = moving_modes.get(&ground)
                && let Some(up) = candidates.get(rider).ok().and_then(|(_, gravity)| gravity.up())
                && pair.manifolds.iter().any(|it| sign * it.normal.dot(*up) > MIN_SUPPORT_COSINE)
            {
                start(rider, *mode, true);
            }
        }
    }
}
