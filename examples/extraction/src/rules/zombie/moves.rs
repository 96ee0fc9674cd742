//! Plays a zombie's clip: the root motion moves it, and the marker strikes.

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

use super::Memory;
use crate::{
    level::Cover,
    rules::{Clip, Effect, Happened, Health, InRound, Marker, Place, Player, Playing},
};

const STRIKE_REACH: f32 = 1.6;
const STRIKE_DAMAGE: u8 = 20;

const SHAMBLE: WalkMode = WalkMode::new("shamble", 10);

/// The intent only turns the body. The clip says how far it goes, so the feet don't slide.
pub(super) fn root_motion(clip: Clip) -> RootMotion {
    RootMotion::new(SHAMBLE, clip.root_curve().clone())
}

pub(super) fn play_clips(
    mut zombies: Query<(&Place, &Memory, &InRound, &mut Playing, &mut RootMotion)>,
    mut players: Query<(&Player, &Place, &mut Health)>,
    cover: Cover,
    time: Res<Time>,
    mut effects: MessageWriter<Happened>,
) {
    for (place, memory, round, mut playing, mut root) in &mut zombies {
        if root.curve != *playing.clip.root_curve() {
            *root = root_motion(playing.clip);
        }
        root.time = playing.time;
        let mut advanced = *playing;
        let marker = advanced.advance(time.delta_secs());
        playing.set_if_neq(advanced);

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
