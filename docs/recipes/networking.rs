//! An authoritative server, with client-side prediction and reconciliation, over any transport.
//! Packets may be late, lost or out of order.

use std::collections::VecDeque;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use serde::{Deserialize, Serialize};

/// A prediction that is further off than this, in metres, is corrected.
const TOLERANCE: f32 = 0.01;
/// How many unanswered ticks the client keeps, which is the longest round trip that works.
const MAX_HISTORY: u64 = 64;
/// How many inputs the server keeps waiting. More would only add lag after a stall.
const MAX_QUEUE: usize = 8;

/// From the client: what the player did in one tick.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct PlayerInput {
    tick: u64,
    intent: WalkIntent,
    look: Look,
}

/// From the server: the walker after the input of one tick.
#[derive(Serialize, Deserialize)]
pub struct PlayerState {
    tick: u64,
    position: Vec3,
    walker: WalkerSave,
}

/// On the server, put this on each client's walker.
#[derive(Component, Default)]
pub struct RemotePlayer {
    /// Take this and send it to the client, as often as you like.
    pub outgoing: Option<PlayerState>,
    queue: VecDeque<PlayerInput>,
    received: u64,
    running: Option<u64>,
}

impl RemotePlayer {
    /// Call this with each packet from the client.
    pub fn receive(&mut self, inputs: impl IntoIterator<Item = PlayerInput>) {
        for input in inputs {
            if input.tick > self.received {
                self.received = input.tick;
                self.queue.push_back(input);
            }
        }
        self.queue.drain(..self.queue.len().saturating_sub(MAX_QUEUE));
    }
}

pub fn server_plugin(app: &mut App) {
    app.add_systems(FixedFirst, apply_inputs).add_systems(FixedLast, report_states);
}

/// One input in each tick, so a client can't speed itself up. Without one, the last input holds.
fn apply_inputs(mut players: Query<(&mut RemotePlayer, &mut WalkIntent, &mut Look)>) {
    for (mut remote, mut intent, mut look) in &mut players {
        let input = remote.queue.pop_front();
        remote.running = input.map(|input| input.tick);
        if let Some(input) = input {
            (*intent, *look) = (input.intent, input.look);
        }
    }
}

fn report_states(world: &mut World, players: &mut QueryState<(Entity, &RemotePlayer, &Position)>) {
    let states = players.iter(world).filter_map(|(player, remote, position)| {
        let (tick, walker) = (remote.running?, WalkerSave::capture(world, player).ok()?);
        Some((player, PlayerState { tick, position: position.0, walker }))
    });
    for (player, state) in Vec::from_iter(states) {
        world.get_mut::<RemotePlayer>(player).unwrap().outgoing = Some(state);
    }
}

/// On the client, insert this to predict the local player.
#[derive(Resource)]
pub struct Prediction {
    /// Send all of these in every packet, until the server has answered them. That makes up for loss.
    pub outgoing: Vec<PlayerInput>,
    /// Put each packet from the server here.
    pub incoming: Option<PlayerState>,
    player: Entity,
    tick: u64,
    /// For each unanswered tick: the predicted position, and the world to go back to.
    history: Vec<(u64, Vec3, TickSnapshot)>,
}

impl Prediction {
    pub fn new(player: Entity) -> Self {
        Self { outgoing: vec![], incoming: None, player, tick: 0, history: vec![] }
    }

    fn forget_until(&mut self, tick: u64) {
        self.outgoing.retain(|input| input.tick > tick);
        self.history.retain(|(then, ..)| *then > tick);
    }
}

pub fn client_plugin(app: &mut App) {
    let is_playing = resource_exists::<Prediction>;
    let is_live = not(resource_exists::<ReplayingTicks>);
    app.add_systems(FixedFirst, record_input.run_if(is_playing).run_if(is_live));
    app.add_systems(FixedLast, record_result.run_if(is_playing));
    app.add_systems(PreUpdate, reconcile.run_if(is_playing).after(MovementInputSystems::Read));
}

fn record_input(mut prediction: ResMut<Prediction>, walkers: Query<(&WalkIntent, &Look)>) {
    let Ok((&intent, &look)) = walkers.get(prediction.player) else { return };
    prediction.tick += 1;
    let tick = prediction.tick;
    prediction.outgoing.push(PlayerInput { tick, intent, look });
    prediction.forget_until(tick.saturating_sub(MAX_HISTORY));
}

fn record_result(world: &mut World, bodies: &mut QueryState<(Entity, &RigidBody)>) {
    let &Prediction { player, tick, .. } = world.resource();
    let Some(&Position(position)) = world.get(player) else { return };
    // A replay steps the whole world, so all that moves has to go back with the player.
    let moving = bodies.iter(world).filter(|(_, body)| !body.is_static());
    let snapshot = TickSnapshot::capture(world, moving.map(|(entity, _)| entity));
    world.resource_mut::<Prediction>().history.push((tick, position, snapshot));
}

fn reconcile(world: &mut World) {
    let mut prediction = world.resource_mut::<Prediction>();
    let Some(state) = prediction.incoming.take() else { return };
    // A packet that a newer one has overtaken is not in the history any more.
    let Some(index) = prediction.history.iter().position(|it| it.0 == state.tick) else { return };
    let (_, predicted, snapshot) = prediction.history.remove(index);
    prediction.forget_until(state.tick);
    if predicted.distance(state.position) <= TOLERANCE {
        return;
    }

    prediction.history.clear();
    let (player, inputs) = (prediction.player, prediction.outgoing.clone());
    // The devices have already written input that is newer than any tick. Keep it aside.
    let Ok((&intent, &look)) = world.query::<(&WalkIntent, &Look)>().get(world, player) else {
        return;
    };
    let correct = |world: &mut World| {
        if let Err(error) = state.walker.restore(world, player) {
            warn!("Can't take the server's state: {error}");
        }
    };
    snapshot.replay_with(world, inputs.len() as u32, |world, index| {
        if index == 0 {
            correct(world);
        }
        let input = inputs[index as usize];
        world.resource_mut::<Prediction>().tick = input.tick;
        world.entity_mut(player).insert((input.intent, input.look));
    });
    if inputs.is_empty() {
        correct(world);
    }
    world.entity_mut(player).insert((intent, look));
}
