//! Keeps what the plots show.

use std::collections::VecDeque;

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_camera::{CameraRig, Cameras};
use planetwalk_collision::Bodies;
use planetwalk_core::{PhysicsStep, math::upright_rotation};
use planetwalk_gravity::LocalGravity;
use planetwalk_magnus::{Ball, BallFlight, BallPredictor, BallShot, Launch};
use planetwalk_movement::{Footstep, Lean, WalkerMotion};

/// How many seconds the plots look back.
pub(crate) const WINDOW: f64 = 6.0;
/// How many seconds of a ball's flight are kept.
const LONGEST_FLIGHT: f32 = 10.0;
/// A ball that starts slower than this, in m/s, was put down rather than thrown.
const THROWN: f32 = 2.0;
/// In a hail of balls, one is traced for at least this many seconds.
const SHORTEST_TRACE: f32 = 0.25;

#[derive(Resource, Default)]
pub(crate) struct Recording {
    walker: Option<Entity>,
    stepped: bool,
    pub frames: VecDeque<Frame>,
    pub throw: Option<Throw>,
}

pub(crate) struct Frame {
    pub time: f64,
    pub lean: Lean,
    pub bob: f32,
    pub speed: f32,
    pub stepped: bool,
}

/// Its points are in the frame of the launch: +X to the right, +Y up and −Z downrange.
pub(crate) struct Throw {
    /// The ball, while it has touched nothing.
    flying: Option<Entity>,
    world: Option<Entity>,
    /// The launch's frame, on that world.
    frame: Isometry3d,
    pub path: Vec<Vec3>,
    pub without_spin: Vec<Vec3>,
}

pub(crate) fn mark_footstep(step: On<Footstep>, mut recording: ResMut<Recording>) {
    recording.stepped |= recording.walker == Some(step.entity);
}

pub(crate) fn record_walker(
    mut recording: ResMut<Recording>,
    watched: Query<(Entity, &Cameras), With<Lean>>,
    walkers: Query<(Entity, &Lean, &WalkerMotion)>,
    rigs: Query<&CameraRig>,
    time: Res<Time<Virtual>>,
) {
    let watched = watched.iter().next();
    let walker = watched.map_or(walkers.iter().next(), |(walker, _)| walkers.get(walker).ok());
    recording.walker = walker.map(|(entity, ..)| entity);
    let Some((_, &lean, motion)) = walker.filter(|_| !time.delta().is_zero()) else {
        return;
    };
    let rig = watched.and_then(|(_, cameras)| rigs.iter_many(cameras.iter()).next());
    let (time, stepped) = (time.elapsed_secs_f64(), std::mem::take(&mut recording.stepped));
    let bob = rig.map_or(0.0, CameraRig::bob);
    recording.frames.push_back(Frame { time, lean, bob, speed: motion.velocity.length(), stepped });
    while recording.frames.pop_front_if(|frame| frame.time < time - WINDOW).is_some() {}
}

/// Runs before the step, when a ball that was just launched still has its first velocity.
pub(crate) fn trace_ball(
    mut recording: ResMut<Recording>,
    balls: Query<(
        Entity,
        &Ball,
        &BallFlight,
        &LocalGravity,
        Option<&CollisionLayers>,
        Option<&GravityScale>,
    )>,
    bodies: Bodies,
    predictor: BallPredictor,
    step: Res<PhysicsStep>,
) {
    let pose_of = |world: Option<Entity>| {
        let world = world.and_then(|world| bodies.get(world));
        world.map_or(Isometry3d::IDENTITY, |world| Isometry3d::new(world.position, world.rotation))
    };
    if let Some(throw) = &mut recording.throw {
        let traced = throw
            .flying
            .take()
            .and_then(|ball| Some((ball, balls.get(ball).ok()?.2, bodies.get(ball)?)));
        if let Some((ball, flight, body)) =
            traced.filter(|(_, flight, _)| flight.time > step.seconds)
        {
            throw.path.push(
                (pose_of(throw.world) * throw.frame).inverse_transform_point(body.center).into(),
            );
            let flies_on = flight.impacts == 0 && !flight.rolling && flight.time < LONGEST_FLIGHT;
            throw.flying = flies_on.then_some(ball);
            if flies_on && flight.time < SHORTEST_TRACE {
                return;
            }
        }
    }
    let thrown = balls.iter().filter(|ball| ball.2.time == step.seconds).find_map(|ball| {
        let (body, gravity) = (bodies.get(ball.0)?, ball.3);
        let world = gravity.carrier.and_then(|world| bodies.get(world));
        let velocity =
            body.velocity - world.map_or(Vec3::ZERO, |world| world.velocity_at(body.center));
        (velocity.length() > THROWN).then_some((ball, body, velocity.normalize()))
    });
    let Some(((entity, ball, _, gravity, layers, scale), body, direction)) = thrown else {
        return;
    };
    let up = gravity.up().map_or(direction.any_orthonormal_vector(), Vec3::from);
    let rotation =
        upright_rotation(direction, up).or(upright_rotation(up.any_orthonormal_vector(), up));
    let frame = Isometry3d::new(body.center, rotation.unwrap_or_default());
    let plain = predictor.predict(&BallShot {
        layers: layers.copied().unwrap_or_default(),
        gravity_scale: scale.map_or(1.0, |scale| scale.0),
        ignore: Some(entity),
        max_time: LONGEST_FLIGHT,
        ..BallShot::new(ball.clone(), body.center, Launch::raw(body.velocity, Vec3::ZERO))
    });
    recording.throw = Some(Throw {
        flying: Some(entity),
        world: gravity.carrier,
        frame: pose_of(gravity.carrier).inverse_mul(frame),
        path: vec![Vec3::ZERO],
        without_spin: plain
            .line()
            .map(|point| frame.inverse_transform_point(point).into())
            .collect(),
    });
}
