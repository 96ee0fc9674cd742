//! Notices that a navigator gets no nearer, and has it try something else.

use bevy::prelude::*;

use super::{following::Bearing, state::STANDOFF, trip::Trip};
use crate::atlas::Anchored;

// These three are in the walker's radii.
/// It has got nearer once it has made this much of its way.
const PROGRESS: f32 = 0.8;
/// It is held up once it has tried to go this far without that.
const HELD_UP: f32 = 4.0;
/// It forgets a snag once it has got on to this far from it.
const SNAG_MEMORY: f32 = 40.0;

/// It tries for at least this many seconds before it plans again, and each new plan uses up as much patience.
const TRY_TIME: f32 = 0.35;
/// In a crowd it is this many times as patient.
const CROWD_PATIENCE: f32 = 10.0;
/// It remembers this many places where it was held up.
const MOST_SNAGS: usize = 6;

impl Trip<'_> {
    /// Notes whether it is getting nearer, and returns whether it still has patience.
    pub fn keeps_trying(
        &mut self,
        bearing: &Bearing,
        way: Vec3,
        is_crowded: bool,
        is_in_the_way: bool,
    ) -> bool {
        let (effort, radius, seconds) = (&mut self.state.effort, self.body.radius(), self.seconds);
        (effort.left, effort.yielding) = (bearing.left, (effort.yielding - seconds).max(0.0));
        let record = effort.record.get_or_insert(bearing.left);
        if bearing.left < *record - PROGRESS * radius {
            (*record, effort.setbacks) = (bearing.left, 0.0);
            let feet = self.frame.local(self.body.feet());
            self.state.snags.retain(|snag| snag.point.distance(feet) < SNAG_MEMORY * radius);
        }
        if bearing.left < effort.nearest - PROGRESS * radius {
            (effort.nearest, effort.metres, effort.seconds, effort.waited) =
                (bearing.left, 0.0, 0.0, 0.0);
        }
        let has_passed = |before: f32, period: f32| {
            ((before + seconds) / period).floor() > (before / period).floor()
        };
        if is_crowded || effort.yielding > 0.0 {
            if is_in_the_way && has_passed(effort.waited, STANDOFF) {
                effort.yielding = STANDOFF;
            }
            effort.waited += seconds;
            return effort.waited < CROWD_PATIENCE * self.settings.patience;
        }
        // Root motion may have it stand still or step back on purpose.
        let tried = self.plan.wanted_velocity.dot(way) * seconds;
        effort.metres = (effort.metres + tried).max(0.0);
        effort.seconds += if tried > 0.0 { seconds } else { 0.0 };
        if effort.metres > HELD_UP * radius
            && effort.seconds > TRY_TIME
            && self.state.wanting.is_none()
        {
            (effort.metres, effort.seconds, effort.setbacks) = (0.0, 0.0, effort.setbacks + 1.0);
            let ahead = self.frame.local(self.body.feet() + way * (1.5 * radius));
            self.state.snags.truncate(MOST_SNAGS - 1);
            self.state.snags.insert(0, Anchored { area: self.frame.area, point: ahead });
            self.state.want_a_way();
        }
        self.state.effort.setbacks * TRY_TIME < self.settings.patience
    }

    /// Held up by something loose, which the graph doesn't know, it feels its way along that.
    pub fn along_wall(&mut self, way: Vec3) -> Vec3 {
        let (effort, up) = (&mut self.state.effort, self.body.up());
        let normal = self
            .motion
            .wall
            .and_then(|wall| wall.normal.reject_from_normalized(up).try_normalize());
        let Some(normal) = normal.filter(|normal| self.is_wall_loose && normal.dot(way) < 0.0)
        else {
            effort.side = 0.0;
            return way;
        };
        let along = normal.cross(up);
        let is_held_up =
            effort.metres > 0.5 * HELD_UP * self.body.radius() || effort.waited > 2.0 * STANDOFF;
        if effort.side == 0.0 && is_held_up {
            effort.side = along.dot(way).signum();
        }
        let side = effort.side;
        // It leans on the wall, so as to keep feeling it.
        if side != 0.0 && self.has_room(along * side) {
            (along * side - 0.3 * normal).normalize()
        } else {
            way
        }
    }
}
