//! What zombies see and hear.

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

use super::{Memory, ways::Errand};
use crate::{
    level::Cover,
    rules::{Controls, Effect, Fate, Happened, Health, InRound, Place, effects::Noise},
};

/// Half the angle of the cone that they see in.
const HALF_CONE: f32 = 55.0_f32.to_radians();
/// How far they see a player who crouches, stands, or shines a flashlight, in metres.
const RANGES: [f32; 3] = [9.0, 15.0, 30.0];

pub(super) fn look_round(
    mut zombies: Query<(&Gaze, &Place, &Health, &InRound, &mut Memory)>,
    players: Query<(Entity, &Gaze, &Place, &WalkerMotion, &Controls, &Fate, &InRound)>,
    cover: Cover,
    time: Res<Time>,
    mut effects: MessageWriter<Happened>,
) {
    for (&Gaze { eye, .. }, place, health, round, mut memory) in &mut zombies {
        // Before its first tick it has no eye.
        if health.0 == 0 || eye == Vec3::ZERO {
            continue;
        }
        memory.age(time.delta_secs());
        for (player, gaze, feet, motion, controls, fate, their_round) in &players {
            let range =
                RANGES[if controls.flashlight { 2 } else { usize::from(!motion.crouching) }];
            let is_in_sight = |point: Vec3| {
                point.distance(eye) <= range
                    && (point - eye).angle_between(place.heading) <= HALF_CONE
                    && cover.is_open(eye, point)
            };
            if their_round == round
                && *fate == Fate::Alive
                && [gaze.eye, feet.position + feet.up() * 0.7].into_iter().any(is_in_sight)
            {
                memory.notice(player);
            }
        }

        let was_chasing = memory.target().is_some();
        memory.choose(|player| {
            let (_, _, feet, _, _, fate, _) = players.get(player).ok()?;
            (*fate == Fate::Alive).then(|| feet.position.distance(place.position))
        });
        if memory.target().is_some() && !was_chasing {
            effects.write(Effect::Growl { at: eye }.in_round(round.0));
        }
    }
}

pub(crate) fn hear(noise: On<Noise>, mut zombies: Query<(&Place, &InRound, &mut Errand)>) {
    for (place, round, mut errand) in &mut zombies {
        if round.0 == noise.round && place.position.distance(noise.at) <= noise.range {
            errand.heard = Some(noise.at);
        }
    }
}
