//! A client that rolls a crowd back by eight ticks in every frame, and simulates them again.

use std::collections::VecDeque;

use avian3d::prelude::*;
use bevy::{app::FixedMain, prelude::*};
use bevy_planetwalk::prelude::*;

use crate::{
    Entry,
    controllers::Controller,
    ground::Ground,
    route::Route,
    walkers::{self, Doing},
};

const DEPTH: usize = 8;

/// The state after one tick.
struct Saved {
    snapshot: TickSnapshot,
    /// The steering state stands in for the inputs that a game would keep.
    routes: Vec<(Entity, Route)>,
}

/// Set once a replay has ended anywhere but where the original ticks did.
#[derive(Resource)]
struct Diverged;

/// Each update is one new tick, a snapshot, a restore, and the replayed ticks.
pub(crate) fn entry(count: usize) -> Entry {
    let Entry { mut app, mut inspect } =
        walkers::entry(Controller::Ours, Ground::Hills, count, Doing::Moving);
    app.add_systems(Update, roll_back);
    let inspect = move |world: &mut World, tick: u32| {
        if world.contains_resource::<Diverged>() {
            return Err("a replay has diverged".into());
        }
        inspect(world, tick)
    };
    Entry { app, inspect: Box::new(inspect) }
}

fn roll_back(
    world: &mut World,
    walkers: &mut QueryState<(Entity, &Route, &Position)>,
    mut history: Local<VecDeque<Saved>>,
) {
    let (routes, positions): (Vec<_>, Vec<_>) =
        walkers.iter(world).map(|(entity, route, position)| ((entity, *route), position.0)).unzip();
    let entities: Vec<Entity> = routes.iter().map(|(entity, _)| *entity).collect();
    let snapshot = TickSnapshot::capture(world, entities.iter().copied());
    history.push_back(Saved { snapshot, routes });
    if history.len() <= DEPTH {
        return;
    }
    let Some(oldest) = history.pop_front() else {
        return;
    };
    // The next tick would take the step from the interpolated `Transform` to the replayed one for
    // a move by the game, and add it to the position. So the interpolated one is put back.
    let shown: Vec<(Entity, Transform)> =
        entities.iter().filter_map(|&entity| Some((entity, *world.get(entity)?))).collect();
    oldest.snapshot.restore(world);
    for (entity, route) in oldest.routes {
        world.entity_mut(entity).insert(route);
    }
    world.insert_resource(ReplayingTicks);
    (0..DEPTH).for_each(|_| world.run_schedule(FixedMain));
    world.remove_resource::<ReplayingTicks>();
    world.insert_batch(shown);
    let replayed = entities.iter().filter_map(|entity| Some(world.get::<Position>(*entity)?.0));
    if !replayed.eq(positions) {
        world.insert_resource(Diverged);
    }
}
