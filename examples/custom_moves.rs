//! The moves from `docs/recipes.md` on one character, and a jetpack to start a move of your own from.

#[path = "../docs/recipes"]
mod recipes {
    pub mod dash;
    pub mod double_jump;
    pub mod ground_pound;
    pub mod ledge_hang;
    pub mod prone;
    pub mod slide;
    pub mod triple_jump;
    pub mod vault;
}

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use recipes::*;

const THRUST: f32 = 18.0;
const HELP: &str = "\
Space in the air: double jump    Space on each landing: triple jump
F: dash    R: jetpack    Z: prone
Ctrl in the air: ground pound    Ctrl while running with Shift: slide
Jump at a fence to vault it, or at a high ledge to hang from it";

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugins::default(), PlanetWalkPlugins::default()))
        .add_plugins((double_jump::plugin, triple_jump::plugin, dash::plugin, ground_pound::plugin))
        .add_plugins((ledge_hang::plugin, slide::plugin, prone::plugin, vault::plugin))
        .add_systems(Startup, setup)
        .add_systems(FixedPostUpdate, jetpack.in_set(WalkerSystems::CustomMoves))
        .run()
}

fn jetpack(keys: Res<ButtonInput<KeyCode>>, player: Single<(&mut WalkPlan, &WalkerState)>) {
    let (mut plan, state) = player.into_inner();
    if keys.pressed(KeyCode::KeyR) && plan.velocity.dot(state.up()) < 6.0 {
        let gain = state.up() * THRUST * plan.seconds;
        plan.velocity += gain;
    }
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let mut looks =
        |mesh: Mesh, color: Color| (Mesh3d(meshes.add(mesh)), MeshMaterial3d(materials.add(color)));
    let ground = looks(Sphere::new(30.0).mesh().uv(128, 64), Color::srgb(0.3, 0.55, 0.3));
    let field =
        GravityField { region: GravityRegion::Everywhere, ..GravityField::planet(30.0, 9.81) };
    commands.spawn((RigidBody::Static, Collider::sphere(30.0), field, ground));
    for index in (1..12_u8).map(f32::from) {
        let pillar = Cuboid::new(3.0, 4.0 * index, 3.0);
        let turn = Transform::from_rotation(Quat::from_rotation_x(-0.22 * index));
        let pose = turn * Transform::from_xyz(3.0 * (index % 2.0) - 1.5, 30.0, 0.0);
        commands.spawn((
            RigidBody::Static,
            Collider::from(pillar),
            pose,
            looks(pillar.into(), Color::srgb(0.8, 0.7, 0.55)),
        ));
    }
    // A fence to vault, and a roof to slide or crawl under.
    for (x, size, height) in [(5.0, vec3(0.2, 1.0, 4.0), 30.5), (-5.0, vec3(2.0, 0.4, 4.0), 31.05)]
    {
        let block = Cuboid::from_size(size);
        let turn = Transform::from_rotation(Quat::from_rotation_z(-x / 30.0));
        let pose = turn * Transform::from_xyz(0.0, height, 0.0);
        let looks = looks(block.into(), Color::srgb(0.55, 0.35, 0.2));
        commands.spawn((RigidBody::Static, Collider::from(block), pose, looks));
    }

    let player = commands
        .spawn((
            Walker { facing: Facing::Movement, ..default() },
            WalkAction::default_input_map(),
            (double_jump::DoubleJump::default(), triple_jump::TripleJump::default()),
            (dash::Dash::default(), ground_pound::GroundPound::default(), slide::Slide),
            (ledge_hang::LedgeHang::default(), prone::Prone::default(), vault::Vault),
            Transform::from_xyz(0.0, 31.0, 0.0),
            looks(Capsule3d::new(0.3, 1.2).into(), Color::srgb(0.95, 0.5, 0.1)),
        ))
        .id();
    commands.spawn((
        Camera3d::default(),
        ChaseCam { distance: 7.0, ..default() },
        CameraOf(player),
    ));
    let sun = DirectionalLight { shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::default().looking_to(Vec3::new(-1.0, -2.0, -1.0), Vec3::Y)));
    commands.insert_resource(GlobalAmbientLight { brightness: 600.0, ..default() });
    commands.spawn(Text::new(HELP));
}
