//! Where the moves run, and what they register.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::avian_compat::{StepSystems, add_pair_suppression};
use planetwalk_core::{
    PhysicsStep, PoseLayers, PreStepSystems, install, require_plugin,
    rollback::{RollbackRole, StateRegistry},
    settings::{RegisterTunable, validate},
    stage,
};
use planetwalk_gravity::GravitySystems;
use planetwalk_movement::{RegisterSavedMove, Walker, WalkerPlugin, WalkerSystems};

use crate::*;

/// Gives walkers the moves whose components they have, and makes [`WaterVolume`], [`Climbable`] and
/// [`OneWayPlatform`] work. Brings the walker plugin.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*, planetwalk_moves::*};
/// # let mut app = App::new();
/// app.add_plugins(MovesPlugin);
/// app.world_mut().spawn((Walker::default(), Swim::default(), Climb::default(), Mantle::default()));
/// ```
#[derive(Default)]
pub struct MovesPlugin;

/// Lists what the moves, water and one-way platforms keep from tick to tick.
pub fn register_state(registry: &mut impl StateRegistry) {
    registry.state::<ClimbState>(RollbackRole::Shared);
    registry.state::<MantleState>(RollbackRole::Shared);
    registry.state::<PullUp>(RollbackRole::Shared);
    registry.state::<WallWalkState>(RollbackRole::Shared);
    registry.state::<JetpackState>(RollbackRole::Shared);
    registry.state::<BrakeTarget>(RollbackRole::Shared);
    registry.state::<FollowCurve>(RollbackRole::Shared);
    registry.state::<DropThrough>(RollbackRole::Shared);
    registry.state::<PlatformContacts>(RollbackRole::Local);
    registry.state::<SwimState>(RollbackRole::Local);
    registry.state::<Immersion>(RollbackRole::Local);
    registry.state::<WaterMotion>(RollbackRole::Local);
}

/// `PullUp` stands for all the moves that bring it.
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
    app.register_type::<(ClimbState, MantleState, PullUp, WallWalkState, JetpackState, SwimState)>(
    )
    .register_type::<(BrakeTarget, FollowCurve, DropThrough, PlatformContacts)>()
    .register_type::<(Climbable, OneWayPlatform, Immersion, WaterMotion)>()
    .register_tunable::<Swim>("Moves")
    .register_tunable::<Climb>("Moves")
    .register_tunable::<Mantle>("Moves")
    .register_tunable::<WallWalk>("Moves")
    .register_tunable::<Jetpack>("Moves")
    .register_tunable::<WallSlide>("Moves")
    .register_tunable::<WallJump>("Moves")
    .register_tunable::<CurveSettings>("Moves")
    .register_tunable::<WaterVolume>("Water")
    .save_with_walkers::<ClimbState>()
    .save_with_walkers::<MantleState>()
    .save_with_walkers::<PullUp>()
    .save_with_walkers::<WallWalkState>()
    .save_with_walkers::<JetpackState>()
    .save_with_walkers::<BrakeTarget>()
    .save_with_walkers::<FollowCurve>()
    .save_with_walkers::<PlatformContacts>()
    .save_with_walkers::<Immersion>();
}

impl Plugin for MovesPlugin {
    fn build(&self, app: &mut App) {
        require_plugin(app, WalkerPlugin);
        if !app.world().contains_resource::<announce::TickEvents>() {
            app.init_resource::<announce::TickEvents>()
                .init_resource::<water::PlacedWaters>()
                .add_observer(one_way::make_solid_again);
        }
        register(app);
    }

    fn finish(&self, app: &mut App) {
        install::<Self>(app, |app, schedule| {
            add_pair_suppression(app);
            // The highest priority first, so that a move that loses changes nothing.
            let moves = (
                water::dip_walkers,
                (validate::<CurveSettings>, curve::follow_curves).chain(),
                pull_up::go_on,
                (validate::<Mantle>, mantle::mantle).chain(),
                (validate::<Climb>, climb::climb).chain(),
                (validate::<Swim>, validate::<Jetpack>, swim::swim).chain(),
                (validate::<WallJump>, wall_jump::jump_off_walls).chain(),
                (validate::<WallWalk>, wall_walk::walk_on_walls).chain(),
                jetpack::fly,
                (validate::<WallSlide>, wall_slide::slide_down_walls).chain(),
                swim::wade,
            );
            let find_waters = (validate::<WaterVolume>, water::measure_motion, water::place_waters);
            let stages = (
                stage(app, find_waters)
                    .run_if(water::has_water)
                    .after(GravitySystems::Sample)
                    .before(PreStepSystems::Hooks),
                stage(app, (one_way::mark_colliders, one_way::decide))
                    .run_if(one_way::has_platforms.and_then(PhysicsStep::is_taken))
                    .in_set(PreStepSystems::OneWay),
                stage(app, moves).run_if(has_moves).in_set(WalkerSystems::Modes),
                stage(app, (water::float_bodies, water::apply_pushes))
                    .run_if(water::has_water.and_then(PhysicsStep::is_taken))
                    .in_set(PreStepSystems::Forces),
                stage(app, (water::note_poses, water::place_waters))
                    .run_if(water::has_water)
                    .after(GravitySystems::FollowCarriers)
                    .before(WalkerSystems::Carry),
                announce::announce
                    .run_if(announce::has_events)
                    .in_set(PhysicsSystems::Last)
                    .after(WalkerSystems::Events)
                    .before(PoseLayers::Ride),
            );
            app.init_resource::<water::Pushes>()
                .add_systems(schedule, stages.ambiguous_with_all())
                .add_systems(
                    PhysicsSchedule,
                    (
                        one_way::hold_back_pairs.in_set(NarrowPhaseSystems::First),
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
