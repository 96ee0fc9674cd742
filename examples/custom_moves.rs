//! A double jump (Space in the air), a dash (F) and a jetpack (hold R), from the public API alone.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

const DASH_SPEED: f32 = 22.0;
const DASH_SECONDS: f32 = 0.2;
const THRUST: f32 = 18.0;

#[derive(Component, Default)]
struct Moves {
    has_air_jump: bool,
    /// A press waits here for the next tick, which may be several frames away.
    dash_pressed: bool,
    dash_left: f32,
    thrusting: bool,
}

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugins::default(), PlanetWalkPlugins::default()))
        .add_systems(Startup, setup)
        .add_systems(PreUpdate, read_keys.after(MovementInputSystems::Read))
        .add_systems(
            FixedPostUpdate,
            (double_jump, dash, jetpack).chain().in_set(WalkerSystems::CustomMoves),
        )
        .run()
}

fn read_keys(keys: Res<ButtonInput<KeyCode>>, mut moves: Single<&mut Moves>) {
    moves.dash_pressed |= keys.just_pressed(KeyCode::KeyF);
    moves.thrusting = keys.pressed(KeyCode::KeyR);
}

fn double_jump(mut walkers: Query<(&mut Moves, &mut WalkPlan, &WalkerMotion)>) {
    for (mut moves, mut plan, motion) in &mut walkers {
        moves.has_air_jump |= motion.is_grounded();
        if plan.jump_pressed && !plan.jump && moves.has_air_jump {
            plan.jump = true;
            moves.has_air_jump = false;
        }
    }
}

fn dash(mut walkers: Query<(&mut Moves, &mut WalkPlan, &WalkerMotion)>) {
    for (mut moves, mut plan, motion) in &mut walkers {
        if std::mem::take(&mut moves.dash_pressed) && moves.dash_left <= 0.0 {
            moves.dash_left = DASH_SECONDS;
        }
        if moves.dash_left > 0.0 {
            moves.dash_left -= plan.seconds;
            // The last tick hands back an ordinary speed, since nothing brakes in the air.
            let speed = if moves.dash_left > 0.0 { DASH_SPEED } else { 5.0 };
            plan.velocity = motion.forward * speed;
            plan.gravity = false;
            plan.braking = false;
            plan.consume_jump();
        }
    }
}

fn jetpack(mut walkers: Query<(&Moves, &mut WalkPlan, &WalkerState)>) {
    for (moves, mut plan, state) in &mut walkers {
        if moves.thrusting && plan.velocity.dot(state.up()) < 6.0 {
            let gain = state.up() * THRUST * plan.seconds;
            plan.velocity += gain;
        }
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

    let player = commands
        .spawn((
            Walker { facing: Facing::Movement, ..default() },
            WalkAction::default_input_map(),
            Moves::default(),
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
    commands.spawn(Text::new("Space twice: double jump   F: dash   R: jetpack"));
}
