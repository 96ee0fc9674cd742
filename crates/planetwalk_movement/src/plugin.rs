//! [`WalkerPlugin`], which puts the walker's systems in order.

use avian3d::prelude::*;
use bevy::{
    ecs::{entity_disabling::Disabled, schedule::ScheduleLabel},
    prelude::*,
};
use planetwalk_collision::{
    CharacterImpacts,
    avian_compat::{self, StepSystems},
    moves::{detect_external_moves, record_start_poses},
};
use planetwalk_core::{
    PhysicsStep, PoseLayers, PreStepSystems, add_pose_layers, install, require_plugin,
    settings::validate, stage, trigger_events,
};
use planetwalk_gravity::{GravitySystems, LocalGravity, PlanetGravityPlugin};

use crate::{
    GaitSettings, GazeSettings, LeanSettings, RootMotion, Suspended, WalkSurface, Walker,
    WalkerState, WalkerSystems,
    avian_sync::{
        read::{PendingPlacements, place_walkers, read_game_edits, record_spawn_rotation},
        write::{write_poses, write_velocities},
    },
    dynamics::{
        bumping::queue_bumps,
        crushing::queue_crushes,
        hits::queue_hits,
        pushing::{PushImpulses, apply_push_impulses},
        solver_contacts::{
            ReactionBodies, filter_solver_contacts, find_reaction_bodies, forward_contact_impulses,
        },
        state::PendingContacts,
        weight::{GroundForces, WeighingWalkers, apply_ground_forces, compute_ground_forces},
    },
    input::intent::{drop_paused_presses, is_paused_now},
    limp::{
        body::{any_is_down, switch_bodies},
        components::Limp,
        side_view::keep_limp_walkers_in_plane,
        tumble::{drive_limp_walkers, finish_getting_up, follow_limp_bodies, place_limp_walkers},
    },
    move_stage::execute_plan::move_walkers,
    mover::SKIN,
    plan::{auto_look::detect_look_writes, make_plan::make_plans},
    platform::carry_walker::carry_walkers,
    pose::{
        gaze_focus::update_focuses,
        history::{UsesFixedTicks, enable_interpolation},
        rendered_platform::keep_on_rendered_platforms,
        update::pose_walkers,
    },
    rest::{
        state::TrialsEndedAt,
        surroundings::wake_disturbed_walkers,
        trial::{begin_trials, end_trials},
        waking::{
            unsettle_poses, wake_moved_walkers, wake_on_surface_change, wake_on_surface_removal,
            wake_steered_walkers,
        },
    },
    root_motion::playback::{end_root_motion, follow_root_motion},
    save::first_tick::{JustRestored, find_restored_ground},
    stance::collider::{
        SharedCapsule, any_collider_is_stale, release_body, set_up_body, update_colliders,
    },
    tick::end::{GroundEvents, TickEndedAt, mark_tick_end},
    walker::{
        disabling::{detach_on_disable, disable_suspended, enable_resumed, hold_disabled_still},
        registration::register_components,
        suspension::{
            SeatedPoses, any_is_resuming, follow_seats, restore_loaded_seat_poses,
            restore_seated_transforms, resume_walkers,
        },
    },
};

/// The character controller's plugin: moves every [`Walker`] by its [`WalkIntent`](crate::WalkIntent), and poses its
/// body. It adds the gravity plugin too.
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

/// A run condition. It looks for [`WalkerState`], which stays behind when `Walker` is removed, because such an entity may
/// still need to be resumed.
fn has_walkers(walkers: Query<(), (With<WalkerState>, Allow<Disabled>)>) -> bool {
    !walkers.is_empty()
}

impl Plugin for WalkerPlugin {
    fn build(&self, app: &mut App) {
        require_plugin(app, PlanetGravityPlugin);
        if !app.world().contains_resource::<UsesFixedTicks>() {
            app.init_resource::<UsesFixedTicks>()
                .init_resource::<SharedCapsule>()
                .add_observer(record_spawn_rotation)
                .add_observer(set_up_body)
                .add_observer(release_body)
                .add_observer(end_root_motion::<Suspended>)
                .add_observer(end_root_motion::<Limp>)
                .add_observer(wake_on_surface_removal)
                .add_observer(detach_on_disable);
        }
        register_components(app);
    }

