//! A golf shot on a flat world, with only `MagnusProjectilePlugin` and no default features.

use std::time::Duration;

use avian3d::prelude::*;
use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_planetwalk::prelude::*;

fn main() -> AppExit {
    App::new()
        .add_plugins((MinimalPlugins, TransformPlugin))
        .add_plugins((PhysicsPlugins::default(), MagnusProjectilePlugin))
        // As fast as the computer can.
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(50)))
        .add_systems(Startup, tee_off)
        .add_observer(measure_carry)
        .run()
}

fn tee_off(mut commands: Commands) {
    let fairway = Collider::cuboid(600.0, 1.0, 600.0);
    commands.spawn((RigidBody::Static, fairway, Transform::from_xyz(0.0, -0.5, 0.0)));
    let drive = Launch::new(Vec3::new(0.0, 0.19, -1.0), 75.0, Spin::backspin(270.0));
    commands.spawn((Ball::golf(), drive, Transform::from_xyz(0.0, 0.05, 0.0)));
}

fn measure_carry(impact: On<BallImpact>, mut exit: MessageWriter<AppExit>) {
    let carry = impact.hit.point.length();
    println!("carried {carry:.0} m");
    exit.write(if (220.0..280.0).contains(&carry) { AppExit::Success } else { AppExit::error() });
}
