//! Judges shots against zombies where the shooter saw them.

use std::{collections::VecDeque, sync::LazyLock};

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Clip, Effect, Fired, Happened, InRound, MUZZLE, Memory, Place, Player, Playing, effects::Noise,
    player::GHOST,
};
use crate::level::Cover;

const RANGE: f32 = 80.0;
/// How far a shot is heard, in metres.
const NOISE: f32 = 22.0;
const BODY_DAMAGE: u8 = 40;
const HEAD_DAMAGE: u8 = 100;
/// A hit higher above the feet than this is to the head.
const NECK_HEIGHT: f32 = 1.42;
/// No shot is judged against a past of more ticks than this.
const LONGEST_LAG: usize = 48;

static HIT_SHAPE: LazyLock<Collider> =
    LazyLock::new(|| Collider::capsule_endpoints(0.3, Vec3::Y * 0.3, Vec3::Y * 1.45));

/// What is left of 100 points.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Health(pub u8);

impl Default for Health {
    fn default() -> Self {
        Self(100)
    }
}

/// How many ticks old the zombies are that a player sees.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct ViewLag(pub f32);

/// A zombie's latest places, from the newest back.
#[derive(Component, Default)]
pub(super) struct Trail(VecDeque<Place>);

impl Trail {
    fn place(&self, ViewLag(lag): ViewLag) -> Option<Place> {
        let oldest = self.0.len().checked_sub(1)?;
        let newer = (lag as usize).min(oldest);
        Some(self.0[newer].between(self.0[(newer + 1).min(oldest)], lag.fract()))
    }
}

pub(super) fn extend_trails(mut zombies: Query<(&Place, &mut Trail)>) {
    for (place, mut trail) in &mut zombies {
        trail.0.truncate(LONGEST_LAG);
        trail.0.push_front(*place);
    }
}

#[derive(Clone, Copy)]
enum Hit {
    Level { normal: Vec3 },
    Zombie { entity: Entity, place: Place },
}

pub(super) fn judge_shot(
    fired: On<Fired>,
    players: Query<(&Player, &Gaze, &ViewLag, &InRound)>,
    mut zombies: Query<(Entity, &Trail, &InRound, &mut Health, &mut Playing, &mut Memory)>,
    cover: Cover,
    mut effects: MessageWriter<Happened>,
    mut commands: Commands,
) {
    let Ok((&Player { seat }, gaze, &lag, &InRound(round))) = players.get(fired.entity) else {
        return;
    };
    let cast = |from: Vec3, to: Vec3| {
        let (direction, reach) = Dir3::new_and_length(to - from).ok()?;
        let ray = Ray3d::new(from, direction);
        let on_level = cover.cast(ray, reach);
        let on_level = on_level.map(|hit| (hit.distance, Hit::Level { normal: hit.normal }));
        let alive = zombies.iter().filter(|zombie| zombie.2.0 == round && zombie.3.0 > 0);
        let on_zombies = alive.filter_map(|(entity, trail, ..)| {
            let place = trail.place(lag)?;
            let rotation = place.pose().rotation;
            let hit =
                HIT_SHAPE.cast_ray(place.position, rotation, from, *direction, reach, true)?;
            Some((hit.0, Hit::Zombie { entity, place }))
        });
        let (distance, hit) = on_zombies.chain(on_level).min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some((ray.get_point(distance), *direction, hit))
    };

    // The gun points at what the eye sees, and can't be pushed through a wall.
    let (muzzle, far) = (gaze.eye + gaze.rotation * MUZZLE, gaze.ray().get_point(RANGE));
    let aim = cast(gaze.eye, far).map_or(far, |(point, ..)| point);
    let hit = cast(gaze.eye, muzzle)
        .or_else(|| cast(muzzle, muzzle + (aim - muzzle).normalize_or_zero() * RANGE));

    effects.write(Effect::Shot { seat, muzzle }.in_round(round));
    commands.trigger(Noise { round, at: gaze.eye, range: NOISE });
    match hit {
        None => {}
        Some((at, _, Hit::Level { normal })) => {
            effects.write(Effect::Impact { at, normal }.in_round(round));
        }
        Some((at, direction, Hit::Zombie { entity, place })) => {
            effects.write(Effect::Blood { at, direction }.in_round(round));
            let Ok((.., mut health, mut playing, mut memory)) = zombies.get_mut(entity) else {
                return;
            };
            let is_head = (at - place.position).dot(place.up()) > NECK_HEIGHT;
            health.0 = health.0.saturating_sub(if is_head { HEAD_DAMAGE } else { BODY_DAMAGE });
            if health.0 > 0 {
                playing.play(Clip::Stagger);
                memory.notice(fired.entity);
            } else {
                playing.play(Clip::Die);
                *memory = Memory::default();
                commands.entity(entity).insert(GHOST);
            }
        }
    }
}
