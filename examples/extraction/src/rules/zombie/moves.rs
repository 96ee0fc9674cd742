//! Plays a zombie's clip: the root motion moves it, and the marker strikes.

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

use super::Memory;
use crate::{
    level::Cover,
    rules::{Effect, Happened, Health, InRound, Marker, Place, Player, Playing},
};

const STRIKE_REACH: f32 = 1.6;
const STRIKE_DAMAGE: u8 = 20;

/// The speed in m/s of the clip's root in this tick.
#[derive(Component, Default)]
pub(crate) struct RootSpeed(f32);

pub(super) fn play_clips(
    mut zombies: Query<(&Place, &Memory, &InRound, &mut Playing, &mut RootSpeed)>,
    mut players: Query<(&Player, &Place, &mut Health)>,
    cover: Cover,
    time: Res<Time>,
    mut effects: MessageWriter<Happened>,
) {
    for (place, memory, round, mut playing, mut speed) in &mut zombies {
        let mut advanced = *playing;
        let (travel, marker) = advanced.advance(time.delta_secs());
        playing.set_if_neq(advanced);
        speed.0 = travel / time.delta_secs();

        if marker == Some(Marker::Strike)
            && let Some(Ok((&Player { seat }, target, mut health))) =
                memory.target().map(|player| players.get_mut(player))
        {
            let (way, chest) = (target.position - place.position, place.up() * 1.0);
            if way.length() <= STRIKE_REACH
                && way.dot(place.heading) > -0.4
                && cover.is_open(place.position + chest, target.position + chest)
            {
                health.0 = health.0.saturating_sub(STRIKE_DAMAGE);
                effects.write(Effect::Hurt { seat }.in_round(round.0));
            }
        }
    }
}

/// The intent only turns the body. The clip says how far it goes, so the feet don't slide.
pub(crate) fn move_by_root(mut zombies: Query<(&RootSpeed, &WalkerMotion, &mut WalkPlan)>) {
    for (speed, motion, mut plan) in &mut zombies {
        if motion.is_grounded() {
            let facing = plan.wanted_velocity.try_normalize().unwrap_or(motion.forward);
            plan.velocity = facing * speed.0;
            plan.wanted_velocity = plan.velocity;
        }
    }
}
