//! Starting a round, and keeping its score.

use std::f32::consts::TAU;

use avian3d::prelude::*;
use bevy::prelude::*;
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::{
    Container, Exit, Fate, Gun, Health, Item, Place, Player, Posture, Stock, Usable, ViewLag,
    player_body, stone::Arm, zombie,
};
use crate::{
    items::Items,
    level::{
        self, Level, ground_distance,
        layout::{CRATE_SIZE, MAST_HEIGHT, Shape},
    },
};

/// How many rounds one app can hold: each needs a collision layer for its zombies.
pub const MOST_ROUNDS: u8 = 30;
const PACK_CAPACITY: usize = 6;
const CRATE_CAPACITY: usize = 9;
/// No zombie starts nearer to the players than this, in metres.
const HEAD_START: f32 = 26.0;

/// What a round starts with.
#[derive(Clone, Debug)]
pub struct RoundPlan {
    /// Chooses the start, the exit, the loot and the zombies' places.
    pub seed: u64,
    /// Below [`MOST_ROUNDS`], and different for rounds that run side by side.
    pub slot: u8,
    /// The players' names.
    pub players: Vec<String>,
    /// How many zombies there are.
    pub zombies: usize,
}

impl RoundPlan {
    /// The usual round for one player.
    pub fn solo(seed: u64) -> Self {
        Self { seed, slot: 0, players: vec!["You".into()], zombies: 24 }
    }
}

/// A round that is decided in this app. Despawning it despawns all that is in it.
#[derive(Component)]
#[require(Roster)]
pub struct Round {
    slot: u8,
    random: Rng,
    containers: u32,
}

impl Round {
    /// See [`RoundPlan::slot`].
    pub fn slot(&self) -> u8 {
        self.slot
    }
}

/// The round that something belongs to. Nothing in one round touches, sees or hears another.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[relationship(relationship_target = Contents)]
pub struct InRound(pub Entity);

#[derive(Component)]
#[relationship_target(relationship = InRound, linked_spawn)]
pub struct Contents(Vec<Entity>);

/// One player's line in a [`Roster`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    /// Their name.
    pub name: String,
    /// How it went for them.
    pub fate: Fate,
}

/// Everyone who started a round, by seat.
#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Roster(pub Vec<Score>);

impl Roster {
    /// Whether nobody is left on the planet.
    pub fn is_over(&self) -> bool {
        self.0.iter().all(|score| score.fate != Fate::Alive)
    }

    /// The value of all that was carried out.
    pub fn total(&self) -> u32 {
        let value = |score: &Score| if let Fate::Extracted(value) = score.fate { value } else { 0 };
        self.0.iter().map(value).sum()
    }
}

