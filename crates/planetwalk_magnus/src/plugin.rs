//! The plugin, its system sets, and the order of its systems.

use avian3d::prelude::*;
use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use planetwalk_collision::avian_compat::{StepSystems, add_pair_suppression};
use planetwalk_core::{
    PhysicsStep, PoseLayers, PreStepSystems, install, require_plugin,
    rollback::{RollbackRole, StateRegistry},
    saves::{SavedType, add_describer},
    settings::{RegisterTunable, add_presets, validate},
    stage,
};
use planetwalk_gravity::{GravitySystems, PlanetGravityPlugin};

use crate::{
    Air, Ball, BallFlight, BallLifetime, BallSurface, IgnoredBody, Knuckle, Launch,
    PlanetAtmosphere, SeamWake,
    ball::{avian_components, launch, lifetime, seam_wake_expiry},
    contact::{external_impacts, impulses::PendingImpulses},
    flight::{avian_sync, ignored_body_expiry, near_misses, tick, wake_in_wind},
};

/// Simulates the flight of every [`Ball`] through the [`Air`], and its bounces. Adds the gravity plugin if the app
/// lacks it.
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
#[doc(alias("ballistics", "Magnus effect"))]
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
    /// In `PhysicsSystems::First`: validates changed settings, and updates each ball's avian components to match.
    Prepare,
    /// Before gravity is sampled: despawns expired balls, and turns each [`Launch`] into velocities.
    Launch,
    /// After walkers have moved: computes each ball's flight and bounces in this tick.
    Fly,
}

/// Registers the ball components that last from one tick to the next, for reflection and rollback.
pub fn register_state(registry: &mut impl StateRegistry) {
    registry
        .state::<Launch>(RollbackRole::Shared)
        .relocated()
        .saved(SavedType { checked: Some, ..SavedType::optional("launch") });
    registry.state::<SeamWake>(RollbackRole::Shared).saved(SavedType::optional("seam wake"));
    registry.state::<IgnoredBody>(RollbackRole::Shared).saved(SavedType::optional("ignored body"));
    registry.state::<Knuckle>(RollbackRole::Shared).saved(SavedType::optional("knuckle"));
    registry
        .state::<BallLifetime>(RollbackRole::Shared)
        .saved(SavedType { checked: Some, ..SavedType::optional("ball lifetime") });
    registry
        .state::<BallFlight>(RollbackRole::Local)
        .relocated()
        .saved(SavedType::required("ball flight"));
}

/// Registers the settings and their presets, for tuning files and the inspector.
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

/// Whether there is a ball, or a changed setting to validate. Predictions read the settings even if there is no ball.
fn needs_preparing(
    relevant: Query<
        (),
        (
            Or<(With<Ball>, Changed<Air>, Changed<PlanetAtmosphere>, Changed<BallSurface>)>,
            Allow<Disabled>,
        ),
    >,
) -> bool {
    !relevant.is_empty()
}

/// Whether there is a ball, a launch to validate or a lifetime to count down. The last two may be on any entity.
fn needs_launching(
    relevant: Query<(), Or<(With<Ball>, With<Launch>, With<BallLifetime>)>>,
) -> bool {
    !relevant.is_empty()
}

impl Plugin for MagnusProjectilePlugin {
    fn build(&self, app: &mut App) {
        require_plugin(app, PlanetGravityPlugin);
        // The plugin may be added more than once, but the observers must not be.
        if !app.world().contains_resource::<PendingImpulses>() {
            app.init_resource::<PendingImpulses>()
                .add_observer(avian_components::set_up_inserted_ball)
                .add_observer(avian_components::clean_up_removed_ball);
        }
        app.init_resource::<Air>();
        add_describer(app, |it: &Ball| [("ball mass", it.mass), ("ball radius", it.radius)]);
        register_settings(app);
        register_state(app);
    }

    fn finish(&self, app: &mut App) {
        install::<Self>(app, |app, schedule| {
            add_pair_suppression(app);
            let validation = (
                validate::<Air>,
                validate::<PlanetAtmosphere>,
                validate::<Ball>,
                validate::<BallSurface>,
            );
            let stages = (
                stage(app, (validation, avian_components::update_changed_balls))
                    .run_if(needs_preparing)
                    .in_set(MagnusSystems::Prepare)
                    .ambiguous_with_all(),
                stage(
                    app,
                    (
                        lifetime::despawn_expired_balls,
                        validate::<Launch>,
                        seam_wake_expiry::remove_expired_seam_wakes,
                        launch::launch_balls,
                        wake_in_wind::wake_sleeping_balls,
                    ),
                )
                .run_if(needs_launching)
                .in_set(MagnusSystems::Launch),
                stage(
                    app,
                    (
                        tick::simulate_balls,
                        avian_sync::apply_pending_impulses,
                        ignored_body_expiry::remove_expired_ignored_bodies,
                    ),
                )
                .run_if(any_with_component::<Ball>)
                .in_set(MagnusSystems::Fly),
                stage(app, external_impacts::report_external_impacts)
                    .run_if(any_with_component::<Ball>.and_then(PhysicsStep::is_taken))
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
                    (avian_sync::begin_step, avian_sync::drop_swept_ball_contacts)
                        .in_set(StepSystems::Begin),
                    near_misses::suppress_near_misses.in_set(NarrowPhaseSystems::First),
                    avian_sync::end_step.in_set(StepSystems::End),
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
