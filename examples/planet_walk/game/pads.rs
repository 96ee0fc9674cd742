//! Launch pads, and the way home from space.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::{Model, Terrain, Workshop, at, palette::*};

use super::{map, player::Player};

#[derive(Component, Clone, Copy)]
pub enum Pad {
    /// Throws you at this point in the world.
    To(Vec3),
    /// Throws you clear of all gravity.
    Space,
}

/// The player is on the way from a pad, and can't steer.
#[derive(Component)]
pub struct Flung;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_space_pad)
        .add_systems(FixedUpdate, (fling, hold_course, bring_home).chain())
        .add_observer(|landed: On<Landed>, mut commands: Commands| {
            _ = commands.entity(landed.entity).remove::<Flung>()
        });
}

/// Spawns a pad with its sign. It needs a `RigidBody`, or a parent with one.
pub fn spawn(
    commands: &mut Commands,
    shop: &mut Workshop,
    label: &str,
    pad: Pad,
    pose: Transform,
) -> Entity {
    let mut base = Model::default();
    base.column(Vec3::NEG_Y * 0.5, 1.1, 0.62, SLATE);
    let mut rings = Model::default();
    for (radius, height) in
        [(0.3, 0.12), (0.65, 0.12), (1.0, 0.12), (0.9, 2.4), (0.7, 3.1), (0.5, 3.8)]
    {
        let ring = Torus { major_radius: radius, minor_radius: 0.045 };
        rings.shape(
            ring.mesh().major_resolution(20).minor_resolution(4),
            at(0.0, height, 0.0),
            CYAN,
        );
    }
    let entity = commands
        .spawn((pad, shop.matte(&base), base.collider(), pose, children![shop.glowing(&rings)]))
        .id();
    // Only seen, so that nobody is thrown against it.
    let sign = map::sign(commands, shop, label, at(0.0, 0.0, -1.3));
    commands.entity(sign).remove::<Collider>().insert(ChildOf(entity));
    entity
}

fn spawn_space_pad(mut commands: Commands, mut shop: Workshop, terrain: Res<Terrain>) {
    let pose = terrain.site_facing(map::SPACE_PAD, 2.0 * map::SPACE_PAD);
    let pad = spawn(&mut commands, &mut shop, "Space", Pad::Space, pose);
    commands.entity(pad).insert(RigidBody::Static);
}

fn fling(
    player: Single<(Entity, &Position, &WalkerMotion, &mut WalkerState), With<Player>>,
    pads: Query<&Pad>,
    predictor: BallPredictor,
    mut commands: Commands,
) {
    let (entity, position, motion, mut state) = player.into_inner();
    let Some(pad) = motion.ground.and_then(|ground| pads.get(ground.collider).ok()) else {
        return;
    };
    let velocity = match *pad {
        Pad::Space => Some(state.up() * 55.0),
        // A launched walker flies like a ball that feels no air, so the ball solver aims it.
        Pad::To(target) => (3..12_u8).map(|step| 4.0 * f32::from(step)).find_map(|speed| {
            let ball = Ball { model: FlightModel::Arcade { force: 0.0 }, radius: 0.6, ..default() };
            let shot = BallShot::new(ball, position.0, Launch::new(Vec3::ZERO, speed, Spin::NONE));
            let launch = predictor.aim(
                &BallShot { ignore: Some(entity), max_time: 5.0, ..shot },
                target,
                AimArc::Low,
            );
            Some(launch.ok()?.direction * speed)
        }),
    };
    if let Some(velocity) = velocity {
        state.launch(velocity);
        commands.entity(entity).insert(Flung);
    }
}

fn hold_course(mut intent: Single<&mut WalkIntent, With<Flung>>) {
    intent.movement = Vec2::ZERO;
}

fn bring_home(
    player: Single<(&LocalGravity, &mut WalkerState), With<Player>>,
    terrain: Res<Terrain>,
    time: Res<Time>,
    mut adrift: Local<f32>,
) {
    let (gravity, mut state) = player.into_inner();
    *adrift = if gravity.field.is_none() { *adrift + time.delta_secs() } else { 0.0 };
    if *adrift > 2.5 {
        state.teleport_facing(terrain.site(map::START) * (Vec3::Y * 2.0), Vec3::NEG_Z);
    }
}
