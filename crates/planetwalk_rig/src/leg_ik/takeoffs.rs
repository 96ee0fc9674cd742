//! Tells leg IK when a model's walker leaves the ground or lands.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::Lineage;
use planetwalk_movement::WalkerMotion;

use super::cues::{Cue, Cues, Footing};
use crate::clock::Clock;

/// Records where each model's walker stands in this tick, and queues a cue if the walker has taken off or landed.
pub(crate) fn cue_takeoffs_and_landings(
    mut models: Query<(Entity, &mut Cues)>,
    walkers: Query<(&WalkerMotion, &Position)>,
    bodies: Query<(&Position, &Rotation)>,
    parents: Query<&ChildOf>,
    clock: Clock,
) {
    for (model, mut cues) in &mut models {
        let Some((motion, origin)) = parents.lineage(model).find_map(|it| walkers.get(it).ok())
        else {
            continue;
        };
        let footing = motion.ground.and_then(|ground| {
            let (position, rotation) = bodies.get(ground.body).ok()?;
            Some(Footing {
                body: ground.body,
                origin: rotation.0.inverse() * (origin.0 - position.0),
            })
        });
        let previous = std::mem::replace(&mut cues.footing, footing);
        if previous.is_some() != footing.is_some() {
            let cue = Cue::Air { is_airborne: footing.is_none(), footing: previous.or(footing) };
            // A take-off is rendered at the start of the tick, and a landing at its end.
            cues.push(clock.render_time_at(f32::from(footing.is_some())), cue);
        }
    }
}
