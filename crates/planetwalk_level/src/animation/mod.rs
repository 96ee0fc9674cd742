//! Moves a level's nodes by the file's animation clips.
//!
//! A clip is played either by the `autoplay` property, in the tick, or by the game's own `AnimationPlayer`, in the
//! frame. Both give a node's transform as the file has it, which is not always what its entity may have. So both go the
//! same way from there:
//!
//! 1. `clip` holds the keyframes and samples them, and `planning` decides which nodes are kinematic and what they play.
//! 2. `autoplay` samples the looping clips. `player` reads what Bevy's player has written to a stand-in for the node.
//! 3. `rebase` turns that into the `Transform` of the node's entity.
//! 4. A node that is no kinematic body gets that `Transform`. For one that is, `drive` sets the velocities that take it
//!    there, so that walkers, props, fields and water see a plain moving body.
//! 5. `vanishing` disables what has been scaled to nothing.

mod autoplay;
mod clip;
mod description;
mod drive;
mod planning;
mod player;
mod rebase;
mod vanishing;

pub(crate) use autoplay::{Autoplay, ClipClock};
pub(crate) use clip::{Clip, Curve, NodeCurves};
pub(crate) use description::{ClipChoice, NodeAnimation};
pub(crate) use drive::{Aboard, Driven, Shielded, record_transforms};
pub(crate) use planning::plan_animation;
pub(crate) use player::{StandIn, can_load_clips};
pub(crate) use rebase::Rebase;
pub(crate) use vanishing::CanVanish;

use avian3d::prelude::*;
use bevy::{app::AnimationSystems, ecs::schedule::InternedScheduleLabel, prelude::*};
use planetwalk_core::{
    PhysicsStep, PreStepSystems,
    rollback::{RollbackRole, StateRegistry},
    saves::{SavedType, in_range},
    stage,
};
use planetwalk_gravity::GravitySystems;
use planetwalk_movement::WalkerSystems;

/// Registers the components that last from one tick to the next.
pub fn register_state(registry: &mut impl StateRegistry) {
    registry
        .state::<ClipClock>(RollbackRole::Shared)
        .saved(SavedType { checked: in_range, ..SavedType::required("clip clock") });
}

/// Adds the systems.
pub(crate) fn install(app: &mut App, schedule: InternedScheduleLabel) {
    let is_needed = any_with_component::<Autoplay>.or_else(any_with_component::<Driven>);
    // Avian reads `Transform`s and scales as it prepares its step.
    let play = stage(
        app,
        (
            drive::start_tick,
            player::catch_up,
            autoplay::play,
            drive::set_scales,
            vanishing::disable_vanished,
        ),
    )
    .run_if(PhysicsStep::is_taken.and_then(is_needed))
    .after(PhysicsSystems::First)
    .before(PhysicsSystems::Prepare);
    let drive = stage(app, drive::set_velocities)
        .run_if(PhysicsStep::is_taken.and_then(any_with_component::<Driven>))
        .after(PhysicsSystems::Prepare)
        .after(GravitySystems::Orbits)
        .before(WalkerSystems::Prepare)
        .before(GravitySystems::PlaceFields);
    let ignore_ships = drive::ignore_ships
        .run_if(any_with_component::<Aboard>)
        .after(PreStepSystems::Hooks)
        .before(PreStepSystems::OneWay);
    let read_players = (player::read_stand_ins, player::copy_morph_weights)
        .run_if(any_with_component::<StandIn>)
        .after(AnimationSystems)
        .before(TransformSystems::Propagate);
    app.add_systems(schedule, (play, drive, ignore_ships).ambiguous_with_all())
        .add_systems(PostUpdate, read_players.ambiguous_with_all());
}
