//! Times the library's own stages, apart from avian's step.

use std::time::Instant;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

use crate::{
    controllers::Controller,
    ground::Ground,
    race::{Timings, WARM_UP},
    walkers::{self, Doing},
};

#[derive(Resource)]
struct Stopwatch {
    started: Instant,
    seconds: f64,
}

/// The stages' time in each tick for a crowd on hills, and the bits of every final position.
pub fn time_stages(count: usize) -> (Timings, Vec<u32>) {
    use WalkerSystems::*;
    let mut app = walkers::entry(Controller::Ours, Ground::Hills, count, Doing::Moving).app;
    let start = |mut watch: ResMut<Stopwatch>| watch.started = Instant::now();
    let stop =
        |mut watch: ResMut<Stopwatch>| watch.seconds += watch.started.elapsed().as_secs_f64();
    app.insert_resource(Stopwatch { started: Instant::now(), seconds: 0.0 }).add_systems(
        FixedPostUpdate,
        (
            start.after(PhysicsSystems::Prepare).before(Prepare),
            stop.after(Move).before(PhysicsSystems::StepSimulation),
            start.after(PhysicsSystems::StepSimulation).before(GravitySystems::FollowCarriers),
            stop.after(Pose).before(PhysicsSystems::Writeback),
            start.after(PhysicsSystems::Writeback).before(GravitySystems::Events),
            stop.after(Events),
        ),
    );
    let ticks = (0..3 * WARM_UP).map(|_| {
        app.update();
        std::mem::take(&mut app.world_mut().resource_mut::<Stopwatch>().seconds)
    });
    let timings = Timings::new(ticks.collect::<Vec<_>>().split_off(WARM_UP as usize));
    let world = app.world_mut();
    // Sorted, because a query's order is no part of the result.
    let mut positions: Vec<_> = world.query::<(Entity, &Position)>().iter(world).collect();
    positions.sort_by_key(|(entity, _)| *entity);
    let coordinates = positions.iter().flat_map(|(_, position)| position.to_array());
    (timings, coordinates.map(f32::to_bits).collect())
}
