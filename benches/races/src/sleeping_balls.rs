//! Balls asleep on a floor, with or without one body that moves far away.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

use crate::{Entry, headless, race::WARM_UP};

pub(crate) fn entry(count: usize, has_moving_body: bool) -> Entry {
    let mut app = headless(|app| _ = app.add_plugins(MagnusProjectilePlugin));
    let world = app.world_mut();
    let floor = Collider::cuboid(400.0, 2.0, 400.0);
    world.spawn((RigidBody::Static, floor, Transform::from_xyz(0.0, -1.0, 0.0)));
    let row = count.isqrt();
    for index in 0..count {
        let ball = Ball::football();
        let pose = Transform::from_xyz((index / row) as f32, ball.radius, (index % row) as f32);
        world.spawn((ball, pose));
    }
    if has_moving_body {
        world.spawn((
            RigidBody::Kinematic,
            Collider::cuboid(1.0, 1.0, 1.0),
            Transform::from_xyz(1000.0, 0.0, 0.0),
            LinearVelocity(Vec3::X),
        ));
    }
    // Falling asleep takes a part of the warm-up and may take more, so the balls get a second one.
    (0..WARM_UP).for_each(|_| app.update());
    let inspect = |world: &mut World, tick: u32| {
        let mut awake = world.query_filtered::<(), (With<Ball>, Without<Sleeping>)>();
        let is_wrong = tick >= WARM_UP && awake.iter(world).next().is_some();
        if is_wrong { Err("a ball is awake".into()) } else { Ok(()) }
    };
    Entry { app, inspect: Box::new(inspect) }
}
