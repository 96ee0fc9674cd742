//! The result of simulating a ball's tick, which [`avian_sync`](super::avian_sync) applies during avian's step.

use bevy::prelude::*;
use smallvec::SmallVec;

use crate::{ball::motion::BallMotion, flight::segment::PathSegment};

/// What avian's coming step must do to a ball. The plan is rebuilt in every tick, so it needs no rollback.
#[derive(Component, Default)]
pub(crate) struct StepPlan {
    /// `None` for a ball that has not been simulated in this tick, such as one that sleeps.
    pub change: Option<VelocityChange>,
    pub path: SweptPath,
    /// The part of the ball's [`PendingImpulse`](crate::contact::impulses::PendingImpulse) that is already included in
    /// `change`, and must not be applied twice.
    pub included_linear_impulse: Vec3,
    pub included_angular_impulse: Vec3,
    /// The ball's velocity before the step, for impact events. Zero for a ball that flies without touching anything.
    pub velocity_before: Vec3,
    /// Whether avian solves the ball's contacts at any speed, because the ball can't be swept.
    pub needs_solver: bool,
    /// The linear and angular thresholds of the ball's `SweptCcd`, saved while that is switched off for the step.
    pub saved_ccd_thresholds: Option<(f32, f32)>,
}

impl StepPlan {
    /// Whether this crate has computed the ball's whole tick, gravity and contacts included.
    pub fn is_swept(&self) -> bool {
        self.change.is_some_and(|change| change.swept_gravity.is_some())
    }
}

/// The path that a swept ball really takes in this tick. Avian only moves it straight from the start to the end.
#[derive(Default)]
pub(crate) struct SweptPath {
    /// The ball's radius.
    pub radius: f32,
    pub segments: SmallVec<[PathSegment; 1]>,
    /// The bodies that the ball knocked away or was knocked by. They changed velocity during the tick, so their
    /// stored velocities don't tell where they go.
    pub knocked_bodies: SmallVec<[Entity; 2]>,
}

/// The changes to make to a ball's velocities around avian's step.
#[derive(Clone, Copy, Default)]
pub(crate) struct VelocityChange {
    /// Added to the linear velocity before avian moves the ball.
    pub before_step: Vec3,
    /// Added to the linear velocity after avian has moved the ball.
    pub after_step: Vec3,
    /// Added to the angular velocity before avian moves the ball.
    pub spin: Vec3,
    /// For a swept ball, the acceleration from gravity and the game's forces. The sweep has already applied this
    /// acceleration, so the crate cancels it during avian's step. `None` if avian applies gravity and solves the ball's
    /// contacts.
    pub swept_gravity: Option<Vec3>,
}

impl VelocityChange {
    /// The change for a swept ball. `mean_velocity` leads straight from `start` to `end` in one tick.
    pub fn swept(start: &BallMotion, end: &BallMotion, mean_velocity: Vec3, gravity: Vec3) -> Self {
        Self {
            before_step: mean_velocity - start.velocity,
            after_step: end.velocity - mean_velocity,
            spin: end.spin - start.spin,
            swept_gravity: Some(gravity),
        }
    }
}
