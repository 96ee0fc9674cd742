//! Notes in each tick whether a rig's walker has left the ground or landed.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_movement::WalkerMotion;

use super::cues::{Cue, Cues};
use crate::clock::Clock;

pub(crate) fn note_takeoffs(
    mut models: Query<(Entity, &mut Cues)>,
    walkers: Query<(&WalkerMotion, &Position)>,
    (bodies, parents): (Query<(&Position, &Rotation)>, Query<&ChildOf>),
    clock: Clock,
) {
    for (model, mut cues) in &mut models {
        let mut lineage = [model].into_iter().chain(parents.iter_ancestors(model));
        let Some((motion, origin)) = lineage.find_map(|above| walkers.get(above).ok()) else {
            continue;
        };
        let footing = motion.ground.and_then(|ground| {
            let (position, rotation) = bodies.get(ground.body).ok()?;
            Some((ground.body, rotation.0.inverse() * (origin.0 - position.0)))
        });
        let before = std::mem::replace(&mut cues.footing, footing);
        if before.is_some() != footing.is_some() {
            let cue = Cue::Air { is_airborne: footing.is_none(), place: before.or(footing) };
            cues.push(clock.when_drawn(f32::from(footing.is_some())), cue);
        }
    }
}
