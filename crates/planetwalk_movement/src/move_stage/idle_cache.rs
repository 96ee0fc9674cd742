//! Lets an idle walker skip its move.
//!
//! A move that changed nothing will change nothing the next time either, as long as all its inputs are the same. So
//! this cache never changes a result, and needs no saving or rollback.

use std::hash::BuildHasher;

use bevy::{platform::hash::FixedHasher, prelude::*};
use planetwalk_collision::{BodyMotion, Solid};

use crate::WalkerState;

/// A hash of the colliders around a walker. It changes when one of them appears, disappears, moves or is edited.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Fingerprint {
    hash: u64,
    /// Whether any of the colliders is not static.
    pub has_movable: bool,
}

impl Fingerprint {
    /// Adds a collider, and the motion of its body. The order of the calls doesn't matter.
    pub fn add(&mut self, solid: &Solid, body: Option<BodyMotion>) {
        let pose = (solid.position.to_array(), solid.rotation.to_array());
        let pose = (pose.0.map(f32::to_bits), pose.1.map(f32::to_bits));
        let motion = body.map(|body| {
            [body.velocity, body.angular_velocity, Vec3::splat(body.mass)]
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

/// Everything that an idle walker's move reads, apart from the walker's state and settings.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct MoveInputs {
    pub surroundings: Fingerprint,
    pub gravity: Vec3,
    pub gravity_field: Option<Entity>,
    pub gravity_body: Option<Entity>,
    pub crouch: bool,
    pub is_ghost: bool,
    pub snapping: bool,
    pub mass: f32,
}

/// Remembers a walker's latest move that changed nothing, and the results of its lean probes.
#[derive(Component, Default)]
pub(crate) struct IdleCache {
    /// The inputs and the state of that move.
    idle_move: Option<Box<(MoveInputs, WalkerState)>>,
    /// Whether this tick's move was skipped, and nothing within range of the lean probes can move.
    pub is_undisturbed: bool,
    /// The direction and length of the lean probes when they were last cast.
    pub probe: Option<(Dir3, f32)>,
    /// Whether the left and the right probe hit something then.
    pub probe_hits: [bool; 2],
}

impl IdleCache {
    /// Whether a move from `state` with these `inputs` is known to change nothing.
    pub fn matches(&mut self, inputs: &MoveInputs, state: &WalkerState) -> bool {
        self.idle_move.as_deref_mut().is_some_and(|(old_inputs, old_state)| {
            // An idle move neither reads nor writes the body's yaw, so turning on the spot keeps the cache valid.
            old_state.orientation.body_yaw = state.orientation.body_yaw;
            old_inputs == inputs && old_state == state
        })
    }

    /// Remembers a move if the state was the same `before` and `after` it.
    pub fn store_if_unchanged(
        &mut self,
        inputs: MoveInputs,
        before: WalkerState,
        after: &WalkerState,
    ) {
        if before == *after {
            **self.idle_move.get_or_insert_with(|| Box::new((inputs, default()))) =
                (inputs, before);
        }
    }

    pub fn invalidate(&mut self) {
        self.idle_move = None;
    }
}
