//! Where a ball will go.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_core::{SolidsFilter, SurfaceHit, settings::repair};

use crate::{
    Ball, BallFlight, Launch,
    body::Build,
    integrate::Motion,
    state::Subject,
    sweep::{Flier, Leg, Scene},
};

/// No prediction looks further ahead than this many seconds.
const LONGEST: f32 = 600.0;

/// A throw that has not been made yet, for the [`BallPredictor`].
#[derive(Clone, Debug, PartialEq)]
pub struct Shot {
    /// The ball. If you give it a mass or a collider of your own, put its mass and radius here.
    pub ball: Ball,
    /// Where its centre starts, in the world. Default: the origin.
    pub from: Vec3,
    /// How it is thrown.
    pub launch: Launch,
    /// Its collision layers. Default: avian's.
    pub layers: CollisionLayers,
    /// Its `GravityScale`. Default: 1.
    pub gravity_scale: f32,
    /// A rigid body to pass through, such as this very ball lying ready. Default: none.
    pub ignore: Option<Entity>,
    /// How many seconds of flight to look at, up to 600. Default: 20.
    pub max_time: f32,
}

impl Default for Shot {
    fn default() -> Self {
        Self::new(Ball::default(), Vec3::ZERO, Launch::default())
    }
}

impl Shot {
    /// A throw of `ball` with its centre at `from`.
    pub fn new(ball: Ball, from: Vec3, launch: Launch) -> Self {
        Self {
            ball,
            from,
            launch,
            layers: default(),
            gravity_scale: 1.0,
            ignore: None,
            max_time: 20.0,
        }
    }

    /// The ball to spawn in order to make this throw.
    pub fn bundle(&self) -> impl Bundle + use<> {
        let pose = Transform::from_translation(self.from);
        (self.ball.clone(), self.launch, self.layers, GravityScale(self.gravity_scale), pose)
    }

    /// The shot with each bad setting replaced, as it would be on a real ball.
    pub(crate) fn repaired(&self) -> Self {
        let mut shot = self.clone();
        repair(&mut shot.ball);
        repair(&mut shot.launch);
        shot
    }
}

/// One moment of a [`BallPath`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathPoint {
    /// Seconds from now.
    pub time: f32,
    /// The ball's centre in the world.
    pub position: Vec3,
    /// Where that is over the local world as that world stands now. On a planet that travels or
    /// spins, this is the path to draw. Elsewhere it is `position`.
    pub over_ground: Vec3,
    /// Its velocity in the world, in m/s.
    pub velocity: Vec3,
    /// Its angular velocity in rad/s.
    pub spin: Vec3,
}

/// A ball's path up to its first touch.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BallPath {
    /// The start, one point for each tick, and the moment of the touch if there is one. It is
    /// empty for a start that is not finite.
    pub points: Vec<PathPoint>,
    /// The surface that it touches first, where that surface is then.
    pub hit: Option<SurfaceHit>,
}

impl BallPath {
    /// The line to draw, as for `Gizmos::linestrip`.
    pub fn line(&self) -> impl Iterator<Item = Vec3> {
        self.points.iter().map(|point| point.over_ground)
    }
}

/// Predicts and aims throws, with the code that flies real balls.
///
/// The world that the ball starts on is taken to keep its velocity and spin. Whatever else can move
/// is taken to stay where it is on that world.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_magnus::*};
/// fn shoot(predictor: BallPredictor, mut commands: Commands) {
///     let curled = Launch::new(Vec3::NEG_Z, 25.0, Spin::curl_left(50.0));
///     let mut shot = Shot::new(Ball::football(), Vec3::Y * 0.12, curled);
///     if let Ok(launch) = predictor.aim(&shot, Vec3::new(-3.0, 2.0, -20.0), Trajectory::Low) {
///         shot.launch = launch;
///     }
///     info!("It will hit {:?}", predictor.predict(&shot).hit);
///     commands.spawn(shot.bundle());
/// }
/// ```
#[derive(SystemParam)]
pub struct BallPredictor<'w, 's> {
    pub(crate) scene: Scene<'w, 's>,
    balls: Query<'w, 's, (Subject, &'static BallFlight)>,
    time: Res<'w, Time<Fixed>>,
}

impl BallPredictor<'_, '_> {
    /// The path of a shot. Bad settings are replaced as on a real ball, but without a warning.
    pub fn predict(&self, shot: &Shot) -> BallPath {
        let shot = shot.repaired();
        self.course(&shot, &shot.launch).path(shot.max_time)
    }

