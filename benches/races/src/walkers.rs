//! A crowd on a course, and the checks that make its run count.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

use crate::{
    Entry, G, TICK,
    controllers::{Controller, SPEED},
    course::{Course, Ground, Route},
    headless,
    race::{TIMED, WARM_UP},
};

pub(crate) fn entry(controller: Controller, ground: Ground, count: usize, moving: bool) -> Entry {
    let course = Course::new(ground, count);
    let mut app = headless(|app| controller.install(app, ground, f32::from(moving)));
    let world = app.world_mut();
    let mut floor = world.spawn((RigidBody::Static, course.floor.clone(), Transform::IDENTITY));
    if ground != Ground::Flat {
        floor.insert(GravityField::planet(course.radius, G));
    }
    for (collider, pose) in &course.obstacles {
        world.spawn((RigidBody::Static, collider.clone(), *pose));
    }
    for &route in &course.routes {
        controller.spawn(world, ground, route);
    }

    // Where each was last, and how far it has come along its route.
    let mut progress = bevy::ecs::entity::EntityHashMap::<(Vec3, f32)>::default();
    let commanded = SPEED * TICK.as_secs_f32() * TIMED as f32;
    let inspect = move |world: &mut World, tick: u32| {
        if tick + 1 < WARM_UP || !(tick + 1).is_multiple_of(16) {
            return Ok(());
        }
        for (entity, route, position) in world.query::<(Entity, &Route, &Position)>().iter(world) {
            let up = ground.up(position.0);
            let (last, covered) = progress.entry(entity).or_insert((position.0, 0.0));
            *covered +=
                (position.0 - std::mem::replace(last, position.0)).dot(route.left.cross(up));
            let height = (position.0 - course.under(position.0).0).dot(up);
            if !(0.5..4.0).contains(&height) {
                return Err(format!("a character is {height:.2} m over the ground"));
            }
            if tick + 1 == WARM_UP + TIMED
                && (*covered / commanded - f32::from(moving)).abs() > 0.05
            {
                return Err(format!("a character covered {covered:.2} m"));
            }
        }
        Ok(())
    };
    Entry { app, inspect: Box::new(inspect) }
}
