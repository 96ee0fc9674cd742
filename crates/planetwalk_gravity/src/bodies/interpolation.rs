//! Has things that travel together eased together. On a planet that does 50 m/s, a crate that is drawn in
//! steps beside an eased player jumps by most of a metre between frames.

use avian3d::prelude::*;
use bevy::{ecs::entity::EntityHashMap, prelude::*};
use planetwalk_collision::{
    Bodies, CustomCollision,
    avian_compat::{InterpolatedTranslation, Interpolation, InterpolationMode},
};

use crate::{KeplerOrbit, LocalGravity};

/// A contact whose normal has this much along up holds a body up.
const SUPPORTING: f32 = 0.3;

pub(crate) fn ease_riders(
    eased: Query<
        (Entity, Interpolation),
        (With<RigidBody>, With<InterpolatedTranslation>, Without<CustomCollision>),
    >,
    uneased: Query<(&RigidBody, &Transform, Interpolation), Without<InterpolatedTranslation>>,
    on_rails: Query<Entity, (With<KeplerOrbit>, Without<InterpolatedTranslation>)>,
    gravities: Query<&LocalGravity>,
    loose: Query<(Entity, &LocalGravity), Without<InterpolatedTranslation>>,
    (bodies, contacts): (Bodies, Res<ContactGraph>),
    mut movers: Local<EntityHashMap<InterpolationMode>>,
    mut commands: Commands,
) {
    let moves = |body| bodies.get(body).is_some_and(|body| body.is_moving());
    let mut ease = |body, kind, only_if_dynamic: bool| {
        if let Ok((rigid, transform, easing)) = uneased.get(body)
            && (rigid.is_dynamic() || !only_if_dynamic)
        {
            easing.start(kind, transform, &mut commands);
        }
    };
    on_rails.iter().for_each(|body| ease(body, InterpolationMode::Interpolate, false));

    movers.clear();
    movers
        .extend(eased.iter().filter(|it| moves(it.0)).filter_map(|it| Some((it.0, it.1.kind()?))));
    if movers.is_empty() {
        return;
    }
    // The world that an eased ship flies over.
    for (&body, &kind) in movers.iter() {
        let world = gravities.get(body).ok().and_then(|gravity| gravity.carrier);
        world.filter(|world| moves(*world)).into_iter().for_each(|world| ease(world, kind, false));
    }
    for (body, gravity) in &loose {
        let kind = gravity.carrier.and_then(|carrier| movers.get(&carrier));
        kind.into_iter().for_each(|kind| ease(body, *kind, true));
    }
    for pair in contacts.iter_active_touching() {
        let Some((first, second)) =
            pair.body1.zip(pair.body2).filter(|_| pair.generates_constraints())
        else {
            continue;
        };
        for (ground, rider, sign) in [(first, second, 1.0), (second, first, -1.0)] {
            if let Some(kind) = movers.get(&ground)
                && let Some(up) = loose.get(rider).ok().and_then(|rider| rider.1.up())
                && pair.manifolds.iter().any(|it| sign * it.normal.dot(*up) > SUPPORTING)
            {
                ease(rider, *kind, true);
            }
        }
    }
}
