//! The components of a walker that rests, or is on trial for that.
//!
//! They are stored in sparse sets, so that adding and removing them doesn't move the walker's other components.

use avian3d::prelude::*;
use bevy::{
    ecs::{change_detection::Tick, storage::TableId},
    prelude::*,
};
use planetwalk_core::relocation::Relocations;
use planetwalk_gravity::GravitySample;

use super::fingerprint::Fingerprint;
use crate::{Look, WalkIntent, WalkerState};

/// Marks a walker whose tick is skipped.
#[derive(Component)]
#[component(storage = "SparseSet")]
pub(crate) struct Resting;

/// Marks a resting walker whose pose is skipped too, because its latest update changed nothing.
#[derive(Component)]
#[component(storage = "SparseSet")]
pub(crate) struct PoseSettled;

/// The inputs that a walker rests under, or is on trial under.
#[derive(Component)]
#[component(storage = "SparseSet")]
pub(crate) struct RestInputs {
    /// The state that the walker must end its trial in, or `None` once it rests.
    pub(super) trial_state: Option<Box<WalkerState>>,
    /// The intent and the look are compared by value, since games write them in every tick.
    pub(super) intent: WalkIntent,
    pub(super) look: Look,
    /// Where Bevy stores the walker. This changes when it gains or loses a component such as `Sensor`.
    pub(super) table: TableId,
    /// The length of a tick.
    pub(super) seconds: f32,
    /// The box that holds all that the walker's move, its lean probes and its head can reach.
    pub(super) reach: ColliderAabb,
    /// The colliders in that box. It is `None` until the trial's move stage has looked.
    pub(super) surroundings: Option<Fingerprint>,
    /// The gravity at the walker as the tick ends, which is found at the same time.
    pub(super) gravity_ahead: Option<GravitySample>,
}

impl RestInputs {
    /// Whether the walker rests, and the inputs of its pose are the ones that it rests under.
    #[inline]
    pub fn is_undisturbed(&self, intent: &WalkIntent, look: &Look, seconds: f32) -> bool {
        self.trial_state.is_none()
            && (&self.intent, &self.look, self.seconds) == (intent, look, seconds)
    }
}

/// Wakes a walker, or ends its trial. That is always safe.
pub(crate) fn wake(walker: Entity, commands: &mut Commands) {
    commands.entity(walker).try_remove::<(Resting, PoseSettled, RestInputs)>();
}

/// Wakes the walkers that have been relocated, since what they rest under is in world space.
pub(crate) fn wake_relocated(world: &mut World, relocations: &Relocations) {
    let mut resting = world.query_filtered::<Entity, With<RestInputs>>();
    for walker in Vec::from_iter(resting.iter(world).filter(|it| relocations.of(*it).is_some())) {
        world.entity_mut(walker).remove::<(Resting, PoseSettled, RestInputs)>();
    }
}

/// Bevy's change tick when the latest trials ended. The simulation doesn't write a resting walker, so any later write to
/// one was made by the game.
#[derive(Resource, Default)]
pub(crate) struct TrialsEndedAt(pub Tick);
