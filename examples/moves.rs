//! Every built-in move, side by side on a small planet with an ocean.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

const HELP: &str = "\
Yellow: walk in to climb.   Grey: jump at it to mantle.   Blue: boots walk up it.
Green: jump through, and Ctrl + Space to drop.   Red: slide down, and jump off.
Pink: a zip line to the sea.   Hold Space to fly; Q and E roll, and X brakes.";
const SEA_LEVEL: f32 = 34.0;
/// The height of the island's top above the planet's centre.
const ISLAND: f32 = 34.2;
const METAL: LayerMask = LayerMask(1 << 1);

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugins::default(), PlanetWalkPlugins::default()))
        .add_systems(Startup, (build_level, spawn_player))
        .add_systems(Update, show_mode)
        .run()
}

fn spawn_player(mut commands: Commands, assets: Res<AssetServer>) {
    let player = commands
        .spawn((
            Walker { facing: Facing::Movement, ..default() },
            WalkAction::default_input_map(),
            (Swim::default(), Climb::default(), Mantle::default(), Jetpack::default()),
            (WallSlide::default(), WallJump::default(), WallWalk { layers: METAL, ..default() }),
            Transform::from_xyz(0.0, ISLAND + 1.0, 2.0),
            looks(&assets, Capsule3d::new(0.3, 1.2), Color::srgb(0.95, 0.5, 0.1)),
        ))
        .id();
    commands.spawn((
        Camera3d::default(),
        ChaseCam { distance: 8.0, ..default() },
        CameraOf(player),
    ));
    commands.spawn(Text::default());
}

/// An animation would choose its clip in the same way.
fn show_mode(player: Single<(&WalkerMotion, &Immersion)>, mut text: Single<&mut Text>) {
    let (motion, immersion) = *player;
    let mode = motion.mode.as_ref().map_or("walk", WalkMode::name);
    let under = if immersion.is_under { ", under water" } else { "" };
    text.0 = format!("{HELP}\n\n{mode}{under}");
}

fn looks(assets: &AssetServer, shape: impl Into<Mesh>, color: Color) -> impl Bundle {
    (Mesh3d(assets.add(shape.into())), MeshMaterial3d(assets.add(StandardMaterial::from(color))))
}

fn build_level(mut commands: Commands, assets: Res<AssetServer>) {
    let ball = |radius| Sphere::new(radius).mesh().uv(96, 48);
    commands.spawn((
        (RigidBody::Static, Collider::sphere(30.0), GravityField::planet(30.0, 9.81)),
        looks(&assets, ball(30.0), Color::srgb(0.8, 0.7, 0.45)),
        children![(
            WaterVolume::ocean(SEA_LEVEL),
            looks(&assets, ball(SEA_LEVEL), Color::srgba(0.1, 0.45, 0.7, 0.7)),
        )],
    ));

    // A box that stands on the island, and is turned to that place's up.
    let block = |[x, y, z]: [f32; 3], size: [f32; 3], [red, green, blue]: [f32; 3]| {
        let shape = Cuboid::from_size(Vec3::from(size));
        let turn = Transform::from_rotation(Quat::from_scaled_axis(vec3(z, 0.0, -x) / ISLAND));
        let pose = turn * Transform::from_xyz(0.0, ISLAND + y + 0.5 * size[1], 0.0);
        (
            RigidBody::Static,
            Collider::from(shape),
            pose,
            looks(&assets, shape, Color::srgb(red, green, blue)),
        )
    };
    for (x, z) in (-3..=3_i8).flat_map(|x| (-2..=2_i8).map(move |z| (f32::from(x), f32::from(z)))) {
        let shade = 0.55 + 0.04 * f32::rem_euclid(x + z, 2.0);
        commands.spawn(block([4.0 * x, -4.5, 4.0 * z], [4.1, 4.5, 4.1], [0.4, shade, 0.3]));
    }
    commands.spawn((Climbable, block([0.0, -0.2, -6.0], [3.0, 6.0, 3.0], [0.9, 0.75, 0.2])));
    commands.spawn(block([-4.5, -0.2, -4.0], [2.5, 2.1, 2.5], [0.6, 0.6, 0.6]));
    let metal = CollisionLayers::new(METAL | LayerMask::DEFAULT, LayerMask::ALL);
    commands.spawn((metal, block([-9.0, -0.2, -4.0], [3.0, 5.0, 3.0], [0.3, 0.4, 0.8])));
    for height in [0.9, 1.9, 2.9] {
        commands
            .spawn((OneWayPlatform, block([4.5, height, -4.0], [2.5, 0.1, 2.5], [0.2, 0.8, 0.4])));
    }
    for x in [8.0, 10.5] {
        commands.spawn(block([x, -0.2, -4.0], [0.4, 8.0, 4.0], [0.8, 0.25, 0.2]));
    }
    let star = block([0.0, 6.2, -7.0], [0.6, 0.6, 0.6], [1.0, 0.4, 0.8]);
    commands.spawn((star, Sensor, CollisionEventsEnabled)).observe(ride_zip_line);
    for (x, density) in [(-3.0, 200.0), (0.0, 700.0), (3.0, 2600.0)] {
        let prop = block([x, 2.0, 13.0], [1.2, 0.6, 1.2], [0.6, 0.4, 0.2]);
        commands.spawn(prop).insert((
            RigidBody::Dynamic,
            ColliderDensity(density),
            TransformInterpolation,
        ));
    }

    let sun = DirectionalLight { illuminance: 5000.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::default().looking_to(vec3(-0.6, -2.0, -1.0), Vec3::Y)));
    commands.insert_resource(GlobalAmbientLight { brightness: 600.0, ..default() });
}

fn ride_zip_line(
    touch: On<CollisionStart>,
    walkers: Query<(), With<Walker>>,
    mut commands: Commands,
) {
    if walkers.contains(touch.collider2) {
        let way = |along: f32| vec3(0.0, 0.5 - 4.0 * along - 7.0 * along * along, -22.0 * along);
        let line = FollowCurve::new(FunctionCurve::new(Interval::UNIT, way)).on(touch.collider1);
        commands.entity(touch.collider2).insert(line);
    }
}
