//! Following a route.

use bevy::prelude::*;

/// A corner this near counts as passed, in metres.
const NEAR: f32 = 0.3;

/// The metres round the planet from one point to another, at the height of the first.
pub fn ground_distance(from: Vec3, to: Vec3) -> f32 {
    from.cross(to).length().atan2(from.dot(to)) * from.length()
}

/// Points that are joined by great circles.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route {
    /// The next one is the last.
    corners: Vec<Vec3>,
}

impl Route {
    pub(super) fn new(mut corners: Vec<Vec3>) -> Self {
        corners.reverse();
        Self { corners }
    }

    /// The points still to pass, in order.
    pub fn corners(&self) -> impl Iterator<Item = Vec3> {
        self.corners.iter().rev().copied()
    }

    /// The metres that are left for a walker at `position`.
    pub fn remaining(&self, position: Vec3) -> f32 {
        let starts = [position].into_iter().chain(self.corners());
        starts.zip(self.corners()).map(|(from, to)| ground_distance(from, to)).sum()
    }

    /// The unit direction in which to go from `position`, or `None` at the end.
    pub fn steer(&mut self, position: Vec3) -> Option<Vec3> {
        while self.corners.pop_if(|corner| ground_distance(position, *corner) < NEAR).is_some() {}
        self.corners.last()?.reject_from(position).try_normalize()
    }

    /// Moves the end, for a goal that has moved a little.
    pub(crate) fn end_at(&mut self, goal: Vec3) {
        match self.corners.first_mut() {
            Some(end) => *end = goal,
            None => self.corners.push(goal),
        }
    }
}
