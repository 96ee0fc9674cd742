//! What avian's step is to do to a ball.

use bevy::prelude::*;
use smallvec::SmallVec;

use crate::{leg::Leg, motion::Motion};

/// Supplied afresh in every tick.
#[derive(Component, Default)]
pub(crate) struct Handover {
    pub change: Option<Change>,
    pub way: Way,
    /// The linear and angular part of this ball's kick that is in `change` already.
    pub counted: (Vec3, Vec3),
    /// Its velocity before the step, if it touches anything.
    pub velocity_before: Vec3,
    /// Avian works out its contacts at any speed.
    pub needs_solver: bool,
    /// The thresholds of its `SweptCcd`, while that is switched off.
    pub ccd_thresholds: Option<(f32, f32)>,
}

/// Where a flown ball really goes in this tick.
#[derive(Default)]
pub(crate) struct Way {
    pub radius: f32,
    pub legs: SmallVec<[Leg; 1]>,
    /// The bodies that it knocked away or was knocked by, which don't keep to their velocities.
    pub struck: SmallVec<[Entity; 2]>,
}

impl Handover {
    pub fn is_flown(&self) -> bool {
        self.change.is_some_and(|change| change.flown_gravity.is_some())
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Change {
    /// Added to the velocity before and after the step.
    pub before: Vec3,
    pub after: Vec3,
    pub spin: Vec3,
    /// For a ball whose gravity and contacts are all accounted for: the gravity to take back.
    pub flown_gravity: Option<Vec3>,
}

impl Change {
    /// `chord` is the velocity that leads straight from the start to the end.
    pub fn flown(start: &Motion, end: &Motion, chord: Vec3, gravity: Vec3) -> Self {
        Self {
            before: chord - start.velocity,
            after: end.velocity - chord,
            spin: end.spin - start.spin,
            flown_gravity: Some(gravity),
        }
    }
}
