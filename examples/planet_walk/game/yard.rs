//! A yard of things that move: loose balls and bricks, a seesaw, a revolving door and a lift. All are
//! plain avian bodies, with nothing added for the walker's sake.

use std::f32::consts::{FRAC_PI_2, TAU};

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::{Model, Terrain, Workshop, at, palette::*, props};

use super::map;

/// Places in the yard, whose paving is at a height of zero.
pub const DOOR: Vec3 = vec3(0.0, 0.0, 5.8);
pub const SEESAW: Vec3 = vec3(-3.2, 0.55, -1.5);
pub const LIFT: Vec3 = vec3(4.4, 0.0, -2.2);
pub const TOWER_TOP: Vec3 = vec3(4.4, 3.0, -4.6);

const BRICK: Vec3 = vec3(0.3, 0.1, 0.15);
/// The lift goes up and down in this many seconds, and waits a little at each end.
const LIFT_PERIOD: f32 = 12.0;

#[derive(Component)]
pub struct Door;

#[derive(Component)]
pub struct Seesaw;

#[derive(Component)]
pub struct Lift {
    lowest: Transform,
    /// How far it has risen, in metres.
    pub height: f32,
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, (build, strew)).add_systems(FixedUpdate, drive_lift);
}

/// The door is on the +Z side, toward the start.
pub fn site(terrain: &Terrain) -> Transform {
    terrain.site_facing(map::YARD, 2.0 * map::YARD) * at(0.0, 0.03, 0.0)
}

/// How far the seesaw's far end is down, as the sine of its tilt.
pub fn tip(seesaw: &Rotation, terrain: &Terrain) -> f32 {
    (seesaw.0 * Vec3::Z).dot(*site(terrain).up())
}

fn walls() -> Model {
    let random = &mut fastrand::Rng::with_seed(4);
    let mut model = Model::default();
    for (from, to, color) in [
        ([-6.0, -0.9, -6.0], [6.0, 0.0, 7.4], STONE),
        ([-6.0, 0.0, -6.0], [-5.7, 0.9, 6.0], RED),
        ([5.7, 0.0, -6.0], [6.0, 0.9, 6.0], RED),
        ([-5.7, 0.0, -6.0], [3.1, 0.9, -5.7], RED),
        ([-5.7, 0.0, 5.7], [-1.9, 0.9, 6.0], RED),
        ([1.9, 0.0, 5.7], [5.7, 0.9, 6.0], RED),
        ([-1.9, 0.0, 5.55], [-1.45, 2.4, 6.05], STONE),
        ([1.45, 0.0, 5.55], [1.9, 2.4, 6.05], STONE),
        ([-1.9, 2.4, 5.55], [1.9, 2.75, 6.05], STONE),
        ([3.1, 0.0, -6.0], [5.7, TOWER_TOP.y, -3.25], STONE),
        ([-1.9, -0.9, 7.4], [1.9, -0.2, 8.0], STONE),
    ] {
        model.place(&props::masonry(from, to, color, random), Transform::IDENTITY);
    }
    for side in [-0.62, 0.62] {
        model.column(SEESAW.with_y(0.0) + Vec3::X * side, 0.1, SEESAW.y + 0.1, SLATE);
    }
    model
}

