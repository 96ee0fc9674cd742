//! A dense crowd that presses on one door.

use avian3d::prelude::*;
use bevy::prelude::*;

use crate::{
    Entry,
    controllers::Controller,
    ground::Ground,
    headless,
    planet_motion::Floor,
    race::{TIMED, WARM_UP},
    route::Route,
};

/// Between the centres of neighbours at the start, in metres. They are 0.6 m wide.
const SPACING: f32 = 0.7;
const DOOR_WIDTH: f32 = 1.6;
/// Half the side of the floor.
const EXTENT: f32 = 100.0;

/// The crowd fills half a disc at −Z, and all head for the door at the origin.
pub(crate) fn entry(count: usize) -> Entry {
    let mut app = headless(|app| {
        Controller::Ours.install(app, Ground::Flat, true);
        app.add_systems(FixedPreUpdate, head_for_door);
    });
    let world = app.world_mut();
    let floor = Collider::cuboid(2.0 * EXTENT, 2.0, 2.0 * EXTENT);
    world.spawn((Floor, RigidBody::Static, floor, Transform::from_xyz(0.0, -1.0, 0.0)));
    for side in [-0.5, 0.5] {
        let place = Transform::from_xyz(side * (EXTENT + DOOR_WIDTH), 3.0, 0.0);
        world.spawn((RigidBody::Static, Collider::cuboid(EXTENT, 6.0, 1.0), place));
    }
    let rings = (2_u16..).flat_map(|ring| {
        let places = (f32::from(ring) * std::f32::consts::PI) as u16;
        (0..=places).map(move |place| {
            let direction = Vec2::from_angle(f32::from(place) / f32::from(ring));
            vec3(direction.x, 0.0, -direction.y) * (SPACING * f32::from(ring)) - Vec3::Z
        })
    });
    for start in rings.take(count) {
        Controller::Ours.spawn(world, Ground::Flat, Route::straight(start, Vec3::Z));
    }

    let inspect = |world: &mut World, tick: u32| {
        if tick + 1 < WARM_UP + TIMED {
            return Ok(());
        }
        let mut all = world.query_filtered::<&Position, With<Route>>();
        if all.iter(world).any(|position| position.y < 0.0) {
            Err("a character is under the floor".into())
        } else if all.iter(world).all(|position| position.z < 1.0) {
            Err("nobody got through".into())
        } else {
            Ok(())
        }
    };
    Entry { app, inspect: Box::new(inspect) }
}

fn head_for_door(mut all: Query<(&Position, &mut Route)>) {
    for (position, mut route) in &mut all {
        let ahead = if position.z < -0.5 { -position.with_y(0.0) } else { Vec3::Z };
        route.forward = ahead.normalize();
    }
}
