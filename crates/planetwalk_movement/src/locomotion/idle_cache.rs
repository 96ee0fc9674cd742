//! Lets a walker at rest skip its move.
//!
//! A move that changed nothing changes nothing the next time either, as long as all that it reads is
//! the same. So this never changes a result, and needs no saving.

use std::hash::BuildHasher;

use bevy::{platform::hash::FixedHasher, prelude::*};
use planetwalk_collision::{BodyMotion, Solid};

use crate::WalkerState;

/// Tells whether any of the colliders round a walker has come, gone, moved or changed.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Fingerprint {
    hash: u64,
    /// Whether any of them is not static.
    pub has_movable: bool,
}

impl Fingerprint {
    pub fn add(&mut self, solid: &Solid, body: Option<BodyMotion>) {
        let pose = (solid.position.to_array(), solid.rotation.to_array());
        let pose = (pose.0.map(f32::to_bits), pose.1.map(f32::to_bits));
        let motion = body.map(|body| {
            [body.velocity, body.spin, Vec3::splat(body.mass)]
                .map(|it| it.to_array().map(f32::to_bits))
        });
        let hash = FixedHasher.hash_one((
            solid.entity,
            solid.changed.get(),
            solid.margin.to_bits(),
            pose,
            motion,
        ));
        self.hash = self.hash.wrapping_add(hash);
        self.has_movable |= !solid.is_static;
    }
}

/// All that a move reads, apart from the walker's state and settings.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Conditions {
    pub surroundings: Fingerprint,
    pub gravity: (Vec3, Option<Entity>, Option<Entity>),
    pub crouch: bool,
    pub is_ghost: bool,
    pub snapping: bool,
    pub mass: f32,
}

#[derive(Component, Default)]
pub(crate) struct Rest {
    settled: Option<Box<(Conditions, WalkerState)>>,
    /// This tick's move was skipped, and nothing within the lean's reach can move.
    pub is_undisturbed: bool,
    /// The direction and length of the lean's probes when they were last cast, and what they hit.
    pub probed: (Option<(Dir3, f32)>, [bool; 2]),
}

impl Rest {
    pub fn holds(&mut self, conditions: &Conditions, state: &WalkerState) -> bool {
        self.settled.as_deref_mut().is_some_and(|(old_conditions, old_state)| {
            // The move neither reads nor writes this.
            old_state.body_yaw = state.body_yaw;
            old_conditions == conditions && old_state == state
        })
    }

    pub fn remember(&mut self, conditions: Conditions, before: WalkerState, after: &WalkerState) {
        if before == *after {
            **self.settled.get_or_insert_with(|| Box::new((conditions, default()))) =
                (conditions, before);
        }
    }

    pub fn forget(&mut self) {
        self.settled = None;
    }
}
