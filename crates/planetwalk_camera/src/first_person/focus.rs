//! How far away a body camera aims. One that sits off the eye turns by that, so it must not take up
//! whatever crosses the gaze.

use bevy::prelude::*;
use planetwalk_core::math::smoothing_factor;

/// The camera aims at nothing nearer than this, in metres, or a bob would swing it about. A walker that
/// crouches still has its own feet in focus.
const NEAREST: f32 = 0.9;
/// The smoothing time in seconds of the focus distance, which jumps at every edge.
const REFOCUS_TIME: f32 = 0.15;
/// Something that can move gets the focus once it has kept within this many metres of one place,
/// as the walker sees it, for this many seconds.
const STAYS: (f32, f32) = (0.03, 0.3);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Focus {
    /// One over the distance.
    pub nearness: f32,
    goal: f32,
    /// The place of the movable body in the gaze, and for how many seconds it has been there.
    visitor: Option<(Vec3, f32)>,
}

impl Focus {
    pub fn new(distance: f32) -> Self {
        let nearness = distance.max(NEAREST).recip();
        Self { nearness, goal: nearness, visitor: None }
    }

    /// `movable` is the place of the body in the gaze relative to the walker, unless that is the level.
    pub fn advance(&mut self, distance: f32, movable: Option<Vec3>, elapsed: f32) {
        self.visitor = movable.map(|place| match self.visitor {
            Some((known, age)) if known.distance(place) < STAYS.0 => (known, age + elapsed),
            _ => (place, 0.0),
        });
        if self.visitor.is_none_or(|(_, age)| age >= STAYS.1) {
            self.goal = distance.max(NEAREST).recip();
        }
        self.nearness += (self.goal - self.nearness) * smoothing_factor(REFOCUS_TIME, elapsed);
    }
}