fn build(mut commands: Commands, mut shop: Workshop, terrain: Res<Terrain>) {
    let site = site(&terrain);
    let yard = commands.spawn((shop.fixed(&walls()), site)).id();

    let mut door = Model::default();
    for (quarters, color) in [(0.0, GOLD), (1.0, ICE)] {
        let mut wing = Model::default();
        for (from, to) in [(0.08, 0.2), (1.0, 1.12), (2.1, 2.22)] {
            wing.slab([-1.38, from, -0.04], [1.38, to, 0.04], color);
        }
        for x in [-1.34, -0.9, -0.45, 0.45, 0.9, 1.34] {
            wing.slab([x - 0.025, 0.1, -0.025], [x + 0.025, 2.2, 0.025], color);
        }
        wing.barrier(Collider::cuboid(2.76, 2.14, 0.08), at(0.0, 1.15, 0.0));
        door.place(&wing, Transform::from_rotation(Quat::from_rotation_y(quarters * FRAC_PI_2)));
    }
    door.shape(Cylinder::new(0.07, 2.4), at(0.0, 1.2, 0.0), SLATE);
    let mut plank = Model::default();
    plank.block([-0.5, -0.04, -2.6], [0.5, 0.04, 2.6], WOOD);
    plank.slab([-0.6, -0.05, -0.06], [0.6, 0.05, 0.06], SLATE);

    let mut hinged = |model: &Model, place: Vec3, axis: Vec3, mass: f32| {
        let (collider, pose) = (model.collider(), site * Transform::from_translation(place));
        let density = ColliderDensity(mass / collider.mass(1.0));
        let body = (RigidBody::Dynamic, collider, density, AngularDamping(0.8));
        let body = commands.spawn((body, shop.matte(model), pose, TransformInterpolation)).id();
        commands
            .spawn(RevoluteJoint::new(yard, body).with_local_anchor1(place).with_hinge_axis(axis));
        body
    };
    let (door, plank) = (hinged(&door, DOOR, Vec3::Y, 60.0), hinged(&plank, SEESAW, Vec3::X, 60.0));
    commands.entity(door).insert(Door);
    // Its near end is a little heavier, so that it comes down to be stepped on.
    commands.entity(plank).insert((Seesaw, CenterOfMass(Vec3::Z * 0.15)));

    // It rises out of the ground, so that nobody can stand under it.
    let mut lift = Model::default();
    lift.block([-1.0, -3.4, -1.0], [1.0, 0.04, 1.0], SLATE);
    lift.slab([-0.85, 0.0, -0.85], [0.85, 0.05, 0.85], GOLD);
    for y in [-0.7, -1.5, -2.3] {
        lift.slab([-1.01, y, -1.01], [1.01, y + 0.12, 1.01], GOLD);
    }
    let lowest = site * Transform::from_translation(LIFT);
    let body = (RigidBody::Kinematic, lift.collider(), TransformInterpolation);
    commands.spawn((Lift { lowest, height: 0.0 }, body, shop.matte(&lift), lowest));
}

fn strew(mut commands: Commands, mut shop: Workshop, terrain: Res<Terrain>) {
    let (site, mut random) = (site(&terrain), fastrand::Rng::with_seed(5));
    let mut anywhere = |index: u8, height: f32| {
        let place = Vec2::from_angle(2.4 * f32::from(index)) * 0.5 * f32::from(index + 1).sqrt();
        let pose = at(0.6 + place.x, height, 1.2 + place.y);
        site * pose.with_rotation(Quat::from_rotation_y(TAU * random.f32()))
    };
    let mut brick = Model::default();
    brick.shape(Cuboid::from_size(BRICK), Transform::IDENTITY, RED);
    let looks = shop.matte(&brick);
    for index in (0..18).filter(|index| index % 3 != 0) {
        let body = (RigidBody::Dynamic, Collider::from(Cuboid::from_size(BRICK)), Mass(4.0));
        commands.spawn((
            body,
            looks.clone(),
            anywhere(index, 0.5 * BRICK.y),
            TransformInterpolation,
        ));
    }
    let balls = [(Ball::football(), SNOW), (Ball::tennis(), GOLD), (Ball::football(), ORANGE)];
    for (index, (ball, color)) in (0..18).step_by(3).zip(balls.iter().cycle()) {
        let looks = shop.matte(&props::patched_ball(ball.radius, *color));
        commands.spawn((ball.clone(), looks, anywhere(index, ball.radius), TransformInterpolation));
    }
}

fn drive_lift(lift: Single<(&mut Lift, &Position, &mut LinearVelocity)>, time: Res<Time>) {
    let (mut lift, position, mut velocity) = lift.into_inner();
    let wave = 0.5 - 0.75 * ops::cos(TAU * time.elapsed_secs_wrapped() / LIFT_PERIOD);
    lift.height = (TOWER_TOP.y - 0.04) * SmoothStepCurve.sample_clamped(wave);
    velocity.0 = (lift.lowest * (Vec3::Y * lift.height) - position.0) / time.delta_secs();
}
