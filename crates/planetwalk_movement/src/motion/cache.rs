//! What a walker keeps only to save work. None of it changes a result, so none of it needs saving.
//!
//! A move that changed nothing changes nothing the next time either, as long as all that it reads
//! is the same. Such a move is skipped.

use bevy::prelude::*;
use planetwalk_core::{Fingerprint, MeshPatch};

use crate::WalkerState;

/// All that a move reads, apart from the walker's state and settings.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Conditions {
    pub surroundings: Fingerprint,
    pub gravity: (Vec3, Option<Entity>, Option<Entity>),
    pub crouch: bool,
    pub snapping: bool,
    pub mass: f32,
}

#[derive(Component, Default)]
pub(crate) struct Cache {
    settled: Option<Box<(Conditions, WalkerState)>>,
    /// This tick's move was skipped, and nothing within the lean's reach can move.
    pub is_undisturbed: bool,
    /// The direction and length of the lean's probes when they were last cast, and what they hit.
    pub probed: (Option<(Dir3, f32)>, [bool; 2]),
    /// The triangles round its body.
    pub patch: MeshPatch,
}

impl Cache {
    pub(super) fn holds(&mut self, conditions: &Conditions, state: &WalkerState) -> bool {
        self.settled.as_deref_mut().is_some_and(|(old_conditions, old_state)| {
            // The move neither reads nor writes this.
            old_state.body_yaw = state.body_yaw;
            old_conditions == conditions && old_state == state
        })
    }

    pub(super) fn remember(
        &mut self,
        conditions: Conditions,
        before: &WalkerState,
        after: &WalkerState,
    ) {
        if before == after {
            let settled = self.settled.get_or_insert_with(|| Box::new((conditions, default())));
            **settled = (conditions, after.clone());
        }
    }

    pub(super) fn forget(&mut self) {
        self.settled = None;
    }
}
