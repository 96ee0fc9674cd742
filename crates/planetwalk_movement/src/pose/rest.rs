//! Lets a walker at rest skip its pose update.
//!
//! If a pose update changed nothing, [`SettledPose`] stores its inputs, and the update is skipped while they stay the
//! same. Skipping never changes the result, so `SettledPose` needs no saving or rollback.

use bevy::prelude::*;

use crate::{Look, WalkIntent, WalkerState, stance::shape::Stance};

/// A smoothed value or its rate that is smaller than this has come to rest. It would otherwise keep decaying for ever.
const REST_TOLERANCE: f32 = 1e-7;

/// Rounds the tail of an exponential decay to zero.
#[inline]
pub(super) fn zero_if_tiny(value: f32) -> f32 {
    if value.abs() < REST_TOLERANCE { 0.0 } else { value }
}

/// What the pose of a walker at rest depends on, apart from its settings and its surroundings.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct PoseInputs {
    position: Vec3,
    frame: Quat,
    body_yaw: f32,
    stance: Stance,
    look: Look,
    lean: f32,
    is_lean_disabled: bool,
    seconds: f32,
}

impl PoseInputs {
    /// Collects the inputs. Returns `None` if the intent asks for movement, since that makes the walker lean even
    /// when it is blocked.
    #[inline]
    pub fn of(
        state: &WalkerState,
        look: Look,
        intent: &WalkIntent,
        is_lean_disabled: bool,
        seconds: f32,
    ) -> Option<Self> {
        let (position, stance, lean) = (state.position, state.stance, intent.lean);
        let (frame, body_yaw) = (state.orientation.frame, state.orientation.body_yaw);
        (intent.movement == Vec2::ZERO).then_some(Self {
            position,
            frame,
            body_yaw,
            stance,
            look,
            lean,
            is_lean_disabled,
            seconds,
        })
    }
}

/// The inputs of a walker's latest pose update, if that changed nothing.
#[derive(Component, Default)]
pub(crate) struct SettledPose(pub(super) Option<PoseInputs>);
