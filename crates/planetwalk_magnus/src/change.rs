//! What avian's step is to do to a ball.

use bevy::prelude::*;

use crate::motion::Motion;

/// Supplied afresh in every tick.
#[derive(Component, Default)]
pub(crate) struct Handover {
    pub change: Option<Change>,
    /// The linear and angular part of this ball's kick that is in `change` already.
    pub counted: (Vec3, Vec3),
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
