//! A crowd on a course, and the checks that make its run count.

use avian3d::prelude::*;
use bevy::prelude::*;

use crate::{
    Entry, TICK,
    controllers::{Controller, SPEED},
    course::{Course, Ground, Route},
    headless,
    race::{TIMED, WARM_UP},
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
    let (course, moving) = (Course::new(ground, count), doing != Doing::Idle);
    let mut app = headless(|app| controller.install(app, ground, f32::from(moving)));
    let world = app.world_mut();
    course.spawn(world);
    for &route in &course.routes {
        let character = controller.spawn(world, ground, route);
        if doing != Doing::Colliding {
            world.entity_mut(character).insert(CollisionLayers::new(2, 1));
        }
    }
    if controller == Controller::Bare {
        return Entry { app, inspect: Box::new(|_, _| Ok(())) };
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
            // Those who bump into each other get less far.
            if tick + 1 == WARM_UP + TIMED
                && doing != Doing::Colliding
                && (*covered / commanded - f32::from(moving)).abs() > 0.05
            {
                return Err(format!("a character covered {covered:.2} m"));
            }
        }
        let mean =
            progress.values().map(|(_, covered)| covered / commanded).sum::<f32>() / count as f32;
        if tick + 1 == WARM_UP + TIMED && (mean - f32::from(moving)).abs() > 0.05 {
            return Err(format!("they covered {mean:.2} of the way"));
        }
        Ok(())
    };
    Entry { app, inspect: Box::new(inspect) }
}
