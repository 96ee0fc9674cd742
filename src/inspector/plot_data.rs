//! Records the data for the inspector's plots: one walker's recent motion, and the latest ball's trajectory.

use std::collections::VecDeque;

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_camera::{CameraRig, Cameras};
use planetwalk_collision::Bodies;
use planetwalk_core::{PhysicsStep, math::upright_rotation};
use planetwalk_gravity::LocalGravity;
use planetwalk_magnus::{Ball, BallFlight, BallPredictor, BallShot, Launch};
use planetwalk_movement::{Footstep, Lean, WalkerMotion};

/// How many seconds of a walker's motion the plots show.
pub(crate) const HISTORY_DURATION: f64 = 6.0;
/// The most seconds of a ball's flight that are recorded or predicted.
const MAX_FLIGHT_TIME: f32 = 10.0;
/// A ball that starts no faster than this, in m/s, was placed rather than thrown, and isn't plotted.
const MIN_THROW_SPEED: f32 = 2.0;
/// A ball in flight is recorded for at least this many seconds before a newer ball replaces it. Otherwise rapid fire
/// would leave the plot empty.
const MIN_RECORDING_TIME: f32 = 0.25;

/// The data that the inspector's plots show.
#[derive(Resource, Default)]
pub(crate) struct PlotData {
    /// The walker that is being recorded.
    walker: Option<Entity>,
    /// Whether the recorded walker has taken a footstep since the latest sample.
    has_footstep: bool,
    /// One sample for each rendered frame, oldest first.
    pub samples: VecDeque<WalkerSample>,
    pub trajectory: Option<BallTrajectory>,
}

/// The recorded walker's state in one rendered frame.
pub(crate) struct WalkerSample {
    /// The game time in seconds.
    pub time: f64,
    pub lean: Lean,
    /// How far head bob has lowered the walker's camera, in metres.
    pub bob: f32,
    /// The walker's speed in m/s.
    pub speed: f32,
    pub has_footstep: bool,
}

/// The flight of the latest ball that was thrown. Points are relative to the launch: +X is right, +Y is up and −Z is
/// downrange.
pub(crate) struct BallTrajectory {
    /// The ball, until it first touches something or the recording ends.
    flying_ball: Option<Entity>,
    /// The body that the trajectory is measured against, such as the planet that the ball flies over.
    carrier: Option<Entity>,
    /// The position and orientation of the launch, relative to `carrier`.
    launch_pose: Isometry3d,
    /// The positions that the ball has passed through, one for each tick.
    pub path: Vec<Vec3>,
    /// The predicted path of the same throw with no spin, for comparison.
    pub without_spin: Vec<Vec3>,
}

/// Flags a footstep of the recorded walker, so that the next sample shows it.
pub(crate) fn mark_footstep(step: On<Footstep>, mut data: ResMut<PlotData>) {
    data.has_footstep |= data.walker == Some(step.entity);
}

/// Samples the first walker that has a camera, or any walker if none has. Records nothing while the game is paused.
pub(crate) fn record_walker(
    mut data: ResMut<PlotData>,
    watched: Query<(Entity, &Cameras), With<Lean>>,
    walkers: Query<(Entity, &Lean, &WalkerMotion)>,
    rigs: Query<&CameraRig>,
    time: Res<Time<Virtual>>,
) {
    let watched = watched.iter().next();
    let walker = watched.map_or(walkers.iter().next(), |(walker, _)| walkers.get(walker).ok());
    data.walker = walker.map(|(entity, ..)| entity);
    let Some((_, &lean, motion)) = walker.filter(|_| !time.delta().is_zero()) else {
        return;
    };
    let rig = watched.and_then(|(_, cameras)| rigs.iter_many(cameras.iter()).next());
    let (time, has_footstep) = (time.elapsed_secs_f64(), std::mem::take(&mut data.has_footstep));
    let bob = rig.map_or(0.0, CameraRig::bob);
    data.samples.push_back(WalkerSample {
        time,
        lean,
        bob,
        speed: motion.velocity.length(),
        has_footstep,
    });
    while data.samples.pop_front_if(|sample| sample.time < time - HISTORY_DURATION).is_some() {}
}

