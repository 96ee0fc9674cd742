//! Makes agents take turns at ladders and jumps, where two at once would knock each other off.
//!
//! Of those that come to links that share an end, the nearest goes first and the others stand back. The next one may
//! follow it up or down a ladder at a distance.

use bevy::prelude::*;

use super::{
    agent::Agent,
    crowd::{AvoidanceAgent, LinkUser},
    phase::Phase,
    state::NavigatorState,
};
use crate::{graph::Traversal, map::NavMap};

// Distances, in agent radii.
/// An agent waits this far before a link, which leaves room to get off it.
const QUEUE_DISTANCE: f32 = 5.0;
/// Two links share an end if those are this near.
const SAME_LINK_DISTANCE: f32 = 4.0;

/// An agent follows another along a ladder once that is this many of its heights from the start.
const LADDER_SPACING: f32 = 1.3;

impl LinkUser {
    /// Describes a navigator, if it is at a link where agents take turns.
    pub(super) fn new(
        walker: AvoidanceAgent,
        state: &NavigatorState,
        map: &NavMap,
    ) -> Option<Self> {
        let (section, ends) = (state.sections.first()?, state.link_ends(map)?);
        let next = section.points.get(state.next_waypoint)?;
        let offset = map.area(section.area)?.to_local(walker.position) - next.ground;
        let distance = offset.reject_from_normalized(next.up).length() + next.remaining
            - section.points.last()?.remaining;
        let is_crossing = matches!(state.phase, Phase::Crossing(_));
        let is_near = is_crossing || distance < 2.0 * QUEUE_DISTANCE * walker.radius;
        (is_near && section.traversal != Traversal::Walk).then_some(Self {
            walker,
            ends,
            distance: (!is_crossing).then_some(distance),
        })
    }
}

impl Agent<'_, '_, '_> {
    /// Whether the agent must stand back from the link that is `distance` metres ahead.
    pub fn must_queue(&self, distance: f32) -> bool {
        let (radius, users) = (self.body.radius(), self.scene.link_users);
        let stopping_distance = 0.5 * self.motion.velocity.length_squared() / self.acceleration;
        let is_near = distance < QUEUE_DISTANCE * radius + stopping_distance
            || self.state.phase == Phase::Queueing;
        let Some(own) =
            is_near.then(|| users.iter().find(|it| it.walker.entity == self.entity)).flatten()
        else {
            return false;
        };
        let is_close = |a: Vec3, b: Vec3| a.distance(b) < SAME_LINK_DISTANCE * radius;
        let [start, end] = own.ends;
        let turn = |user: &LinkUser| (user.distance, user.walker.entity.index_u32());
        users.iter().filter(|it| turn(it) < turn(own)).any(|other| {
            let is_same_way = is_close(other.ends[0], start) && is_close(other.ends[1], end);
            let shares_an_end =
                other.ends.iter().any(|it| is_close(*it, start) || is_close(*it, end));
            let is_far_ahead = other.distance.is_none()
                && self.state.sections[0].traversal == Traversal::Climb
                && (other.walker.position - self.body.position()).dot(self.body.up()).abs()
                    > LADDER_SPACING * self.body.height();
            own.walker.layers.interacts_with(other.walker.layers)
                && shares_an_end
                && !(is_same_way && is_far_ahead)
        })
    }

    /// Steers an agent that is `Queueing`.
    pub fn queue(&mut self) -> Vec3 {
        if !self.must_queue(0.0) {
            self.state.phase = Phase::Following(default());
        }
        Vec3::ZERO
    }
}
