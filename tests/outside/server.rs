//! A headless server whose walkers are driven by code, from the equator of a planet to its pole.

use avian3d::prelude::*;
use bevy::{app::ScheduleRunnerPlugin, prelude::*};
use bevy_planetwalk::prelude::*;

const POLE: Vec3 = Vec3::new(0.0, -20.9, 0.0);

fn main() -> AppExit {
    let pace = ScheduleRunnerPlugin::run_loop(Time::<Fixed>::default().timestep());
    App::new()
        .add_plugins((MinimalPlugins.set(pace), TransformPlugin))
        .add_plugins((PhysicsPlugins::default(), PlanetWalkPlugins::default()))
        .add_systems(Startup, setup)
        .add_systems(FixedUpdate, steer)
        .add_systems(Update, stop)
        .run()
}

fn setup(mut commands: Commands) {
    commands.spawn((RigidBody::Static, Collider::sphere(20.0), GravityField::planet(20.0, 9.81)));
    for side in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
        commands.spawn((Walker::default(), Transform::from_translation(side * 21.0)));
    }
}

fn steer(mut walkers: Query<(&Position, &mut WalkIntent)>) {
    for (position, mut intent) in &mut walkers {
        intent.walk_toward(POLE - position.0);
    }
}

fn stop(
    walkers: Query<&Position, With<Walker>>,
    time: Res<Time>,
    mut exit: MessageWriter<AppExit>,
) {
    if walkers.iter().all(|position| position.distance(POLE) < 2.0) {
        println!("all at the pole after {:.1} s", time.elapsed_secs());
        exit.write(AppExit::Success);
    } else if time.elapsed_secs() > 10.0 {
        exit.write(AppExit::error());
    }
}
