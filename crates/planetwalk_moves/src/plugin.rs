//! The plugin: what it registers, and where in the tick each system runs.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{
    Fluids, TrackedPose,
    avian_compat::{StepSystems, add_pair_suppression},
    moves::record_tracked_poses,
};
use planetwalk_core::{
    PhysicsStep, PoseLayers, PreStepSystems, install,
    relocation::add_relocator,
    require_plugin,
    rollback::{RollbackRole, StateRegistry},
    saves::{SaveScope, SavedType, add_describer},
    settings::{RegisterTunable, validate},
    stage, trigger_events,
};
use planetwalk_gravity::{GravitySystems, OwnCarrier};
use planetwalk_movement::{SavedStateRegistry, Walker, WalkerPlugin, WalkerSystems};

use crate::{
    events::MoveEventSystems,
    ledge::{PullUpSource, end_with_source},
    reset::{Pauses, reset_when_ended},
    *,
};

/// Runs the built-in moves for walkers that have their components, and makes [`WaterVolume`], [`Climbable`] and
/// [`OneWayPlatform`] work. Adds the walker plugin if it is missing.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*, planetwalk_moves::*};
/// # let mut app = App::new();
/// app.add_plugins(MovesPlugin);
/// app.world_mut().spawn((Walker::default(), Swim::default(), Climb::default(), Mantle::default()));
/// ```
#[derive(Default)]
pub struct MovesPlugin;

/// Registers the state that moves, water and one-way platforms keep from tick to tick.
pub fn register_state(registry: &mut impl StateRegistry) {
    registry.state::<ClimbState>(RollbackRole::Shared).saved_move();
    registry.state::<MantleState>(RollbackRole::Shared).saved_move();
    registry.state::<PullUp>(RollbackRole::Shared).relocated().saved_move();
    registry.state::<WallJumpState>(RollbackRole::Shared).relocated().saved_move();
    registry.state::<WallWalkState>(RollbackRole::Shared).saved_move();
    registry.state::<JetpackState>(RollbackRole::Shared).relocated().saved_move();
    registry.state::<BrakeTarget>(RollbackRole::Shared).saved_move();
    registry.state::<FollowCurve>(RollbackRole::Shared).relocated().saved_move();
    registry
        .state::<DropThrough>(RollbackRole::Shared)
        .saved(SavedType { scope: SaveScope::Walker, ..SavedType::optional("drop through") });
    registry.state::<PlatformContacts>(RollbackRole::Local).saved_move();
    registry
        .state::<SwimState>(RollbackRole::Local)
        .relocated()
        .saved(SavedType { scope: SaveScope::Walker, ..SavedType::required("swim") });
    registry.state::<Immersion>(RollbackRole::Local).saved_move();
    registry
        .state::<WaterMotion>(RollbackRole::Local)
        .relocated()
        .saved(SavedType::required("water motion"));
    registry.state::<HeldBy>(RollbackRole::Shared).saved(SavedType::optional("held by"));
    registry.state::<hold::HoldState>(RollbackRole::Shared).saved(SavedType::optional("hold"));
    registry.state::<Thrown>(RollbackRole::Shared).saved(SavedType::optional("thrown"));
    registry.state::<Flooding>(RollbackRole::Shared).saved(SavedType::required("flooding"));
    registry.state::<water::SettledPoses>(RollbackRole::Local);
    registry.state::<TrackedPose>(RollbackRole::Local).relocated();
}

/// Matches a walker with any move. `Mantle`, `Climb` and `Swim` all require `PullUp`, which stands for them here.
type AnyMove = Or<(
    With<PullUp>,
    With<WallWalk>,
    With<Jetpack>,
    With<WallSlide>,
    With<WallJump>,
    With<CurveSettings>,
    With<Immersion>,
)>;

fn has_moves(walkers: Query<(), (With<Walker>, AnyMove)>) -> bool {
    !walkers.is_empty()
}

fn register(app: &mut App) {
    register_state(app);
    add_describer(app, |it: &WaterVolume| match it.shape {
        WaterShape::Ocean { radius } => [("water size", radius)],
        WaterShape::Pool { size } => [("water size", size.length())],
    });
    add_relocator::<water::PlacedWaters>(app, water::relocate_waters);
    OwnCarrier::register::<HeldBy>(app, |prop| prop.get::<HeldBy>().map(|it| it.0));
    app.register_type::<(Climbable, OneWayPlatform)>()
        .register_tunable::<Swim>("Moves")
        .register_tunable::<Climb>("Moves")
        .register_tunable::<Mantle>("Moves")
        .register_tunable::<WallWalk>("Moves")
        .register_tunable::<Jetpack>("Moves")
        .register_tunable::<WallSlide>("Moves")
        .register_tunable::<WallJump>("Moves")
        .register_tunable::<CurveSettings>("Moves")
        .register_tunable::<HoldSettings>("Moves")
        .register_tunable::<WaterVolume>("Water")
        .register_tunable::<Watertight>("Water");
}