/// Starts a round on the [`Level`]. Returns it, and its players by seat.
pub fn start_round(world: &mut World, items: &Items, plan: &RoundPlan) -> (Entity, Vec<Entity>) {
    let (level, random) = (world.resource::<Level>().clone(), &mut Rng::with_seed(plan.seed));
    let round = spawn_round(world, plan.slot, random.u64(..));
    let mut pads: Vec<_> = level.layout.all(Shape::Mast).collect();
    random.shuffle(&mut pads);
    let [start, exit] = [0, 1].map(|index| pads.get(index).copied().unwrap_or_default());
    let console = Usable { at: exit * (Vec3::Y * (MAST_HEIGHT - 0.4)), radius: 0.8 };
    world.spawn((Exit, console, InRound(round)));

    let mut serials = 0..;
    for pose in level.layout.all(Shape::Crate) {
        let count = random.usize(2..=4);
        let draw = |serial| {
            let kind = items.draw(random);
            Item { serial, kind: kind.id.clone(), name: kind.name.clone(), value: kind.value }
        };
        let items = serials.by_ref().take(count).map(draw).collect();
        let at = pose * (Vec3::Y * 0.5 * CRATE_SIZE.y);
        spawn_container(
            world,
            round,
            Usable { at, radius: 0.5 * CRATE_SIZE.length() },
            items,
            false,
        );
    }

    let guards = level.layout.ruins.iter().flat_map(|ruin| [Some(ruin.translation); 2]);
    let mut posts = guards.chain(std::iter::repeat(None));
    let place_zombie = |_| {
        let mut scatter = || vec3(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0;
        let (offset, heading) = (scatter(), scatter());
        let near = posts.next()?.map_or(offset, |ruin| ruin + 9.0 * offset);
        let position = level.free_place(near)?;
        (ground_distance(position, start.translation) > HEAD_START)
            .then_some(Place { position, heading })
    };
    for place in (0..20 * plan.zombies).filter_map(place_zombie).take(plan.zombies) {
        spawn_zombie(world, round, place);
    }

    let players = plan.players.iter().zip(0_u8..).map(|(name, seat)| {
        let outward = start.rotation * Quat::from_rotation_y(TAU * f32::from(seat) / 9.0) * Vec3::X;
        let near = start.translation + outward * 2.5;
        let position = level.free_place(near).unwrap_or(near);
        spawn_player(world, round, name, Place { position, heading: outward })
    });
    (round, players.collect())
}

/// Spawns a round with nothing in it.
pub fn spawn_round(world: &mut World, slot: u8, seed: u64) -> Entity {
    world
        .spawn(Round { slot: slot % MOST_ROUNDS, random: Rng::with_seed(seed), containers: 0 })
        .id()
}

/// The physics pose of a walker of the default height that stands at `place`.
fn standing(place: Place) -> impl Bundle {
    (place, Position(place.position + place.up() * 0.92), Rotation(place.pose().rotation))
}

/// Adds a player to a round, in its next seat.
pub fn spawn_player(world: &mut World, round: Entity, name: &str, place: Place) -> Entity {
    let seat = world.get_mut::<Roster>(round).map_or(0, |mut roster| {
        roster.0.push(Score { name: name.into(), fate: Fate::Alive });
        roster.0.len() as u8 - 1
    });
    let pack = Stock { items: Vec::new(), capacity: PACK_CAPACITY };
    let state = (Fate::Alive, Health::default(), Gun::default(), Arm::default(), pack);
    let seen = (standing(place), Posture::default(), ViewLag::default());
    world.spawn((Player { seat }, player_body(), state, seen, InRound(round))).id()
}

/// Adds a zombie to a round.
pub fn spawn_zombie(world: &mut World, round: Entity, place: Place) -> Entity {
    let (slot, random) = world
        .get_mut::<Round>(round)
        .map_or((0, Rng::with_seed(0)), |mut round| (round.slot, round.random.fork()));
    // Zombies jostle those of their own round.
    let own = LayerMask(4 << slot);
    let layers = CollisionLayers::new(own, own | level::LAYER);
    world.spawn((zombie::body(random), standing(place), layers, InRound(round))).id()
}

/// Adds a crate's stock, or a bag, to a round.
pub fn spawn_container(
    world: &mut World,
    round: Entity,
    usable: Usable,
    items: Vec<Item>,
    is_bag: bool,
) -> Entity {
    let id = world.get_mut::<Round>(round).map_or(0, |mut round| {
        round.containers += 1;
        round.containers
    });
    let stock = Stock { capacity: CRATE_CAPACITY.max(items.len()), items };
    world.spawn((Container { id, is_bag }, usable, stock, InRound(round))).id()
}

/// Takes a player out of their round. If they were alive, their items stay behind in a bag.
pub fn drop_out(world: &mut World, player: Entity) {
    let mut players = world.query::<(&Player, &Fate, &Place, &Stock, &InRound)>();
    let Ok((&Player { seat }, &fate, &place, stock, &InRound(round))) = players.get(world, player)
    else {
        return;
    };
    let items = stock.items.clone();
    if fate == Fate::Alive && !items.is_empty() {
        let ground = world.resource::<Level>().free_place(place.position);
        let at = ground.unwrap_or(place.position) + place.up() * 0.25;
        spawn_container(world, round, Usable { at, radius: 0.45 }, items, true);
    }
    if let Some(mut roster) = world.get_mut::<Roster>(round)
        && let Some(score) = roster.0.get_mut(usize::from(seat))
    {
        score.fate = if fate == Fate::Alive { Fate::Left } else { fate };
    }
    world.despawn(player);
}

pub(super) fn keep_score(
    players: Query<(&Player, &Fate, &InRound), Changed<Fate>>,
    mut rosters: Query<&mut Roster>,
) {
    for (player, fate, round) in &players {
        if let Ok(mut roster) = rosters.get_mut(round.0)
            && let Some(score) = roster.0.get_mut(usize::from(player.seat))
        {
            score.fate = *fate;
        }
    }
}
