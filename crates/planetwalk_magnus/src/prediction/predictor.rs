//! The system parameter that predicts where a ball will go.

use avian3d::prelude::GravityScale;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::SolidsFilter;
use planetwalk_gravity::gravity_factor;

use crate::{
    BallFlight, BallPath, BallShot, Knuckle, Launch, SeamWake,
    ball::{motion::BallMotion, properties::BallProperties},
    contact::lookup::ContactLookup,
    flight::{ball_query::BallQuery, projectile::Projectile, scene::BallScene},
    prediction::trajectory::PredictedFlight,
};

/// The shortest tick that a prediction uses, in seconds. This limits its cost at a very high tick rate.
const MIN_TICK_SECONDS: f32 = 1e-3;

/// Predicts ball trajectories and aims throws, with the code that moves real balls.
///
/// The planet that the ball starts on is assumed to keep its linear and angular velocity. Every other movable body is
/// assumed to stay where it is on that planet. The path goes on through water, with its buoyancy, drag and currents.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_magnus::*};
/// fn shoot(predictor: BallPredictor, mut commands: Commands) {
///     let curled = Launch::new(Vec3::NEG_Z, 25.0, Spin::curl_left(50.0));
///     let mut shot = BallShot::new(Ball::football(), Vec3::Y * 0.12, curled);
///     if let Ok(launch) = predictor.aim(&shot, Vec3::new(-3.0, 2.0, -20.0), AimArc::Low) {
///         shot.launch = launch;
///     }
///     info!("It will hit {:?}", predictor.predict(&shot).hit);
///     commands.spawn(shot.bundle());
/// }
/// ```
#[doc(alias("trajectory prediction", "aim solver"))]
#[derive(SystemParam)]
pub struct BallPredictor<'w, 's> {
    pub(crate) scene: BallScene<'w, 's>,
    pub(crate) contacts: ContactLookup<'w, 's>,
    balls: Query<'w, 's, (BallQuery, &'static BallFlight)>,
    time: Res<'w, Time<Fixed>>,
}

impl BallPredictor<'_, '_> {
    /// The path of a shot up to its first hit. Invalid settings are repaired as on a real ball, but without a warning.
    pub fn predict(&self, shot: &BallShot) -> BallPath {
        let shot = shot.repaired();
        self.start_shot(&shot, &shot.launch).path_to_first_hit(shot.max_time)
    }

    /// The path of an existing ball up to its first hit, for at most `max_time` seconds. Returns `None` if the entity
    /// is not a dynamic [`Ball`](crate::Ball).
    pub fn predict_flight(&self, ball: Entity, max_time: f32) -> Option<BallPath> {
        let (ball, flight) = self.balls.get(ball).ok()?;
        let (projectile, motion) = ball.projectile(flight, &self.scene, 0.0)?;
        Some(self.start_flight(projectile, motion).path_to_first_hit(max_time))
    }

    /// The path of a shot through its bounces and its roll, until it comes to rest. A light body that the ball knocks
    /// away is ignored from then on.
    pub fn predict_to_rest(&self, shot: &BallShot) -> BallPath {
        let shot = shot.repaired();
        self.start_shot(&shot, &shot.launch).path_to_rest(shot.max_time, &self.contacts, false)
    }

    /// Like [`predict_to_rest`](Self::predict_to_rest), but for an existing ball and for at most `max_time` seconds.
    /// Returns `None` if the entity is not a dynamic [`Ball`](crate::Ball).
    pub fn predict_flight_to_rest(&self, ball: Entity, max_time: f32) -> Option<BallPath> {
        let (ball, flight) = self.balls.get(ball).ok()?;
        let (projectile, motion) = ball.projectile(flight, &self.scene, 0.0)?;
        Some(self.start_flight(projectile, motion).path_to_rest(
            max_time,
            &self.contacts,
            flight.rolling,
        ))
    }

    /// Starts a prediction of `shot`, with `launch` in place of the shot's own launch.
    pub(super) fn start_shot<'a>(
        &'a self,
        shot: &'a BallShot,
        launch: &Launch,
    ) -> PredictedFlight<'a> {
        let scene = &self.scene;
        let mut projectile = Projectile {
            properties: BallProperties::new(&shot.ball),
            filter: SolidsFilter::new(None, shot.layers).ignoring(shot.ignore),
            gravity_scale: gravity_factor(Some(&GravityScale(shot.gravity_scale))),
            applied_acceleration: Vec3::ZERO,
            dominant_field: None,
            carrier: None,
            launch_direction: None,
            seam_wake: launch.seam_wake.map_or(0.0, |wake| SeamWake(wake).coefficient()),
            knuckle: launch.knuckle.map(Knuckle),
            air_distance: 0.0,
        };
        let origin = projectile.sample_point(shot.from);
        let gravity = scene.gravity.sample(origin);
        projectile.dominant_field = gravity.field;
        projectile.carrier = gravity.carrier.and_then(|carrier| scene.bodies.get(carrier));
        // A throw starts with the velocity of the ship that it is made on, even if it ignores that ship.
        let motion = launch.initial_motion(origin.ignoring(None), &scene.gravity, &scene.bodies);
        projectile.lock_launch_direction(&motion, &scene.air);
        self.start_flight(projectile, motion)
    }

    /// Starts a prediction of a ball that has this `motion` now.
    fn start_flight<'a>(
        &'a self,
        projectile: Projectile<'a>,
        motion: BallMotion,
    ) -> PredictedFlight<'a> {
        PredictedFlight {
            scene: &self.scene,
            projectile: Projectile { filter: projectile.filter.for_prediction(), ..projectile },
            motion,
            time: 0.0,
            tick_seconds: self.time.timestep().as_secs_f32().max(MIN_TICK_SECONDS),
            gravity: Vec3::ZERO,
        }
    }
}
