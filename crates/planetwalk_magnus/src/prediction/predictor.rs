//! Where a ball will go.

use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::SolidsFilter;

use crate::{
    BallFlight, BallPath, BallShot, Knuckle, Launch, SeamWake,
    body::BallBody,
    bounce::Materials,
    course::ImaginedFlight,
    motion::Motion,
    setup::BallSetup,
    sweep::{BallWorld, Projectile},
};

/// Predicts and aims throws, with the code that flies real balls.
///
/// The world that the ball starts on is taken to keep its velocity and spin. Whatever else can move
/// is taken to stay where it is on that world.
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
#[derive(SystemParam)]
pub struct BallPredictor<'w, 's> {
    pub(crate) scene: BallWorld<'w, 's>,
    pub(crate) materials: Materials<'w, 's>,
    balls: Query<'w, 's, (BallSetup, &'static BallFlight)>,
    time: Res<'w, Time<Fixed>>,
}

impl BallPredictor<'_, '_> {
    /// The path of a shot up to its first touch. Bad settings are replaced as on a real ball, but without
    /// a warning.
    pub fn predict(&self, shot: &BallShot) -> BallPath {
        let shot = shot.repaired();
        self.course(&shot, &shot.launch).path(shot.max_time)
    }

    /// The path of a ball from where it is now, for at most `max_time` seconds. `None` if the
    /// entity is no dynamic [`Ball`](crate::Ball).
    pub fn predict_flight(&self, ball: Entity, max_time: f32) -> Option<BallPath> {
        let (setup, flight) = self.balls.get(ball).ok()?;
        let (projectile, motion) = setup.projectile(flight, &self.scene, 0.0)?;
        Some(self.course_from(projectile, motion).path(max_time))
    }

    /// The path of a shot through its bounces and its roll, to its place of rest. A loose body that it
    /// knocks away is taken to be gone.
    pub fn predict_to_rest(&self, shot: &BallShot) -> BallPath {
        let shot = shot.repaired();
        self.course(&shot, &shot.launch).path_to_rest(shot.max_time, &self.materials, false)
    }

    /// The same for a ball from where it is now.
    pub fn predict_flight_to_rest(&self, ball: Entity, max_time: f32) -> Option<BallPath> {
        let (setup, flight) = self.balls.get(ball).ok()?;
        let (projectile, motion) = setup.projectile(flight, &self.scene, 0.0)?;
        Some(self.course_from(projectile, motion).path_to_rest(
            max_time,
            &self.materials,
            flight.rolling,
        ))
    }

    pub(crate) fn course<'c>(&'c self, shot: &'c BallShot, launch: &Launch) -> ImaginedFlight<'c> {
        let scene = &self.scene;
        let mut projectile = Projectile {
            build: BallBody::new(&shot.ball),
            filter: SolidsFilter::new(shot.ignore, shot.layers),
            gravity_scale: shot.gravity_scale,
            applied: Vec3::ZERO,
            field: None,
            world: None,
            launch_direction: None,
            seam_wake: launch.seam_wake.map_or(0.0, |wake| SeamWake(wake).coefficient()),
            knuckle: launch.knuckle.map(Knuckle),
            airway: 0.0,
        };
        let asked = projectile.sample_point(shot.from);
        // As in flight, the fields of what it ignores are left out.
        let mut without_own = asked;
        without_own.body = shot.ignore;
        let start = scene.gravity.sample(without_own);
        projectile.field = start.field;
        projectile.world = start.carrier.and_then(|carrier| scene.bodies.get(carrier));
        let motion = launch.motion(asked, &scene.gravity, &scene.bodies);
        projectile.lock_direction(&motion, scene);
        self.course_from(projectile, motion)
    }

    fn course_from<'c>(&'c self, projectile: Projectile<'c>, motion: Motion) -> ImaginedFlight<'c> {
        let tick = self.time.timestep().as_secs_f32().max(1e-3);
        ImaginedFlight {
            scene: &self.scene,
            projectile: Projectile { filter: projectile.filter.for_prediction(), ..projectile },
            motion,
            time: 0.0,
            tick,
            gravity: Vec3::ZERO,
        }
    }
}
