//! Whether a walker rests, and the inputs that it rests under.

use avian3d::prelude::*;
use bevy::{
    ecs::{archetype::ArchetypeId, change_detection::Tick},
    prelude::*,
};

use super::surroundings::Fingerprint;
use crate::{Look, WalkIntent, WalkerState};

/// Whether a walker's tick can be skipped. The default is awake, which is always safe.
#[derive(Component, Default)]
pub(crate) enum Rest {
    /// The walker is simulated.
    #[default]
    Awake,
    /// The walker is simulated, and will rest if it ends this tick in the given state.
    OnTrial(Box<RestInputs>, Box<WalkerState>),
    /// The walker is skipped.
    Resting(Box<RestInputs>),
}

/// The inputs of a resting walker that are compared by value, since games write them in every tick.
pub(crate) struct RestInputs {
    pub(super) intent: WalkIntent,
    pub(super) look: Look,
    /// This changes when the walker gains or loses any component, such as `Sensor`.
    pub(super) archetype: ArchetypeId,
    /// The length of a tick.
    pub(super) seconds: f32,
    /// The box that holds all that the walker's move and its lean probes can reach.
    pub(super) reach: ColliderAabb,
    /// The colliders in that box. It is `None` until the trial's move stage has looked.
    pub(super) surroundings: Option<Fingerprint>,
    /// Whether the latest pose update changed nothing.
    pub(crate) is_pose_settled: bool,
}

impl Rest {
    #[inline]
    pub(crate) fn is_resting(&self) -> bool {
        matches!(self, Self::Resting(_))
    }

    #[inline]
    pub(super) fn inputs(&self) -> Option<&RestInputs> {
        match self {
            Self::Awake => None,
            Self::OnTrial(inputs, _) | Self::Resting(inputs) => Some(inputs),
        }
    }

    /// The inputs of a resting walker, if nothing that its pose depends on can have changed since its move was skipped.
    #[inline]
    pub(crate) fn undisturbed_pose(
        &mut self,
        intent: &WalkIntent,
        look: &Look,
        seconds: f32,
    ) -> Option<&mut RestInputs> {
        let Self::Resting(inputs) = self else {
            return None;
        };
        let is_undisturbed = (&inputs.intent, &inputs.look, inputs.seconds)
            == (intent, look, seconds)
            && inputs.surroundings.is_some_and(|it| !it.has_movable);
        inputs.is_pose_settled &= is_undisturbed;
        is_undisturbed.then_some(inputs)
    }
}

/// Bevy's change tick when the latest trials ended. The simulation doesn't write a resting walker, so any later write to
/// one was made by the game.
#[derive(Resource, Default)]
pub(crate) struct TrialsEndedAt(pub Tick);
