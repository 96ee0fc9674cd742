//! Tells the game what happened in a tick, once that tick is published.

use bevy::{ecs::system::SystemChangeTick, prelude::*};
use planetwalk_core::ParallelQueue;

use crate::{
    BumpSide, Bumped, Crushed, Footstep, Jumped, Landed, WalkerState, events::TickEndedAt,
    mover::Touch, shape::BodyShape, state::Bump,
};

/// A bump whose normal has more than this along up is on the feet.
const FROM_BELOW: f32 = 0.5;
/// Walkers that close more slowly than this, in m/s, only brush each other.
const BUMPING_SPEED: f32 = 0.1;
/// Two walkers have parted when the gap between them is this share of their radii.
const PARTED: f32 = 0.7;

pub(crate) enum Announcement {
    Jumped(Jumped),
    Landed(Landed),
    Footstep(Footstep),
    /// Its points are relative to the walker's origin.
    Crushed(Crushed),
    /// This walker ran into another.
    Touched(Entity, Touch),
}

/// Empty between ticks.
#[derive(Resource, Default)]
pub(crate) struct Announcements(pub ParallelQueue<Announcement>);

type Walkers<'w, 's> = Query<'w, 's, (Entity, &'static mut WalkerState, &'static BodyShape)>;

pub(crate) fn announce(
    mut announcements: ResMut<Announcements>,
    mut walkers: Walkers,
    mut ended_at: ResMut<TickEndedAt>,
    ticks: SystemChangeTick,
    mut parted: Local<Vec<(Entity, Entity)>>,
    mut commands: Commands,
) {
    for (entity, state, _) in &walkers {
        let others = state.bumped.iter().map(|bump| (entity, bump.other));
        parted.extend(others.filter(|&(own, other)| !are_close(&walkers, own, other)));
    }
    for (own, other) in parted.drain(..) {
        if let Ok((_, mut state, _)) = walkers.get_mut(own) {
            state.bumped.retain(|bump| bump.other != other);
        }
    }
    for announcement in announcements.0.drain() {
        match announcement {
            Announcement::Jumped(jumped) => commands.trigger(jumped),
            Announcement::Landed(landed) => commands.trigger(landed),
            Announcement::Footstep(footstep) => commands.trigger(footstep),
            Announcement::Crushed(Crushed { entity, by, against }) => {
                if let Ok((_, state, _)) = walkers.get(entity) {
                    let (by, against) = (state.in_world(by), state.in_world(against));
                    commands.trigger(Crushed { entity, by, against });
                }
            }
            Announcement::Touched(entity, touch) => {
                bump(&mut walkers, entity, &touch)
                    .into_iter()
                    .flatten()
                    .for_each(|it| commands.trigger(it));
            }
        }
    }
    ended_at.0 = ticks.this_run();
}

/// What each of the two hears, unless they know of it already.
fn bump(walkers: &mut Walkers, entity: Entity, touch: &Touch) -> Option<[Bumped; 2]> {
    let (other, normal) = (touch.surface.body, touch.surface.normal);
    let speed = Some(touch.own_speed + touch.other_speed).filter(|speed| *speed > BUMPING_SPEED)?;
    let [(_, mut own_state, _), (_, mut other_state, _)] =
        walkers.get_many_mut([entity, other]).ok()?;
    let event = |state: &WalkerState, entity, other, normal: Vec3| {
        let side = match normal.dot(state.up()) {
            rise if rise > FROM_BELOW => BumpSide::Feet,
            rise if rise < -FROM_BELOW => BumpSide::Head,
            _ => BumpSide::Flank,
        };
        Bumped { entity, other, side, normal, speed }
    };
    let both =
        [event(&own_state, entity, other, normal), event(&other_state, other, entity, -normal)];
    if own_state.bumped.contains(&Bump { other, side: both[0].side }) {
        return None;
    }
    for (state, Bumped { other, side, .. }) in
        [&mut own_state, &mut other_state].into_iter().zip(both)
    {
        if !state.bumped.contains(&Bump { other, side }) {
            state.bumped.push(Bump { other, side });
        }
    }
    Some(both)
}

fn are_close(walkers: &Walkers, own: Entity, other: Entity) -> bool {
    walkers.get_many([own, other]).is_ok_and(|[(_, own, own_shape), (_, other, other_shape)]| {
        let (mine, theirs) = (own_shape.capsule(own.stance), other_shape.capsule(other.stance));
        let up = own.up();
        let apart =
            other.position + other.up() * theirs.middle() - own.position - up * mine.middle();
        let cores = 0.5 * (mine.height + theirs.height) - mine.radius - theirs.radius;
        let between_cores = apart - up * apart.dot(up).max(-cores).min(cores);
        between_cores.length() < (1.0 + PARTED) * (mine.radius + theirs.radius)
    })
}