    fn finish(&self, app: &mut App) {
        install::<Self>(app, |app, schedule| {
            use WalkerSystems::*;
            let checks = (
                validate::<Walker>,
                validate::<LeanSettings>,
                validate::<GazeSettings>,
                validate::<GaitSettings>,
                (validate::<WalkSurface>, wake_on_surface_change),
            );
            let stages = (
                // This must run before avian adds a newly seated walker to the mass of its vehicle.
                stage(
                    app,
                    (
                        restore_loaded_seat_poses,
                        disable_suspended,
                        // A body that leaves its seat limp needs its colliders back first, for its inertia.
                        (enable_resumed::<With<Limp>>, switch_bodies).chain().run_if(any_is_down),
                    ),
                )
                .run_if(has_walkers)
                .in_set(PhysicsSystems::First)
                .ambiguous_with_all(),
                stage(
                    app,
                    (
                        (
                            detect_look_writes,
                            checks,
                            resume_walkers.run_if(any_is_resuming),
                            enable_resumed::<()>,
                            update_colliders.run_if(any_collider_is_stale),
                            hold_disabled_still,
                            wake_moved_walkers,
                            read_game_edits,
                            place_walkers,
                            place_limp_walkers.run_if(any_is_down),
                        )
                            .chain()
                            .run_if(has_walkers),
                        // Balls and queries need the AABBs that this expands, with or without walkers.
                        detect_external_moves,
                    ),
                )
                .in_set(Prepare),
                stage(
                    app,
                    (
                        find_restored_ground.run_if(any_with_component::<JustRestored>),
                        wake_steered_walkers,
                        drive_limp_walkers.run_if(any_is_down),
                        begin_trials,
                        make_plans,
                        follow_root_motion.run_if(any_with_component::<RootMotion>),
                    ),
                )
                .run_if(has_walkers)
                .in_set(Plan),
                stage(
                    app,
                    (
                        wake_steered_walkers,
                        wake_disturbed_walkers,
                        move_walkers,
                        compute_ground_forces,
                        write_velocities,
                        apply_push_impulses,
                        apply_ground_forces,
                    ),
                )
                // This stage also clears the impacts that the last walker caused before it was despawned.
                .run_if(has_walkers.or_else(|impacts: Res<CharacterImpacts>| !impacts.0.is_empty()))
                .in_set(Move),
                stage(
                    app,
                    (
                        wake_moved_walkers,
                        carry_walkers,
                        write_poses,
                        (keep_limp_walkers_in_plane, follow_limp_bodies, finish_getting_up)
                            .chain()
                            .run_if(any_is_down),
                        end_trials,
                        update_colliders.run_if(any_collider_is_stale),
                        queue_bumps,
                        queue_hits,
                        queue_crushes,
                    ),
                )
                .run_if(has_walkers)
                .in_set(Carry),
                stage(
                    app,
                    (
                        follow_seats,
                        wake_disturbed_walkers,
                        unsettle_poses,
                        pose_walkers,
                        update_focuses,
                        enable_interpolation,
                    ),
                )
                .run_if(has_walkers)
                .in_set(Pose),
                // This is no stage, because an exclusive system after avian's writeback wakes the main thread once
                // more. That is worth its cost only if there are events.
                (
                    (restore_seated_transforms, mark_tick_end).chain().run_if(has_walkers),
                    trigger_events(Events),
                    trigger_events(GroundEvents),
                )
                    .chain()
                    .ambiguous_with_all()
                    .in_set(Events),
            );
            let ticks = UsesFixedTicks(avian_compat::is_fixed_schedule(schedule));
            // Start poses are recorded before the game's own systems run, if the schedule allows that.
            let tick_start = if ticks.0 { FixedFirst.intern() } else { schedule };
            add_pose_layers(app);
            avian_compat::report_resting_contacts::<Walker, LocalGravity>(
                app,
                2.0 * SKIN,
                |gravity| gravity.carrier,
            );
            avian_compat::bypass_solver::<Walker>(app);
            app.insert_resource(ticks)
                .init_resource::<SeatedPoses>()
                .init_resource::<PushImpulses>()
                .init_resource::<GroundForces>()
                .init_resource::<WeighingWalkers>()
                .init_resource::<PendingPlacements>()
                .init_resource::<ReactionBodies>()
                .init_resource::<PendingContacts>()
                .init_resource::<TickEndedAt>()
                .init_resource::<TrialsEndedAt>()
                .add_systems(
                    tick_start,
                    record_start_poses.in_set(PhysicsSystems::First).ambiguous_with_all(),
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
                    (filter_solver_contacts, find_reaction_bodies)
                        .chain()
                        .run_if(any_with_component::<Walker>)
                        .in_set(StepSystems::Begin)
                        .ambiguous_with_all(),
                )
                .add_systems(
                    SubstepSchedule,
                    forward_contact_impulses
                        .run_if(any_with_component::<Walker>)
                        .in_set(StepSystems::Solved)
                        .ambiguous_with_all(),
                )
                .add_systems(
                    PostUpdate,
                    keep_on_rendered_platforms.run_if(has_walkers).in_set(PoseLayers::Ride),
                )
                .add_systems(Last, drop_paused_presses.run_if(is_paused_now));
        });
    }

    fn is_unique(&self) -> bool {
        false
    }
}
