//! The order of the walker's stages.

use avian3d::prelude::*;
use bevy::{ecs::schedule::ScheduleLabel, prelude::*};
use planetwalk_collision::avian_compat::{self, StepSystems};
use planetwalk_core::{
    PhysicsStep, PoseLayers, PreStepSystems, add_pose_layers, install, require_plugin,
    settings::validate, stage,
};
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
    /// Empty. Systems go here to [claim](WalkPlan::claim) the plan for a [`WalkMode`].
    Modes,
    /// Empty. A game's systems go here to edit the [`WalkPlan`].
    CustomMoves,
    /// Before avian's step: carries out the plan, collides, and pushes and weighs on dynamic bodies.
    Move,
    /// After avian's step: moves walkers with their ground, and writes `Position`, `Rotation` and
    /// [`WalkerMotion`].
    Carry,
    /// Before `PhysicsSystems::Writeback`: updates [`Lean`], [`Gaze`], [`GazeFocus`] and [`Gait`].
    Pose,
    /// In `PhysicsSystems::Last`, when `Transform` is written too: triggers the tick's events.
    Events,
}

impl Plugin for WalkerPlugin {
    fn build(&self, app: &mut App) {
        require_plugin(app, PlanetGravityPlugin);
        if !app.world().contains_resource::<hand_moves::HandMoves>() {
            app.init_resource::<hand_moves::HandMoves>()
                .init_resource::<pose::FixedTicks>()
                .init_resource::<fitting::LatestCapsule>()
                .add_observer(bridge::note_spawn_rotation)
                .add_observer(fitting::take_up_body)
                .add_observer(fitting::give_back_body)
                .add_observer(switching::leave_the_world);
        }
        registering::register(app);
    }

    fn finish(&self, app: &mut App) {
        install::<Self>(app, |app, schedule| {
            use WalkerSystems::*;
            let checks = (
                validate::<Walker>,
                validate::<LeanSettings>,
                validate::<GazeSettings>,
                validate::<GaitSettings>,
            );
            let stages = (
                // Before avian would add a newly seated walker to the mass of its vehicle.
                stage(app, (suspend::return_to_seats, switching::switch_off))
                    .in_set(PhysicsSystems::First)
                    .ambiguous_with_all(),
                stage(
                    app,
                    (
                        planning::notice_set_looks,
                        checks,
                        (suspend::resume, switching::switch_on).chain(),
                        fitting::fit_shapes,
                        switching::hold_still,
                        bridge::follow_by_hand,
                        bridge::take_in_changes,
                        hand_moves::find_moves,
                    ),
                )
                .in_set(Prepare),
                stage(
                    app,
                    (
                        save::settle_restored.run_if(any_with_component::<save::Restored>),
                        planning::plan,
                        root::follow_root_motion.run_if(any_with_component::<RootMotion>),
                    ),
                )
                .in_set(Plan),
                stage(
                    app,
                    (
                        moving::move_walkers,
                        weight::weigh,
                        bridge::write_velocities,
                        pushes::apply_impulses,
                        weight::apply_presses,
                    ),
                )
                .in_set(Move),
                stage(app, (carrying::carry_walkers, bridge::write_poses, fitting::fit_shapes))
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
                stage(app, (suspend::keep_seats, announce::announce)).in_set(Events),
            );
            let ticks = pose::FixedTicks(avian_compat::is_fixed_schedule(schedule));
            // Before the game's own systems, where the schedule has such a place.
            let tick_start = if ticks.0 { FixedFirst.intern() } else { schedule };
            add_pose_layers(app);
            avian_compat::report_resting_contacts::<Walker>(app, 2.0 * mover::SKIN);
            app.insert_resource(ticks)
                .init_resource::<suspend::SeatedPoses>()
                .init_resource::<pushes::Impulses>()
                .init_resource::<weight::Presses>()
                .init_resource::<solver_contacts::Braces>()
                .init_resource::<announce::Announcements>()
                .init_resource::<events::TickEndedAt>()
                .add_systems(
                    tick_start,
                    hand_moves::note_poses.in_set(PhysicsSystems::First).ambiguous_with_all(),
                )
                .configure_sets(
                    schedule,
                    (
                        Prepare.after(GravitySystems::Orbits).before(GravitySystems::PlaceFields),
                        (Plan, Modes, CustomMoves, Move)
                            .chain()
                            .in_set(PreStepSystems::Characters)
                            .run_if(PhysicsStep::is_taken)
                            .after(GravitySystems::Sample)
                            .before(PhysicsSystems::StepSimulation),
                        (Carry.run_if(PhysicsStep::is_taken), Pose)
                            .chain()
                            .after(GravitySystems::FollowCarriers)
                            .before(PhysicsSystems::Writeback),
                        Events
                            .in_set(PhysicsSystems::Last)
                            .after(GravitySystems::Events)
                            .before(PoseLayers::Ride),
                    ),
                )
                .add_systems(schedule, stages)
                .add_systems(
                    PhysicsSchedule,
                    (solver_contacts::drop_contacts, solver_contacts::find_braces)
                        .chain()
                        .in_set(StepSystems::Begin)
                        .ambiguous_with_all(),
                )
                .add_systems(
                    SubstepSchedule,
                    solver_contacts::pass_on_loads.in_set(StepSystems::Solved).ambiguous_with_all(),
                )
                .add_systems(PostUpdate, pose::keep_to_drawn_ground.in_set(PoseLayers::Ride))
                .add_systems(Last, intent::drop_paused_presses.run_if(intent::is_paused_now));
        });
    }

    fn is_unique(&self) -> bool {
        false
    }
}
