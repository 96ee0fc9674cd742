//! Moves a climber along its surface.

use bevy::prelude::*;
use planetwalk_movement::{NearSurface, WalkTravel, WalkerBody};

use super::{
    components::ClimbState,
    input::ClimbLatch,
    surfaces::{
        ClimbableSurfaces, FLOOR_NORMAL_UP, MAX_THICKNESS_RADII, TOP_EDGE_NORMAL_UP, hold_distance,
    },
};
use crate::planned_walker::PlannedWalkerItem;

/// A climber closes the gap to its surface at this speed in m/s, or as fast as it climbs if that is faster.
const SNAP_SPEED: f32 = 2.0;
/// On a ladder that is a sensor, the climber sinks into the sensor by this fraction of its own radius. That brings it
/// close to any wall behind the sensor.
const SENSOR_DEPTH_FRACTION: f32 = 0.9;
/// A climber has reached an inside corner if its move would penetrate a wall by this fraction of the move's length.
const CORNER_PENETRATION_FRACTION: f32 = 0.3;

/// A wall is behind a ladder if the dot product of their normals is above this. A roof's edge at the feet isn't.
const WALL_BEHIND_COSINE: f32 = 0.95;

/// A walker that holds a climbable surface in this tick.
#[derive(Clone, Copy)]
pub(super) struct Climber<'c, 'w, 's> {
    pub climbables: &'c ClimbableSurfaces<'w, 's>,
    pub body: WalkerBody,
    /// The direction in which the walker moves when it climbs upward.
    pub up: Vec3,
    /// The closest point on the surface that is being climbed.
    pub surface: NearSurface,
    pub latch: Option<ClimbLatch>,
}

impl Climber<'_, '_, '_> {
    /// The horizontal direction out of the surface. It is zero on a level top.
    pub fn away(&self) -> Vec3 {
        self.surface.hit.normal.reject_from_normalized(self.up).normalize_or_zero()
    }

    /// Whether the climber is on its way down through a sensor, and has yet to come out of the far side.
    fn is_entering_sensor(&self, walker: &PlannedWalkerItem) -> bool {
        let heading = walker.plan.movement().normalize_or_zero();
        self.surface.is_sensor
            && self.latch.is_some_and(|latch| latch.is_down)
            && self.surface.hit.normal.dot(heading) < FLOOR_NORMAL_UP
    }

    /// Whether the climber has come over the top, where there is nothing more to climb.
    pub fn is_on_top(&self, walker: &PlannedWalkerItem, input: Vec2) -> bool {
        let normal = self.surface.hit.normal;
        let can_stand = normal.dot(self.up) > FLOOR_NORMAL_UP && self.body.can_stand_on(normal);
        let is_past_edge = input.y >= 0.0 && can_stand && !self.has_wall_behind();
        !self.is_entering_sensor(walker) && (is_past_edge || self.away() == Vec3::ZERO)
    }

    /// Whether the surface's top edge rests against a higher wall that isn't climbable.
    fn has_wall_behind(&self) -> bool {
        let Self { climbables, body, .. } = *self;
        let near =
            climbables.query.surfaces(&body, body.radius(), |it| !climbables.is_climbable(it));
        near.iter().any(|it| !it.is_sensor && it.hit.normal.dot(self.away()) > WALL_BEHIND_COSINE)
    }

    /// Whether `travel` leads into a wall that isn't climbable.
    fn is_blocked(&self, travel: Vec3) -> bool {
        self.climbables.query.sweep(&self.body, travel).obstacle.is_some_and(|wall| {
            !self.climbables.is_climbable(wall.collider) && !self.body.can_stand_on(wall.normal)
        })
    }

    /// Plans one tick at `velocity`, in m/s to the right (x) and upward (y). Returns the new state.
    pub fn plan_move(&self, walker: &mut PlannedWalkerItem, velocity: Vec2) -> ClimbState {
        let seconds = walker.plan.seconds;
        let goal = if self.is_entering_sensor(walker) {
            let direction = (walker.plan.movement().normalize_or_zero() - self.up).normalize();
            self.body.position() + direction * (velocity.length() * seconds)
        } else {
            self.next_position(velocity * seconds, seconds)
        };
        // At the top of a sensor with no floor behind it, the climber goes on down the other side, as over a solid.
        let across = -self.away() * (f32::from(MAX_THICKNESS_RADII) * self.body.radius());
        let goes_over = self.surface.is_sensor
            && velocity.y > 0.0
            && goal == self.body.position()
            && walker.pushes_toward(self.away())
            && !self.is_blocked(across);
        let latch = if goes_over { Some(ClimbLatch::new(walker, true)) } else { self.latch };
        let weightless_up =
            walker.gravity_up().is_none().then(|| Dir3::new(self.up).ok()).flatten();
        let plan = &mut *walker.plan;
        (plan.travel, plan.up, plan.leaning) = (WalkTravel::To(goal), weightless_up, false);
        plan.facing = Dir3::new(-self.away()).ok();
        plan.consume_jump();
        ClimbState { on: Some(self.surface.hit.collider), velocity, latch, ..default() }
    }

    /// Where the walker's origin is after it moves by `step` metres to the right (x) and upward (y), and is snapped
    /// back onto the surface.
    fn next_position(&self, step: Vec2, seconds: f32) -> Vec3 {
        let Self { climbables, body, up, surface, .. } = *self;
        let moved_along = |normal: Vec3| {
            let right = up.cross(normal).normalize_or_zero();
            body.position() + right * step.x + normal.cross(right) * step.y
        };
        let surface_at = |position| {
            climbables.nearest(&body.at(position), up, hold_distance(&body) + step.length())
        };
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
        if step.y > 0.0 && next.is_sensor && next.hit.normal.dot(up) > FLOOR_NORMAL_UP {
            return body.position();
        }
        // The top of a ladder may rest against a higher wall that isn't climbable. Stop there, or the climber would
        // slide on up that wall.
        if step.y > 0.0
            && surface.hit.normal.dot(up) > TOP_EDGE_NORMAL_UP
            && self.is_blocked(position - body.position())
        {
            return body.position();
        }
        // On the way down from a roof, sinking into a sensor would pull the climber back onto the roof's edge.
        let gap = match (next.is_sensor, self.latch.is_some_and(|latch| latch.is_down)) {
            (true, true) => next.gap.max(0.0),
            (true, false) => next.gap + SENSOR_DEPTH_FRACTION * body.radius(),
            (false, _) => next.gap,
        };
        let max_snap = step.length().max(SNAP_SPEED * seconds);
        position - next.hit.normal * gap.clamp(-max_snap, max_snap)
    }
}