    /// The path of a ball from where it is now, for at most `max_time` seconds. `None` if the
    /// entity is no dynamic [`Ball`].
    pub fn predict_flight(&self, ball: Entity, max_time: f32) -> Option<BallPath> {
        let (subject, flight) = self.balls.get(ball).ok()?;
        let (flier, motion) = subject.flier(flight, &self.scene, 0.0)?;
        Some(self.course_from(flier, motion).path(max_time))
    }

    pub(crate) fn course<'c>(&'c self, shot: &'c Shot, launch: &Launch) -> Course<'c> {
        let scene = &self.scene;
        let mut flier = Flier {
            build: Build::new(&shot.ball),
            filter: SolidsFilter::new(shot.ignore, shot.layers),
            gravity_scale: shot.gravity_scale,
            field: None,
            world: None,
            launch_direction: None,
        };
        let probe = flier.probe(shot.from);
        let start = scene.gravity.sample(probe);
        flier.field = start.field;
        flier.world = start.carrier.and_then(|carrier| scene.bodies.get(carrier));
        let motion = launch.motion(probe, &scene.gravity, &scene.bodies);
        flier.lock_direction(&motion, scene);
        self.course_from(flier, motion)
    }

    fn course_from<'c>(&'c self, flier: Flier<'c>, motion: Motion) -> Course<'c> {
        let tick = self.time.timestep().as_secs_f32().max(1e-3);
        Course { scene: &self.scene, flier, motion, time: 0.0, tick, gravity: Vec3::ZERO }
    }
}

/// An imagined flight.
#[derive(Clone)]
pub(crate) struct Course<'c> {
    scene: &'c Scene<'c, 'c>,
    pub flier: Flier<'c>,
    pub motion: Motion,
    pub time: f32,
    pub tick: f32,
    /// The pull in the latest stretch.
    pub gravity: Vec3,
}

impl Course<'_> {
    /// Flies on by a tick, or to the time `until` if that is sooner, through anything solid.
    /// Returns the stretch flown, or `None` at the end.
    pub fn advance(&mut self, until: f32) -> Option<Leg> {
        let seconds = (until.clamp(0.0, LONGEST) - self.time).clamp(0.0, self.tick);
        if seconds.is_nan() || seconds < 1e-3 * self.tick {
            return None;
        }
        let medium = self.scene.medium(&mut self.flier, &self.motion, self.time, seconds);
        let (travel, end) = medium.advance(&self.flier.build, self.motion, seconds);
        let leg = Leg { start: self.motion.position, travel, from: self.time, seconds };
        end.is_usable().then(|| {
            (self.motion, self.time, self.gravity) = (end, self.time + seconds, medium.gravity);
            leg
        })
    }

    /// The ball's place and velocity over its world as that stands now.
    pub fn over_ground(&self) -> (Vec3, Vec3) {
        let Motion { position, velocity, .. } = self.motion;
        let Some(world) = self.flier.world.filter(|world| world.is_moving()) else {
            return (position, velocity);
        };
        let place = world.carry_back(position, self.time);
        let velocity = world.turn(-self.time) * (velocity - world.velocity);
        (place, velocity - world.spin.cross(place - world.center))
    }

    fn point(&self) -> PathPoint {
        let Motion { position, velocity, spin } = self.motion;
        PathPoint { time: self.time, position, over_ground: self.over_ground().0, velocity, spin }
    }

    pub fn path(mut self, until: f32) -> BallPath {
        let mut path = BallPath::default();
        if !self.motion.is_usable() {
            return path;
        }
        let (bodies, world) = (&self.scene.bodies, self.flier.world);
        let motion_of = |entity| {
            let mut body = bodies.get(entity)?;
            if !body.kind.is_static() {
                (body.velocity, body.spin) = default();
                body = world.unwrap_or(body);
            }
            Some(body)
        };
        path.points.push(self.point());
        loop {
            let before = self.motion;
            let Some(leg) = self.advance(until) else {
                return path;
            };
            if let Some(touch) = self.scene.first_touch(&self.flier, leg, motion_of) {
                (self.motion, self.time) = (before, leg.from);
                self.advance(leg.from + leg.seconds * touch.share);
                self.motion.position = leg.start + leg.travel * touch.share;
                path.points.push(self.point());
                path.hit = Some(touch.surface);
                return path;
            }
            path.points.push(self.point());
        }
    }
}
