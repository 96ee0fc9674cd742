//! The order of the walker's stages.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::{Movers, Step, bring, install, settings::check};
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
    /// Before `PhysicsSystems::Writeback`: updates [`Lean`], [`Gaze`] and [`Gait`].
    Pose,
}

impl Plugin for WalkerPlugin {
    fn build(&self, app: &mut App) {
        bring(app, PlanetGravityPlugin);
        app.register_type::<(Walker, WalkIntent, Look, WalkPlan, WalkerState, WalkerMotion, Suspended)>()
            .register_type::<(Lean, LeanSettings, Gaze, GazeSettings, Gait, GaitSettings)>();
    }

    fn finish(&self, app: &mut App) {
        install::<Self>(app, |app, schedule| {
            use WalkerSystems::*;
            app.insert_resource(pose::Easing::for_schedule(schedule))
                .init_resource::<motion::Pushes>()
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
                .add_systems(
                    schedule,
                    (
                        (
                            check::<Walker>,
                            check::<LeanSettings>,
                            check::<GazeSettings>,
                            check::<GaitSettings>,
                            suspend::resume,
                            shape::fit_shapes,
                            sync::take_in_changes,
                        )
                            .chain()
                            .in_set(Prepare),
                        // Before avian would add a newly seated walker to the mass of its vehicle.
                        suspend::suspend.in_set(PhysicsSystems::First),
                        plan::plan.in_set(Plan),
                        (motion::move_walkers, motion::push_bodies, sync::write_velocities)
                            .chain()
                            .in_set(Move),
                        (motion::carry_walkers, sync::write_poses, shape::fit_shapes)
                            .chain()
                            .in_set(Carry),
                        (
                            suspend::follow_seats,
                            pose::update_leans,
                            pose::update_gazes,
                            pose::update_gaits,
                            pose::record_poses,
                            pose::ease_transforms,
                        )
                            .chain()
                            .in_set(Pose),
                    ),
                )
                .add_systems(Last, intent::drop_paused_presses);
        });
    }

    fn is_unique(&self) -> bool {
        false
    }
}
