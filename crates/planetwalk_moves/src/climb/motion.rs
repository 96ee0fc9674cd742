//! Moves a climber along its surface, and lets it jump or step off.

use bevy::prelude::*;
use planetwalk_collision::SurfaceHit;
use planetwalk_movement::{NearSurface, WalkTravel, WalkerBody};

use super::{
    components::{Climb, ClimbState},
    grab::{ClimbableSurfaces, FLOOR_NORMAL_UP, GRAB_DISTANCE, HOLD_DISTANCE, TOP_EDGE_NORMAL_UP},
};
use crate::planned_walker::PlannedWalkerItem;

/// After jumping off or being knocked off, a walker grabs nothing for this many seconds.
pub(super) const REGRAB_COOLDOWN: f32 = 0.35;
/// On a ladder that is a sensor, the climber sinks into the sensor by this fraction of its own radius. That brings it
/// close to any wall behind the sensor.
const SENSOR_DEPTH_FRACTION: f32 = 0.9;
/// A climber has reached an inside corner if its move would penetrate a wall by this fraction of the move's length.
const CORNER_PENETRATION_FRACTION: f32 = 0.3;

/// A walker that holds a climbable surface in this tick.
pub(super) struct Climber<'c, 'w, 's> {
    pub climbables: &'c ClimbableSurfaces<'w, 's>,
    pub body: WalkerBody,
    /// The direction in which the walker moves when it climbs upward.
    pub up: Vec3,
    /// The closest point on the surface that is being climbed.
    pub surface: NearSurface,
    pub settings: &'c Climb,
}

impl Climber<'_, '_, '_> {
    /// Plans one tick with this climb `input`: a jump off the surface, a step off its top or bottom, or a move along
    /// it. Returns the new state.
    pub fn plan_tick(
        &self,
        walker: &mut PlannedWalkerItem,
        input: Vec2,
        can_jump: bool,
    ) -> ClimbState {
        let Self { climbables, body, up, surface, settings } = *self;
        let (normal, seconds) = (surface.hit.normal, walker.plan.seconds);
        let away = normal.reject_from_normalized(up).normalize_or_zero();
        if can_jump && walker.plan.jump_pressed {
            (walker.plan.jump, walker.plan.velocity) = (true, away * settings.jump_speed);
            return ClimbState { cooldown: REGRAB_COOLDOWN, ..default() };
        }
        let velocity = input * vec2(settings.side_speed, settings.speed);
        let is_on_top =
            input.y >= 0.0 && normal.dot(up) > FLOOR_NORMAL_UP && body.can_stand_on(normal);
        let is_at_bottom = input.y < 0.0
            && normal.dot(up) < TOP_EDGE_NORMAL_UP
            && climbables.query.footing(&body, -velocity.y * seconds).is_some();
        if is_on_top || is_at_bottom || away == Vec3::ZERO {
            walker.end_on_ground(if is_at_bottom { up * velocity.y } else { -away * velocity.y });
            // If the walker can't stand here yet, the short cooldown lets it fall onto the ground without regrabbing.
            return ClimbState { cooldown: 2.0 * seconds, ..default() };
        }

        let goal = self.next_position(velocity * seconds);
        let weightless_up = walker.gravity_up().is_none().then(|| Dir3::new(up).ok()).flatten();
        let plan = &mut *walker.plan;
        (plan.travel, plan.up, plan.leaning) = (WalkTravel::To(goal), weightless_up, false);
        plan.facing = Dir3::new(-away).ok();
        plan.consume_jump();
        ClimbState { on: Some(surface.hit.collider), velocity, cooldown: 0.0 }
    }

    /// Where the walker's origin is after it moves by `step` metres to the right (x) and upward (y), and is snapped
    /// back onto the surface.
    fn next_position(&self, step: Vec2) -> Vec3 {
        let Self { climbables, body, up, surface, .. } = *self;
        let moved_along = |normal: Vec3| {
            let right = up.cross(normal).normalize_or_zero();
            body.position() + right * step.x + normal.cross(right) * step.y
        };
        let surface_at =
            |position| climbables.nearest(&body.at(position), up, HOLD_DISTANCE + step.length());
        // In an inside corner, switch to the wall that the climber runs into.
        let ahead = surface_at(moved_along(surface.hit.normal));
        let in_corner = ahead.filter(|it| {
            !it.is_sensor
                && it.gap < surface.gap.min(0.0) - CORNER_PENETRATION_FRACTION * step.length()
        });
        let position = moved_along(in_corner.unwrap_or(surface).hit.normal);
        // Where the climbable surface ends, the climber stays put. It can only climb off the bottom.
        let Some(next) = in_corner.map_or(ahead, |_| surface_at(position)) else {
            return if step.y < 0.0 { position } else { body.position() };
        };
        let is_plain_wall = |wall: SurfaceHit| {
            !climbables.is_climbable(wall.collider) && !body.can_stand_on(wall.normal)
        };
        // The top of a ladder may rest against a higher wall that isn't climbable. Stop there, or the climber would
        // slide on up that wall.
        if step.y > 0.0
            && surface.hit.normal.dot(up) > TOP_EDGE_NORMAL_UP
            && climbables
                .query
                .sweep(&body, position - body.position())
                .obstacle
                .is_some_and(is_plain_wall)
        {
            return body.position();
        }
        let gap =
            next.gap + if next.is_sensor { SENSOR_DEPTH_FRACTION * body.radius() } else { 0.0 };
        position - next.hit.normal * gap.clamp(-GRAB_DISTANCE, GRAB_DISTANCE.max(step.length()))
    }
}
