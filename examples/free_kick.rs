//! Bend a ball round a wall. The solver aims, the arrows move the target and set the curl, and
//! Space kicks.

use avian3d::prelude::*;
use bevy::{color::palettes::tailwind::*, prelude::*};
use bevy_planetwalk::prelude::*;

#[derive(Resource)]
struct Kick {
    target: Vec3,
    curl: f32,
    looks: (Mesh3d, MeshMaterial3d<StandardMaterial>),
}

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugins::default(), MagnusProjectilePlugin))
        .add_systems(Startup, setup)
        .add_systems(Update, aim_and_kick)
        .run()
}

fn aim_and_kick(
    mut kick: ResMut<Kick>,
    predictor: BallPredictor,
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    mut gizmos: Gizmos,
    mut commands: Commands,
) {
    let axis = |less, more| {
        (f32::from(keys.pressed(more)) - f32::from(keys.pressed(less))) * time.delta_secs()
    };
    kick.target.x =
        (kick.target.x + 3.0 * axis(KeyCode::ArrowLeft, KeyCode::ArrowRight)).clamp(-3.4, 3.4);
    kick.curl = (kick.curl + 50.0 * axis(KeyCode::ArrowDown, KeyCode::ArrowUp)).clamp(-70.0, 70.0);

    let straight =
        Launch::new(Vec3::new(kick.target.x, 4.0, -24.0), 28.0, Spin::curl_right(kick.curl));
    // Kicked balls pass through one another, and so are never in the way.
    let layers = CollisionLayers::new(2, 1);
    let mut shot = BallShot {
        layers,
        max_time: 2.0,
        ..BallShot::new(Ball::football(), Vec3::Y * 0.12, straight)
    };
    let aimed = predictor.aim(&shot, kick.target, AimArc::Low);
    shot.launch = aimed.unwrap_or(straight);

    let color = if aimed.is_ok() { YELLOW_300 } else { RED_500 };
    gizmos.linestrip(predictor.predict(&shot).line(), color);
    gizmos.circle(kick.target, 0.3, color);
    if keys.just_pressed(KeyCode::Space) {
        commands.spawn((
            shot.bundle(),
            BallLifetime(6.0),
            TransformInterpolation,
            kick.looks.clone(),
        ));
    }
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let mut looks = |mesh: Mesh, color: Srgba| {
        (Mesh3d(meshes.add(mesh)), MeshMaterial3d(materials.add(Color::from(color))))
    };
    for (from, to, color) in [
        ([-60.0, -1.0, -80.0], [60.0, 0.0, 20.0], GREEN_700),
        ([-1.6, 0.0, -9.5], [0.4, 2.6, -9.15], RED_700),
        ([-3.8, 0.0, -24.1], [-3.66, 2.44, -24.0], GRAY_50),
        ([3.66, 0.0, -24.1], [3.8, 2.44, -24.0], GRAY_50),
        ([-3.8, 2.44, -24.1], [3.8, 2.58, -24.0], GRAY_50),
    ] {
        let (from, to) = (Vec3::from(from), Vec3::from(to));
        let shape = Cuboid::from_corners(from, to);
        commands.spawn((
            RigidBody::Static,
            Collider::from(shape),
            Transform::from_translation(from.midpoint(to)),
            looks(shape.into(), color),
        ));
    }
    let ball = looks(Sphere::new(Ball::football().radius).into(), GRAY_50);
    commands.insert_resource(Kick { target: Vec3::new(0.0, 1.8, -24.0), curl: -60.0, looks: ball });

    let sun = DirectionalLight { shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::default().looking_to(Vec3::new(-1.0, -2.0, -1.0), Vec3::Y)));
    commands.spawn((
        Camera3d::default(),
        Transform::from_xyz(1.0, 3.5, 7.0).looking_at(Vec3::NEG_Z * 14.0, Vec3::Y),
    ));
    commands.spawn(Text::new("Left, right: target   Up, down: curl   Space: kick"));
}
