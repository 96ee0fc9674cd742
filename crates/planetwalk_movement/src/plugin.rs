//! The order of the walker's stages.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::{Movers, Step, bring, install, settings::check, stage};
use planetwalk_gravity::{GravitySystems, PlanetGravityPlugin};

use crate::*;

/// Moves every [`Walker`] by its [`WalkIntent`], and poses its body. Brings the gravity plugin.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// # let mut app = App::new();
/// app.add_plugins(WalkerPlugin);
/// let mut intent = WalkIntent::default();
/// intent.walk_toward(Vec3::X);
/// app.world_mut().spawn((Walker::default(), intent, Transform::from_xyz(0.0, 1.0, 0.0)));
/// ```
#[derive(Default)]
pub struct WalkerPlugin;

/// The stages of a walker's tick, in order. All run in avian's schedule, `FixedPostUpdate` by
/// default. Those from `Plan` to `Carry` are skipped while physics is paused.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// # let mut app = App::new();
/// fn hover(mut plans: Query<&mut WalkPlan>) {
///     plans.iter_mut().for_each(|mut plan| plan.gravity = false);
/// }
/// app.add_systems(FixedPostUpdate, hover.in_set(WalkerSystems::CustomMoves));
/// ```
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WalkerSystems {
    /// Before gravity is sampled: takes in changed settings, teleports and resumed walkers.
    Prepare,
    /// Turns the intent into a [`WalkPlan`].
    Plan,
    /// Empty. A game's systems go here to edit the [`WalkPlan`].
    CustomMoves,
    /// Before avian's step: carries out the plan, collides, and pushes dynamic bodies.
    Move,
    /// After avian's step: moves walkers with their ground, and writes `Position`, `Rotation` and
    /// [`WalkerMotion`].
    Carry,
    /// Before `PhysicsSystems::Writeback`: updates [`Lean`], [`Gaze`], [`GazeFocus`] and [`Gait`].
    Pose,
}

impl Plugin for WalkerPlugin {
    fn build(&self, app: &mut App) {
        bring(app, PlanetGravityPlugin);
        app.init_resource::<pose::Easing>();
        app.register_type::<(Walker, WalkIntent, Look, WalkPlan, WalkerState, WalkerMotion, Suspended)>()
            .register_type::<(Lean, LeanSettings, Gaze, GazeFocus, GazeSettings, Gait, GaitSettings)>();
    }

    fn finish(&self, app: &mut App) {
        install::<Self>(app, |app, schedule| {
            use WalkerSystems::*;
            let checks = (
                check::<Walker>,
                check::<LeanSettings>,
                check::<GazeSettings>,
                check::<GaitSettings>,
            );
            let stages = (
                // Before avian would add a newly seated walker to the mass of its vehicle.
                stage(app, suspend::suspend).in_set(PhysicsSystems::First).ambiguous_with_all(),
                stage(app, (checks, suspend::resume, shape::fit_shapes, sync::take_in_changes))
                    .in_set(Prepare),
                stage(app, plan::plan).in_set(Plan),
                stage(app, (motion::move_walkers, sync::write_velocities, motion::apply_effects))
                    .in_set(Move),
                stage(app, (motion::carry_walkers, sync::write_poses, shape::fit_shapes))
                    .in_set(Carry),
                stage(
                    app,
                    (
                        suspend::follow_seats,
                        pose::pose_walkers,
                        pose::update_focuses,
                        pose::ease_transforms,
                    ),
                )
                .in_set(Pose),
            );
            app.insert_resource(pose::Easing::for_schedule(schedule))
                .init_resource::<motion::Effects>()
                .configure_sets(
                    schedule,
                    (
                        Prepare.after(PhysicsSystems::Prepare).before(GravitySystems::PlaceFields),
                        (Plan, CustomMoves, Move)
                            .chain()
                            .in_set(Movers::Walkers)
                            .run_if(Step::is_taken)
                            .after(GravitySystems::Sample)
                            .before(PhysicsSystems::StepSimulation),
                        (Carry.run_if(Step::is_taken), Pose)
                            .chain()
                            .after(GravitySystems::FollowCarriers)
                            .before(PhysicsSystems::Writeback),
                    ),
                )
                .add_systems(schedule, stages)
                .add_systems(
                    PhysicsSchedule,
                    pairs::drop_unused_pairs
                        .after(PhysicsStepSystems::BroadPhase)
                        .before(PhysicsStepSystems::NarrowPhase)
                        .ambiguous_with_all(),
                )
                .add_systems(Last, intent::drop_paused_presses);
        });
    }

    fn is_unique(&self) -> bool {
        false
    }
}
