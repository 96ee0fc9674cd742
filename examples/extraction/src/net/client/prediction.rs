//! Moves the player's own walker at once, and again from the server's state when the two differ.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use lightyear::prelude::{
    client::input::InputSystems,
    input::native::{ActionState, InputMarker},
    *,
};

use crate::rules::{Controls, Player, RuleSystems, player_body};

/// A second: more than any playable round trip.
const LONGEST_ROLLBACK: u16 = 64;

/// The look and intent from before a rollback. Devices write those in every frame, so they are newer
/// than any tick.
#[derive(Component, Default)]
struct Live(Look, WalkIntent);

/// Rolls back what lasts from tick to tick, though the server has no say in it.
struct LocalState<'a>(&'a mut App);

impl RollbackList for LocalState<'_> {
    fn roll_back<T: RollbackState>(&mut self, role: RollbackRole) {
        if role == RollbackRole::Local {
            self.0.local_rollback::<T>();
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    let rollback_policy = RollbackPolicy { max_rollback_ticks: LONGEST_ROLLBACK, ..default() };
    // Controls are sent early enough for the next packets to make up for two lost ones.
    let early = SyncConfig { jitter_margin: 3.0, ..default() };
    app.insert_resource(PredictionManager { rollback_policy, ..default() })
        .insert_resource(InputTimelineConfig::default().with_sync_config(early));

    list_rollback_state(&mut LocalState(app));

    app.add_systems(
        PreUpdate,
        (
            embody.after(ReplicationSystems::Receive).before(RollbackSystems::Check),
            begin_replay.in_set(RollbackSystems::Prepare),
            end_replay.in_set(RollbackSystems::EndRollback),
        ),
    )
    .add_systems(
        FixedPreUpdate,
        hand_over_controls.after(RuleSystems::Gather).in_set(InputSystems::WriteClientInputs),
    );
}

fn embody(
    players: Query<
        Entity,
        (With<Player>, With<Predicted>, With<WalkerState>, With<Position>, Without<Walker>),
    >,
    mut commands: Commands,
) {
    for player in &players {
        let input = (InputMarker::<Controls>::default(), ActionState::<Controls>::default());
        commands.entity(player).insert((player_body(), input, Live::default()));
    }
}

fn hand_over_controls(mut players: Query<(&Controls, &mut ActionState<Controls>)>) {
    for (controls, mut input) in &mut players {
        input.0 = *controls;
    }
}

fn begin_replay(mut players: Query<(&Look, &WalkIntent, &mut Live)>, mut commands: Commands) {
    commands.insert_resource(ReplayingTicks);
    for (look, intent, mut live) in &mut players {
        *live = Live(*look, *intent);
    }
}

fn end_replay(mut players: Query<(&mut Look, &mut WalkIntent, &Live)>, mut commands: Commands) {
    commands.remove_resource::<ReplayingTicks>();
    for (mut look, mut intent, live) in &mut players {
        (*look, *intent) = (live.0, live.1);
    }
}
