//! A crowd on a course.

use avian3d::prelude::*;
use bevy::prelude::*;

use crate::{
    Entry, controllers::Controller, course::Course, ground::Ground, headless, planet_motion,
    referee::Referee,
};

/// What a crowd does.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Doing {
    Idle,
    Moving,
    /// Moving, and colliding with each other too.
    Colliding,
}

pub(crate) fn entry(controller: Controller, ground: Ground, count: usize, doing: Doing) -> Entry {
    let course = Course::new(ground, count);
    let mut app = headless(|app| {
        controller.install(app, ground, doing != Doing::Idle);
        if ground == Ground::Orbiting {
            app.add_systems(FixedPreUpdate, planet_motion::follow_orbit);
        }
    });
    let world = app.world_mut();
    course.spawn(world);
    for &route in &course.routes {
        let character = controller.spawn(world, ground, route);
        if doing != Doing::Colliding {
            world.entity_mut(character).insert(CollisionLayers::new(2, 1));
        }
    }
    if controller == Controller::Bare {
        return Entry::unchecked(app);
    }
    let mut referee = Referee::new(course, doing, controller.standing_height());
    Entry { app, inspect: Box::new(move |world, tick| referee.inspect(world, tick)) }
}
