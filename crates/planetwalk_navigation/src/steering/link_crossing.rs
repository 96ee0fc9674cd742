//! Steers an agent across an off-mesh link.
//!
//! The agent simply heads for the link's end. Whatever else the crossing takes, such as a launch, is up to the game.

use bevy::prelude::*;

use super::{
    agent::{Agent, MIN_FLIGHT_TIME},
    state::{LinkCrossing, NavStatus},
};

/// A crossing is complete when the agent stands within this many radii of the link's end.
const LINK_END_DISTANCE: f32 = 3.0;

impl Agent<'_> {
    /// The world position that the link at the end of the first section leads to.
    pub fn link_end(&self) -> Option<Vec3> {
        let section = self.state.sections.get(1)?;
        Some(self.map.area(section.area)?.pose * section.points[0].ground)
    }

    /// Advances a crossing by one tick, and returns the direction to move in. Once the agent is across, it stops so as
    /// to find a new path from where it stands.
    pub fn cross_link(&mut self, mut crossing: LinkCrossing) -> Vec3 {
        let (end, is_grounded) = (self.link_end(), self.motion.is_grounded());
        let to_end = end.map_or(Vec3::ZERO, |end| end - self.body.feet());
        let start = self.state.sections[0]
            .points
            .last()
            .map_or(Vec3::ZERO, |it| self.area.pose * it.ground);
        crossing.has_left_ground |=
            self.motion.air_time > MIN_FLIGHT_TIME || self.motion.mode.is_some() && !is_grounded;
        crossing.seconds += f32::from(!self.is_ballistic()) * self.delta_secs;
        // A jump or a launch may miss the end. Any landing that is nearer to the end than to the start counts.
        let is_past_halfway =
            to_end.length() < self.body.feet().distance(start) && crossing.has_left_ground;
        let is_at_end = to_end.length() < LINK_END_DISTANCE * self.body.radius();
        if is_grounded && (is_past_halfway || is_at_end) {
            self.state.stop(NavStatus::Planning);
            return Vec3::ZERO;
        }
        // Give up if the crossing takes too long. The limit is the agent's patience, plus the time that the link's
        // length takes at 1 m/s, or at the agent's own speed if that is lower.
        let length = end.map_or(0.0, |end| end.distance(start));
        if crossing.seconds > self.settings.patience + length / self.speed.min(1.0) {
            return self.give_up();
        }
        self.state.crossing = Some(crossing);
        // The agent steers in the air if the link made it jump. If something else launched it, such as a launch pad,
        // it doesn't steer, so as to stay on its trajectory.
        let is_launched = self.is_ballistic() && !self.state.sections[0].jump;
        if is_launched {
            Vec3::ZERO
        } else {
            to_end.reject_from_normalized(self.body.up()).normalize_or_zero()
        }
    }
}
