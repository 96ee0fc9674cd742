//! Keeps avian from reporting what a flown ball only comes near.
//!
//! Avian counts all within a tick's travel as touched, in any direction. At 8 m/s that is 12 cm.

use bevy::prelude::*;
use planetwalk_collision::avian_compat::NewPairs;

use crate::{change::Handover, sweep::BallWorld};

pub(crate) fn hold_back_misses(balls: Query<&Handover>, scene: BallWorld, mut pairs: NewPairs) {
    let way_of = |ball| balls.get(ball).ok().filter(|it| it.is_flown()).map(|it| &it.way);
    pairs.suppress(|sides| {
        let flown = [(sides[0], sides[1]), (sides[1], sides[0])];
        let mut flown =
            flown.into_iter().filter_map(|(own, other)| Some((way_of(own.0)?, other))).peekable();
        flown.peek().is_some()
            && flown.all(|(way, (collider, body))| {
                let motion = body.and_then(|body| scene.bodies.get(body));
                let is_missed = |solid| {
                    way.legs.iter().all(|leg| !leg.meets(&solid, motion.as_ref(), way.radius))
                };
                !body.is_some_and(|body| way.struck.contains(&body))
                    && scene.solids.collider(collider, body).is_some_and(is_missed)
            })
    });
}
