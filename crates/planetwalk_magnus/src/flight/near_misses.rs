//! Keeps avian from reporting a collision with something that a swept ball only passes near.
//!
//! Avian's speculative contacts count everything within one tick's travel as touched, in any direction. At 8 m/s that
//! is 12 cm.

use bevy::prelude::*;
use planetwalk_collision::avian_compat::NewPairs;

use crate::flight::{scene::BallScene, step_plan::StepPlan};

/// Hides a new contact pair from avian's narrow phase if the pair has a swept ball, and no swept ball in it really
/// touches the other collider.
pub(crate) fn suppress_near_misses(balls: Query<&StepPlan>, scene: BallScene, mut pairs: NewPairs) {
    let path_of = |ball| balls.get(ball).ok().filter(|it| it.is_swept()).map(|it| &it.path);
    pairs.suppress(|[first, second]| {
        let mut swept_sides = [(first, second), (second, first)]
            .into_iter()
            .filter_map(|((collider, _), other)| Some((path_of(collider)?, other)))
            .peekable();
        swept_sides.peek().is_some()
            && swept_sides.all(|(path, (collider, body))| {
                let motion = body.and_then(|body| scene.bodies.get(body));
                let is_missed = |solid| {
                    path.segments.iter().all(|it| !it.touches(&solid, motion.as_ref(), path.radius))
                };
                !body.is_some_and(|body| path.knocked_bodies.contains(&body))
                    && scene.solids.collider(collider, body).is_some_and(is_missed)
            })
    });
}
