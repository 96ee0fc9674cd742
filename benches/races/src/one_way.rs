//! Walkers on a mesh that is either a one-way platform or solid.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

use crate::{
    Entry,
    controllers::Controller,
    course::Course,
    ground::{Ground, grid_mesh},
    headless,
    planet_motion::Floor,
    random_vector,
    referee::Referee,
    route::Route,
    walkers::Doing,
};

/// 5,000 triangles, on a square of 100 m.
const CELLS: u32 = 50;
const CELL_SIDE: f32 = 2.0;

pub(crate) fn entry(count: usize, is_one_way: bool) -> Entry {
    let mut app = headless(|app| Controller::Ours.install(app, Ground::Flat, true));
    let world = app.world_mut();
    let floor = grid_mesh(CELLS, CELL_SIDE, |_| 0.0);
    let mut platform = world.spawn((Floor, RigidBody::Static, floor.clone(), Transform::IDENTITY));
    if is_one_way {
        platform.insert(OneWayPlatform);
    }
    let random = &mut fastrand::Rng::with_seed(1);
    for _ in 0..count {
        let [start, heading] = [(); 2].map(|()| random_vector(random).with_y(0.0));
        let route = Route::winding(20.0 * start, heading.normalize(), random);
        let walker = Controller::Ours.spawn(world, Ground::Flat, route);
        world.entity_mut(walker).insert(CollisionLayers::new(2, 1));
    }
    let course =
        Course { ground: Ground::Flat, radius: 0.0, floor, obstacles: vec![], routes: vec![] };
    let mut referee = Referee::new(course, Doing::Moving, Controller::Ours.standing_height());
    Entry { app, inspect: Box::new(move |world, tick| referee.inspect(world, tick)) }
}
