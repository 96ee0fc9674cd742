//! Limits an agent's speed, so that it can still take the corners ahead and stop at the end of its section.
//!
//! All of it rests on one formula: at a deceleration a, the highest speed that can be shed within a distance d is
//! √(2ad). An agent that takes a corner of angle θ at speed v must shed a sideways speed of v·sin θ.

use bevy::{math::FloatPow, prelude::*};

use super::{agent::Agent, path_following::PathGuidance};
use crate::search::Waypoint;

// Distances, in agent radii.
/// How far an agent may swing wide of a corner near a wall or a drop.
const TIGHT_OVERSHOOT: f32 = 0.4;
/// How far it may swing wide on open ground.
const OPEN_OVERSHOOT: f32 = 1.5;
/// A corner's angle is measured between the points this far before and after it, so that a curve of many small bends
/// counts too.
const CORNER_SPAN: f32 = 4.0;
/// An agent that would drift further than this to the side corrects that before it speeds up.
const MAX_DRIFT: f32 = 0.25;

/// An agent plans to brake with this fraction of its deceleration, which leaves the rest for steering.
const BRAKING_FRACTION: f32 = 0.7;

/// The point `span` metres along a run of waypoints, and whether any of them is tight up to there.
fn along<'a>(
    start: &Waypoint,
    rest: impl Iterator<Item = &'a Waypoint>,
    mut span: f32,
) -> (Vec3, bool) {
    let (mut point, mut is_tight) = (start.ground, start.is_tight);
    for next in rest {
        let length = point.distance(next.ground);
        if length >= span {
            return (point.move_towards(next.ground, span), is_tight);
        }
        (point, span, is_tight) = (next.ground, span - length, is_tight || next.is_tight);
    }
    (point, is_tight)
}

/// The square of the highest speed at which the corner at a waypoint can be taken.
fn corner_speed_squared(points: &[Waypoint], index: usize, radius: f32, acceleration: f32) -> f32 {
    let (corner, span) = (&points[index], CORNER_SPAN * radius);
    let (before, was_tight) = along(corner, points[..index].iter().rev(), span);
    let (after, is_tight) = along(corner, points[index + 1..].iter(), span);
    let [incoming, outgoing] = [corner.ground - before, after - corner.ground]
        .map(|it| it.reject_from_normalized(corner.up).try_normalize());
    let cosine = incoming.zip(outgoing).map_or(1.0, |(a, b)| a.dot(b).max(0.0));
    let overshoot = if was_tight || is_tight { TIGHT_OVERSHOOT } else { OPEN_OVERSHOOT };
    2.0 * acceleration * overshoot * radius / (1.0 - cosine.squared()).max(1e-6)
}

impl Agent<'_, '_, '_> {
    /// The highest speed at which the agent may go along `direction`, with `to_stop` metres left before it must stand.
    pub fn limit_speed(&self, guidance: &PathGuidance, direction: Vec3, to_stop: f32) -> f32 {
        let (acceleration, radius) = (self.acceleration, self.body.radius());
        let braking = 2.0 * BRAKING_FRACTION * acceleration;
        let sharp_bend = 2.0 * acceleration * TIGHT_OVERSHOOT * radius;
        // The factor of 2 is left out for the stop, so that the agent comes to it gently.
        let mut limit = self.speed.squared().min(acceleration * to_stop.max(0.0));
        if guidance.has_sharp_bend {
            limit = limit.min(sharp_bend);
        }
        if self.state.sections.len() > 1 {
            limit =
                limit.min(sharp_bend + braking * (guidance.section_remaining - radius).max(0.0));
        }
        let points = &self.state.sections[0].points;
        for index in self.state.next_waypoint..points.len() - 1 {
            // The agent starts to turn a little before a corner.
            let distance = (guidance.remaining - points[index].remaining - radius).max(0.0);
            if braking * distance >= limit {
                break;
            }
            limit = limit.min(
                corner_speed_squared(points, index, radius, acceleration) + braking * distance,
            );
        }
        let velocity = self.horizontal(self.motion.velocity);
        let sideways = velocity.reject_from_normalized(direction).length();
        if sideways.squared() > 2.0 * acceleration * MAX_DRIFT * radius {
            limit = limit.min((velocity.dot(direction).max(0.0) + 0.5 * sideways).squared());
        }
        limit.sqrt()
    }
}
