//! Bakes of whole planets, and a crowd of navigators.

use std::time::Instant;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

use crate::{
    Entry,
    controllers::{Controller, SPEED},
    course::Course,
    ground::Ground,
    headless,
    race::{TIMED, WARM_UP},
    random_vector,
};

/// What a bake took.
pub struct Bake {
    /// All of it, and its longest frame at the default budget.
    pub seconds: f64,
    /// See `seconds`.
    pub longest_frame: f64,
    /// The frames that it was spread over.
    pub frames: u32,
    /// The size of its graph.
    pub nodes: usize,
}

/// An app with the hilly planet that has room for `count` walkers, and the area to bake on it.
pub fn planet_to_bake(count: usize) -> (App, NavArea) {
    let course = Course::new(Ground::Hills, count);
    let mut app = headless(|app| _ = app.add_plugins(NavigationPlugin));
    course.spawn(app.world_mut());
    app.update();
    (app, NavArea::sphere(course.radius + 10.0))
}

/// Bakes an area frame by frame.
pub fn time_bake((mut app, area): (App, NavArea)) -> Bake {
    let (area, mut bake) = (
        app.world_mut().spawn(area).id(),
        Bake { seconds: 0.0, longest_frame: 0.0, frames: 0, nodes: 0 },
    );
    while matches!(app.world().get(area), Some(NavAreaStatus::Baking(_))) {
        let start = Instant::now();
        app.update();
        let seconds = start.elapsed().as_secs_f64();
        (bake.seconds, bake.longest_frame) =
            (bake.seconds + seconds, bake.longest_frame.max(seconds));
        bake.frames += 1;
    }
    Bake { nodes: app.world().get(area).map_or(0, NavGraph::node_count), ..bake }
}

/// Walkers on hills that collide, and that each go to random goals up to about 60 m away, one after another.
pub(crate) fn navigators(count: usize) -> Entry {
    let course = Course::new(Ground::Hills, count);
    let mut app = headless(|app| _ = app.add_plugins(PlanetWalkPlugins::default()));
    course.spawn(app.world_mut());
    app.update();
    let world = app.world_mut();
    let area = world.spawn(NavArea::sphere(course.radius + 10.0)).id();
    let graph = NavGraph::bake(world, area).expect("the planet is within the limits");
    world.entity_mut(area).insert(graph);
    for &route in &course.routes {
        let walker = Controller::Ours.spawn(world, Ground::Hills, route);
        world.entity_mut(walker).insert(Navigator::default());
    }
    let mut random = fastrand::Rng::with_seed(1);
    app.add_systems(
        FixedUpdate,
        move |mut all: Query<(&Position, &NavigatorState, &mut Navigator)>| {
            for (position, state, mut navigator) in &mut all {
                if !matches!(state.status(), NavStatus::Moving | NavStatus::Planning) {
                    let near = (position.0 + 50.0 * random_vector(&mut random)).normalize()
                        * course.radius;
                    navigator.goal = NavGoal::Point(course.under(near).0);
                }
            }
        },
    );
    // The first goals are all set at once. Later ones come as in a game.
    (0..WARM_UP).for_each(|_| app.update());
    let inspect = move |world: &mut World, tick: u32| {
        let speeds =
            world.query::<&WalkerMotion>().iter(world).map(|it| it.velocity.length()).sum::<f32>();
        match speeds / (count as f32 * SPEED) {
            fraction if fraction < 0.9 && (WARM_UP..WARM_UP + TIMED).contains(&tick) => {
                Err(format!("they go at {fraction:.2} of their speed"))
            }
            _ => Ok(()),
        }
    };
    Entry { app, inspect: Box::new(inspect) }
}
