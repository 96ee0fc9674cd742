//! Balls that curve with their spin, in any gravity. See [`MagnusProjectilePlugin`].

mod aerodynamics;
mod aim;
mod air;
mod ball;
mod body;
mod bounce;
mod change;
mod course;
mod flight;
mod handover;
mod impact;
mod integrate;
mod launch;
mod leg;
mod lifetime;
mod misses;
mod motion;
mod onward;
mod path;
mod predict;
mod putt;
mod resting;
mod seams;
mod setup;
mod shot;
mod state;
mod step;
mod struck;
mod supplied;
mod surface;
mod sweep;
mod throws;
mod waking;
mod wind;

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::avian_compat::{StepSystems, add_pair_suppression};
use planetwalk_core::{
    PhysicsStep, PoseLayers, PreStepSystems, install, require_plugin,
    rollback::{RollbackRole, StateRegistry},
    settings::{RegisterTunable, add_presets, validate},
    stage,
};
use planetwalk_gravity::{GravitySystems, PlanetGravityPlugin};

pub use aerodynamics::{AeroCoefficients, Aerodynamics};
pub use aim::{AimArc, AimError};
pub use air::{Air, AirSample, AirSampler, PlanetAtmosphere};
pub use ball::{Ball, FlightModel};
pub use impact::BallImpact;
pub use launch::{Launch, Spin};
pub use lifetime::BallLifetime;
pub use path::{BallPath, PathBounce, PathPoint, PathSensor};
pub use predict::BallPredictor;
pub use seams::{Knuckle, SeamWake};
pub use shot::BallShot;
pub use state::BallFlight;
pub use surface::BallSurface;
pub use wind::CustomWind;

/// Flies every [`Ball`] through the [`Air`], and bounces it. Brings the gravity plugin.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_magnus::*};
/// # let mut app = App::new();
/// app.add_plugins(MagnusProjectilePlugin);
/// app.world_mut().spawn((
///     Ball::football(),
///     Launch::new(Vec3::new(0.0, 0.3, -1.0), 25.0, Spin::curl_left(50.0)),
///     Transform::from_xyz(0.0, 0.11, 0.0),
/// ));
/// ```
#[derive(Default)]
pub struct MagnusProjectilePlugin;

/// The stages of a ball's tick, in order. All run in avian's schedule, `FixedPostUpdate` by
/// default, and before its step. The last two are skipped while physics is paused.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_magnus::*};
/// # let mut app = App::new();
/// fn serve(mut commands: Commands, ball: Single<Entity, Added<Ball>>) {
///     commands.entity(*ball).insert(Launch::new(Vec3::NEG_Z, 30.0, Spin::topspin(200.0)));
/// }
/// app.add_systems(FixedPostUpdate, serve.before(MagnusSystems::Launch));
/// ```
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MagnusSystems {
    /// In `PhysicsSystems::First`: takes in changed settings.
    Prepare,
    /// Before gravity is sampled: ends lifetimes, and turns each [`Launch`] into velocities.
    Launch,
    /// After walkers have moved: works out each ball's flight and bounces in this tick.
    Fly,
}

/// Lists what balls keep from tick to tick.
pub fn register_state(registry: &mut impl StateRegistry) {
    registry.state::<Launch>(RollbackRole::Shared);
    registry.state::<SeamWake>(RollbackRole::Shared);
    registry.state::<Knuckle>(RollbackRole::Shared);
    registry.state::<BallLifetime>(RollbackRole::Shared);
    registry.state::<BallFlight>(RollbackRole::Local);
}

fn register_settings(app: &mut App) {
    app.register_tunable::<Ball>("Balls")
        .register_tunable::<BallSurface>("Balls")
        .register_tunable::<Air>("Balls")
        .register_tunable::<PlanetAtmosphere>("Balls");
    let balls = [
        ("Football", Ball::football()),
        ("Baseball", Ball::baseball()),
        ("Golf", Ball::golf()),
        ("Tennis", Ball::tennis()),
        ("Table tennis", Ball::table_tennis()),
    ];
    add_presets(app, balls);
    let surfaces = [
        ("Concrete", BallSurface::concrete()),
        ("Hard court", BallSurface::hard_court()),
        ("Clay", BallSurface::clay()),
        ("Table", BallSurface::table()),
        ("Turf", BallSurface::turf()),
        ("Green", BallSurface::green()),
        ("Fairway", BallSurface::fairway()),
        ("Rough", BallSurface::rough()),
        ("Sand", BallSurface::sand()),
    ];
    add_presets(app, surfaces);
    add_presets(app, [("Sea level", Air::default()), ("Vacuum", Air::VACUUM)]);
    add_presets(app, [("Standard", default()), ("Vacuum", PlanetAtmosphere::VACUUM)]);
}

impl Plugin for MagnusProjectilePlugin {
    fn build(&self, app: &mut App) {
        require_plugin(app, PlanetGravityPlugin);
        if !app.world().contains_resource::<bounce::Kicks>() {
            app.init_resource::<bounce::Kicks>()
                .add_observer(body::fit_new_ball)
                .add_observer(body::release);
        }
        app.init_resource::<Air>()
            .register_type::<(BallFlight, BallLifetime, Launch, SeamWake, Knuckle)>();
        register_settings(app);
        register_state(app);
    }

    fn finish(&self, app: &mut App) {
        install::<Self>(app, |app, schedule| {
            add_pair_suppression(app);
            let checks = (
                validate::<Air>,
                validate::<PlanetAtmosphere>,
                validate::<Ball>,
                validate::<BallSurface>,
            );
            let stages = (
                stage(app, (checks, body::fit_bodies))
                    .in_set(MagnusSystems::Prepare)
                    .ambiguous_with_all(),
                stage(
                    app,
                    (
                        lifetime::age_balls,
                        validate::<Launch>,
                        throws::spend_wakes,
                        launch::launch_balls,
                        waking::wake_in_wind.run_if(any_with_component::<Ball>),
                    ),
                )
                .in_set(MagnusSystems::Launch),
                stage(app, (step::fly_balls, handover::kick_bodies)).in_set(MagnusSystems::Fly),
                stage(app, struck::report_hits)
                    .run_if(PhysicsStep::is_taken)
                    .in_set(PhysicsSystems::Last)
                    .after(GravitySystems::Events)
                    .before(PoseLayers::Ride)
                    .ambiguous_with_all(),
            );
            app.configure_sets(
                schedule,
                (
                    MagnusSystems::Prepare.in_set(PhysicsSystems::First),
                    MagnusSystems::Launch
                        .run_if(PhysicsStep::is_taken)
                        .after(GravitySystems::PlaceFields)
                        .before(GravitySystems::Sample),
                    MagnusSystems::Fly
                        .run_if(PhysicsStep::is_taken)
                        .in_set(PreStepSystems::Projectiles)
                        .after(GravitySystems::Sample)
                        .before(PhysicsSystems::StepSimulation),
                ),
            )
            .add_systems(schedule, stages)
            .add_systems(
                PhysicsSchedule,
                (
                    (handover::begin_step, handover::drop_contacts).in_set(StepSystems::Begin),
                    misses::hold_back_misses.in_set(NarrowPhaseSystems::First),
                    handover::end_step.in_set(StepSystems::End),
                )
                    .run_if(any_with_component::<Ball>)
                    .ambiguous_with_all(),
            );
        });
    }

    fn is_unique(&self) -> bool {
        false
    }
}