impl Plugin for MovesPlugin {
    fn build(&self, app: &mut App) {
        require_plugin(app, WalkerPlugin);
        // The plugin may be added more than once, but needs its observers only once.
        if !app.world().contains_resource::<water::PlacedWaters>() {
            app.init_resource::<water::PlacedWaters>()
                .init_resource::<water::HullCache>()
                .init_resource::<Fluids>()
                .add_observer(one_way::unmark_colliders)
                .add_observer(follow_curve::end_ride::<Add, Pauses>)
                .add_observer(follow_curve::end_ride::<Remove, Walker>)
                .add_observer(end_with_source::<Mantle>(PullUpSource::Mantle))
                .add_observer(end_with_source::<Climb>(PullUpSource::Climb))
                .add_observer(end_with_source::<Swim>(PullUpSource::Swim));
            reset_when_ended::<Climb, ClimbState>(app);
            reset_when_ended::<Mantle, MantleState>(app);
            reset_when_ended::<PullUp, PullUp>(app);
            reset_when_ended::<Swim, SwimState>(app);
            reset_when_ended::<WallJump, WallJumpState>(app);
            reset_when_ended::<WallWalk, WallWalkState>(app);
            reset_when_ended::<Jetpack, JetpackState>(app);
        }
        register(app);
    }

    fn finish(&self, app: &mut App) {
        install::<Self>(app, |app, schedule| {
            add_pair_suppression(app);
            // Moves run from the highest priority to the lowest. A move that is outranked then finds the walker
            // already claimed, before it has changed any state.
            let moves = (
                water::measure_walker_immersion,
                (validate::<CurveSettings>, follow_curve::follow_curves).chain(),
                (ledge::start_requested_pull_ups, ledge::continue_pull_ups).chain(),
                (validate::<Mantle>, ledge::start_mantles).chain(),
                (validate::<Climb>, climb::climb).chain(),
                (validate::<Swim>, validate::<Jetpack>, swim::swim).chain(),
                (validate::<WallJump>, wall_jump::jump_off_walls).chain(),
                (validate::<WallWalk>, wall_walk::walk_on_walls).chain(),
                jetpack::fly,
                (validate::<WallSlide>, wall_slide::slide_down_walls).chain(),
                swim::wade,
            );
            let update_waters = (
                validate::<WaterVolume>,
                water::measure_motion,
                water::place_waters,
                water::shape_hulls,
                water::place_hulls,
                water::flood_hulls,
                water::publish_waters,
            );
            let stages = (
                stage(app, update_waters)
                    .run_if(water::has_water)
                    .after(GravitySystems::Sample)
                    .before(PreStepSystems::Hooks),
                stage(app, (one_way::mark_colliders, one_way::update_passing))
                    .run_if(one_way::has_platforms.and_then(PhysicsStep::is_taken))
                    .in_set(PreStepSystems::OneWay),
                stage(app, moves).run_if(has_moves).in_set(WalkerSystems::Modes),
                stage(app, (water::compute_buoyancy, water::apply_water_forces))
                    .run_if(water::has_water.and_then(PhysicsStep::is_taken))
                    .in_set(PreStepSystems::Forces),
                stage(
                    app,
                    (
                        record_tracked_poses,
                        water::place_waters,
                        water::place_hulls,
                        water::publish_waters,
                    ),
                )
                .run_if(water::has_water)
                .after(GravitySystems::FollowCarriers)
                .before(WalkerSystems::Carry),
                trigger_events(MoveEventSystems)
                    .in_set(PhysicsSystems::Last)
                    .after(WalkerSystems::Events)
                    .before(PoseLayers::Ride),
            );
            let holding = (
                stage(
                    app,
                    (validate::<HoldSettings>, hold::update_holds, hold::pass_through_holders),
                )
                .after(PreStepSystems::Hooks)
                .after(GravitySystems::Sample)
                .before(PreStepSystems::OneWay),
                stage(app, hold::pull_held_props)
                    .after(PreStepSystems::Forces)
                    .before(PreStepSystems::Projectiles),
            );
            let is_holding = hold::has_holds.and_then(PhysicsStep::is_taken);
            app.add_systems(schedule, holding.run_if(is_holding).ambiguous_with_all());
            app.init_resource::<water::WaterForces>()
                .add_systems(schedule, stages.ambiguous_with_all())
                .add_systems(
                    PhysicsSchedule,
                    (
                        one_way::suppress_new_pairs.in_set(NarrowPhaseSystems::First),
                        one_way::drop_contacts.in_set(StepSystems::Begin),
                    )
                        .run_if(one_way::is_anything_passing)
                        .ambiguous_with_all(),
                );
        });
    }

    fn is_unique(&self) -> bool {
        false
    }
}
