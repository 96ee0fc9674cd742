//! A body camera in an alley, with a torch on the gaze and a weapon drawn by a second camera.
//! Q and E lean, the left button fires, and the right one aims.

#[path = "../docs/recipes/aim_down_sights.rs"]
mod aim_down_sights;

use avian3d::prelude::*;
use bevy::{camera::visibility::RenderLayers, prelude::*};
use bevy_planetwalk::prelude::*;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugins::default(), PlanetWalkPlugins::default()))
        .add_plugins(aim_down_sights::plugin)
        .add_systems(Startup, setup)
        .add_systems(Update, fire)
        .run()
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let mut looks = |shape: Cuboid, color: Color| {
        (Mesh3d(meshes.add(shape)), MeshMaterial3d(materials.add(color)))
    };
    let floor = Cuboid::new(200.0, 1.0, 200.0);
    let pose = Transform::from_xyz(0.0, -0.5, 0.0);
    commands.spawn((
        RigidBody::Static,
        Collider::from(floor),
        pose,
        looks(floor, Color::srgb(0.4, 0.4, 0.4)),
    ));
    for index in 0..36_u8 {
        let house = Cuboid::new(4.0, 4.0, 4.0);
        let pose = Transform::from_xyz(
            7.0 * f32::from(index % 6) - 17.5,
            2.0,
            -7.0 * f32::from(index / 6) - 4.0,
        );
        commands.spawn((
            RigidBody::Static,
            Collider::from(house),
            pose,
            looks(house, Color::hsl(37.0 * f32::from(index), 0.4, 0.6)),
        ));
    }
    let moon = DirectionalLight { illuminance: 900.0, ..default() };
    commands.spawn((
        moon,
        RenderLayers::from_layers(&[0, 1]),
        Transform::default().looking_to(Vec3::new(-1.0, -2.0, -1.5), Vec3::Y),
    ));

    let player = commands
        .spawn((
            Walker::default(),
            WalkAction::default_input_map(),
            aim_down_sights::Aiming::default(),
            Transform::from_xyz(0.0, 1.0, 0.0),
        ))
        .id();
    let torch = SpotLight { intensity: 2e6, range: 40.0, outer_angle: 0.4, ..default() };
    // The weapon has a camera of its own, so that it never goes into a wall.
    let weapon_camera = (
        Camera3d::default(),
        Camera { order: 1, clear_color: ClearColorConfig::None, ..default() },
        RenderLayers::layer(1),
    );
    let weapon = (
        looks(Cuboid::new(0.04, 0.06, 0.5), Color::srgb(0.5, 0.3, 0.15)),
        RenderLayers::layer(1),
        Transform::from_xyz(0.12, -0.14, -0.5),
    );
    commands.spawn((
        Camera3d::default(),
        BodyCam::default(),
        CameraOf(player),
        RecordingOverlay { label: "UNIT 7".into(), ..default() },
        // The torch and the weapon answer the mouse at once, and the picture follows them.
        children![weapon_camera, (RigAnchor::Gaze, children![torch, weapon])],
    ));
}

fn fire(
    mouse: Res<ButtonInput<MouseButton>>,
    blocks: Res<InputBlocks>,
    mut shake: Single<&mut CameraShake>,
) {
    if mouse.just_pressed(MouseButton::Left) && !blocks.mutes_actions() {
        shake.kick(Vec3::X * 0.04, Vec3::Z * 0.03);
    }
}
