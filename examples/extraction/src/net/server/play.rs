//! Ties a room's round to its members' links.

use bevy::{
    ecs::{schedule::ScheduleConfigs, system::ScheduleSystem},
    prelude::*,
};
use lightyear::prelude::{
    input::{native::NativeStateSequence, server::authorize_controlled_targets},
    *,
};

use super::{Settings, lobby::Room};
use crate::{
    items::Items,
    net::protocol::{PrivateTo, Talk, ToClient},
    rules::*,
};

/// Lightyear's room for each slot. Only the links in it see that slot's round.
#[derive(Resource)]
pub(super) struct Audiences(Vec<RoomId>);

impl FromWorld for Audiences {
    fn from_world(world: &mut World) -> Self {
        let mut allocator = world.resource_mut::<RoomAllocator>();
        Self((0..MOST_ROUNDS).map(|_| allocator.allocate()).collect())
    }
}

impl Audiences {
    fn of(&self, slot: u8) -> Rooms {
        Rooms::single(self.0[usize::from(slot)])
    }
}

pub(super) fn start(world: &mut World, room: &mut Room) {
    if let Some(old) = room.round {
        world.despawn(old);
    }
    let mut settings = world.resource_mut::<Settings>();
    let players = room.members.iter().map(|member| member.name.clone()).collect();
    let plan =
        RoundPlan { seed: settings.seed, slot: room.slot, players, zombies: settings.zombies };
    info!(
        "room \"{}\" started a round with seed {}, for {}",
        room.name,
        plan.seed,
        plan.players.join(", ")
    );
    settings.seed = settings.seed.wrapping_add(1);

    let items = world.resource::<Items>().clone();
    let (round, players) = start_round(world, &items, &plan);
    (room.round, room.is_playing) = (Some(round), true);
    let audience = world.resource::<Audiences>().of(room.slot);
    for (member, player) in room.members.iter_mut().zip(players) {
        member.player = Some(player);
        world.entity_mut(player).insert(PrivateTo(member.link));
        if let Ok(mut link) = world.get_entity_mut(member.link) {
            link.insert(audience.clone());
        }
    }
}

/// Takes a member out of the room's round, which ends with the last of them.
pub(super) fn withdraw(world: &mut World, room: &mut Room, link: Entity) {
    let member = room.members.iter_mut().find(|member| member.link == link);
    if let Some(player) = member.and_then(|member| member.player.take()) {
        drop_out(world, player);
    }
    if let Ok(mut link) = world.get_entity_mut(link) {
        link.insert(Rooms::default());
    }
    if room.members.iter().all(|member| member.player.is_none())
        && let Some(round) = room.round.take()
    {
        world.despawn(round);
        if std::mem::take(&mut room.is_playing) {
            info!("room \"{}\" gave up its round", room.name);
        }
    }
}

/// Runs after a tick, so that no client sees a walker that has yet to find its feet.
pub(super) fn replicate_rounds(
    unsent: Query<
        (Entity, Option<&InRound>, Option<&PrivateTo>, Has<Place>),
        (Or<(With<InRound>, With<Round>)>, Without<Replicate>),
    >,
    rounds: Query<&Round>,
    links: Query<&RemoteId>,
    audiences: Res<Audiences>,
    mut commands: Commands,
) {
    for (entity, round, owner, moves) in &unsent {
        let Ok(round) = rounds.get(round.map_or(entity, |round| round.0)) else {
            continue;
        };
        let mut entity = commands.entity(entity);
        entity.insert((audiences.of(round.slot()), Replicate::to_clients(NetworkTarget::All)));
        if let Some(&PrivateTo(owner)) = owner
            && let Ok(&RemoteId(peer)) = links.get(owner)
        {
            entity.insert((
                PredictionTarget::to_clients(NetworkTarget::Single(peer)),
                InterpolationTarget::to_clients(NetworkTarget::AllExceptSingle(peer)),
                ControlledBy { owner, lifetime: Lifetime::Persistent },
            ));
        } else if moves {
            entity.insert(InterpolationTarget::to_clients(NetworkTarget::All));
        }
    }
}

/// Lightyear would otherwise let any client drive any player.
pub(super) fn check_inputs() -> ScheduleConfigs<ScheduleSystem> {
    authorize_controlled_targets::<NativeStateSequence<Controls>>.into_configs()
}

pub(super) fn measure_view_lag(
    mut players: Query<(&PrivateTo, &mut ViewLag)>,
    links: Query<&InterpolationDelay>,
) {
    for (owner, mut lag) in &mut players {
        if let Ok(InterpolationDelay { delay }) = links.get(owner.0) {
            lag.0 = delay.tick_diff() as f32 + delay.overstep().to_f32();
        }
    }
}

pub(super) fn tell_effects(
    mut effects: MessageReader<Happened>,
    players: Query<(&Player, &InRound, &PrivateTo)>,
    mut links: Query<&mut MessageSender<ToClient>>,
) {
    for &Happened { round, effect } in effects.read() {
        for (player, their_round, owner) in &players {
            let is_others = matches!(effect, Effect::Denied { seat, .. } if seat != player.seat);
            if Some(their_round.0) == round
                && !is_others
                && let Ok(mut sender) = links.get_mut(owner.0)
            {
                sender.send::<Talk>(ToClient::Effect(effect));
            }
        }
    }
}