/// The components of a ball that are needed to record and to predict its flight.
#[derive(QueryData)]
pub(crate) struct BallData {
    entity: Entity,
    ball: &'static Ball,
    flight: &'static BallFlight,
    gravity: &'static LocalGravity,
    layers: Option<&'static CollisionLayers>,
    gravity_scale: Option<&'static GravityScale>,
}

/// Records the trajectory of the latest ball that was thrown. Runs before the physics step, when a ball that was just
/// launched still has its launch velocity.
pub(crate) fn record_ball(
    mut data: ResMut<PlotData>,
    balls: Query<BallData>,
    bodies: Bodies,
    predictor: BallPredictor,
    step: Res<PhysicsStep>,
) {
    let pose_of = |carrier: Option<Entity>| {
        let carrier = carrier.and_then(|carrier| bodies.get(carrier));
        carrier.map_or(Isometry3d::IDENTITY, |carrier| {
            Isometry3d::new(carrier.position, carrier.rotation)
        })
    };
    // Extend the current trajectory, until its ball hits something or is launched again.
    if let Some(trajectory) = &mut data.trajectory {
        let tracked = trajectory
            .flying_ball
            .take()
            .and_then(|ball| Some((ball, balls.get(ball).ok()?.flight, bodies.get(ball)?)));
        if let Some((ball, flight, body)) =
            tracked.filter(|(_, flight, _)| flight.time > step.seconds)
        {
            trajectory.path.push(
                (pose_of(trajectory.carrier) * trajectory.launch_pose)
                    .inverse_transform_point(body.center)
                    .into(),
            );
            let is_still_flying =
                flight.impacts == 0 && !flight.rolling && flight.time < MAX_FLIGHT_TIME;
            trajectory.flying_ball = is_still_flying.then_some(ball);
            if is_still_flying && flight.time < MIN_RECORDING_TIME {
                return;
            }
        }
    }
    // Start a new trajectory if a ball was thrown in this tick.
    let thrown = balls.iter().filter(|ball| ball.flight.time == step.seconds).find_map(|ball| {
        let (body, gravity) = (bodies.get(ball.entity)?, ball.gravity);
        let carrier = gravity.carrier.and_then(|carrier| bodies.get(carrier));
        let velocity =
            body.velocity - carrier.map_or(Vec3::ZERO, |carrier| carrier.velocity_at(body.center));
        (velocity.length() > MIN_THROW_SPEED).then_some((ball, body, velocity.normalize()))
    });
    let Some((ball, body, direction)) = thrown else {
        return;
    };
    let BallDataItem { entity, ball, gravity, layers, gravity_scale, .. } = ball;
    let up = gravity.up().map_or(direction.any_orthonormal_vector(), Vec3::from);
    // A ball that is thrown straight up or down has no downrange direction, so any horizontal one will do.
    let rotation =
        upright_rotation(direction, up).or(upright_rotation(up.any_orthonormal_vector(), up));
    let launch_pose = Isometry3d::new(body.center, rotation.unwrap_or_default());
    let without_spin = predictor.predict(&BallShot {
        layers: layers.copied().unwrap_or_default(),
        gravity_scale: planetwalk_gravity::gravity_factor(gravity_scale),
        ignore: Some(entity),
        max_time: MAX_FLIGHT_TIME,
        ..BallShot::new(ball.clone(), body.center, Launch::raw(body.velocity, Vec3::ZERO))
    });
    data.trajectory = Some(BallTrajectory {
        flying_ball: Some(entity),
        carrier: gravity.carrier,
        launch_pose: pose_of(gravity.carrier).inverse_mul(launch_pose),
        path: vec![Vec3::ZERO],
        without_spin: without_spin
            .line()
            .map(|point| launch_pose.inverse_transform_point(point).into())
            .collect(),
    });
}
