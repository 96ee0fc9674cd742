//! Climbing ladders and walls.
//!
//! The climber keeps to the nearest place on what is climbable. Each tick it goes along the surface there,
//! and is put back against whatever is nearest then. So it follows curves and corners, and rolls over the top.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::SurfaceHit;
use planetwalk_core::settings::{NON_NEGATIVE, slider};
use planetwalk_movement::{
    MoveSave, MovementFrame, NearSurface, SavedMove, WalkMode, WalkTravel, WalkerBody,
    WalkerMotion, WalkerQuery,
};

use crate::{
    Immersion, PullUp, modes,
    pull_up::Edge,
    walkers::{Active, Planned, PlannedItem},
};

/// It takes hold within this many metres, and keeps hold within this many.
const GRASP: f32 = 0.08;
const HOLD: f32 = 0.3;
/// The part of a surface's normal along up: under this it is a ceiling,
const OVERHANG: f32 = -0.6;
/// over this it is too flat to take hold of from the ground,
const FLAT: f32 = 0.6;
/// and over this the feet are rounding the top.
const CRESTING: f32 = 0.2;
/// From there it pulls itself onto ground up to this share of its height higher.
const TOP_REACH: f32 = 0.7;
/// It backs over an edge onto a ladder within this many seconds of leaving the ground.
const BACKING_TIME: f32 = 0.12;
/// Going down, it lets go when this share of it is under water.
const AFLOAT: f32 = 0.75;
/// After jumping or being knocked off it takes no hold for this many seconds.
const PAUSE: f32 = 0.35;
/// It sinks this share of its radius into a sensor, toward the wall that may be behind that.
const INTO_SENSOR: f32 = 0.9;

/// On a collider, or on an entity above it: walkers with [`Climb`] take hold of it. It can have any
/// shape, and can be a `Sensor`.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Climbable;

/// Lets a walker take hold of anything [`Climbable`] by walking into it.
///
/// Forward then goes up, back goes down, and jump leaps off. In a frame other than the look, toward the
/// wall is up. It steps off at the top and the bottom, and takes hold again when it backs over the top.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(ClimbState, PullUp)]
pub struct Climb {
    /// Its speed up and down, in m/s. Default: 2.5.
    #[reflect(@NON_NEGATIVE, @slider(8.0, "m/s"))]
    pub speed: f32,
    /// Its speed sideways, in m/s. Default: 1.5.
    #[reflect(@NON_NEGATIVE, @slider(8.0, "m/s"))]
    pub side_speed: f32,
    /// How fast a jump takes it away from the wall, in m/s. Default: 4.
    #[reflect(@NON_NEGATIVE, @slider(12.0, "m/s"))]
    pub jump_speed: f32,
}

impl Default for Climb {
    fn default() -> Self {
        Self { speed: 2.5, side_speed: 1.5, jump_speed: 4.0 }
    }
}

impl Climb {
    /// The mode of a walker that climbs.
    pub const MODE: WalkMode = modes::CLIMB;
}

/// How a [`Climb`] is going.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ClimbState {
    /// The collider that it holds.
    #[entities]
    pub on: Option<Entity>,
    /// Its speed to the right and upward, in m/s.
    pub velocity: Vec2,
    /// The seconds until it can take hold again.
    pause: f32,
}

#[derive(SystemParam)]
pub(crate) struct Holds<'w, 's> {
    query: WalkerQuery<'w, 's>,
    marked: Query<'w, 's, (), With<Climbable>>,
    parents: Query<'w, 's, &'static ChildOf, Without<RigidBody>>,
}

impl Holds<'_, '_> {
    fn is_climbable(&self, collider: Entity) -> bool {
        let mut above = std::iter::once(collider).chain(self.parents.iter_ancestors(collider));
        above.any(|entity| self.marked.contains(entity))
    }

    /// The nearest hold. A wall wins over a floor that is about as near.
    fn nearest(&self, body: &WalkerBody, up: Vec3, reach: f32) -> Option<NearSurface> {
        if self.marked.is_empty() {
            return None;
        }
        let near = self.query.surfaces(body, reach, |collider| self.is_climbable(collider));
        let first = *near.first()?;
        let as_near = near.into_iter().take_while(|it| it.gap <= first.gap.max(0.0) + GRASP);
        let mut walls = as_near.filter(|it| (OVERHANG..FLAT).contains(&it.hit.normal.dot(up)));
        walls.next().or(Some(first).filter(|first| first.hit.normal.dot(up) > OVERHANG))
    }
}

/// The asked-for climb, to the right and upward.
fn effort(walker: &PlannedItem, normal: Vec3, up: Vec3) -> Vec2 {
    let (movement, stick) = (walker.plan.movement(), walker.intent.movement);
    if walker.intent.frame == MovementFrame::Look {
        return stick.normalize_or_zero() * movement.length();
    }
    let right = up.cross(normal).normalize_or_zero();
    let along = vec2(movement.dot(right), movement.dot(up.cross(right)));
    // Nobody aims squarely at a ladder, and they would drift off its side.
    if along.x.abs() < along.y.abs() { Vec2::Y * along.length().copysign(along.y) } else { along }
}

/// What a walker that isn't climbing takes hold of.
fn take_hold(
    (walker, motion): (&PlannedItem, &WalkerMotion),
    (holds, body): (&Holds, &WalkerBody),
    up: Vec3,
) -> Option<NearSurface> {
    let has_stepped_off = !walker.is_grounded()
        && motion.air_time < BACKING_TIME
        && walker.plan.coasting().dot(up) <= 0.0;
    let hold = holds.nearest(body, up, if has_stepped_off { HOLD } else { GRASP })?;
    let (normal, facing_up) = (hold.hit.normal, hold.hit.normal.dot(up));
    let rise = effort(walker, normal, up).y;
    let walks_in =
        walker.pushes_toward(normal) && rise > 0.0 && hold.gap <= GRASP && facing_up < FLAT;
    let backs_over =
        has_stepped_off && walker.pushes_toward(-normal) && rise < 0.0 && facing_up > CRESTING;
    (walks_in || backs_over).then_some(hold)
}

pub(crate) fn climb(
    mut walkers: Query<
        (Planned, &WalkerMotion, (&Climb, &mut ClimbState, &mut PullUp), Option<&Immersion>),
        Active,
    >,
    holds: Holds,
) {
    for (mut walker, motion, (settings, mut state, mut pull_up), immersion) in &mut walkers {
        let is_holding = walker.still_holds(Climb::MODE) && !walker.is_grounded();
        let is_knocked_off = walker.was(Climb::MODE) && !walker.still_holds(Climb::MODE);
        let pause =
            if is_knocked_off { PAUSE } else { (state.pause - walker.plan.seconds).max(0.0) };
        state.set_if_neq(ClimbState { pause, ..default() });
        let is_idle = !is_holding && walker.plan.movement() == Vec3::ZERO;
        if pause > 0.0 || is_idle || walker.is_outranked(Climb::MODE) {
            continue;
        }
        let Some(body) = walker.body(&holds.query) else {
            continue;
        };
        // While it turns over, its own up would lead it off the side.
        let up = walker.gravity_up().unwrap_or(body.up());
        let hold = match is_holding {
            true => holds.nearest(&body, up, HOLD),
            false => take_hold((&walker, motion), (&holds, &body), up),
        };
        let Some(hold) = hold else {
            continue;
        };
        let (normal, asked) = (hold.hit.normal, effort(&walker, hold.hit.normal, up));
        if asked.y < 0.0 && immersion.is_some_and(|immersion| immersion.share > AFLOAT) {
            continue;
        }
        if asked.y > 0.0
            && normal.dot(up) > CRESTING
            && let Some(edge) =
                Edge::find(&walker, (&holds.query, &body), normal, TOP_REACH * body.height())
        {
            pull_up.begin(edge, &mut walker, settings.speed, settings.speed.max(1.0));
        } else if walker.plan.claim(Climb::MODE) {
            walker.plan.carrier = Some(hold.hit.body);
            let climber = Climber { holds: &holds, body, up, hold, settings };
            *state = climber.go(&mut walker, asked, is_holding);
        }
    }
}

struct Climber<'c, 'w, 's> {
    holds: &'c Holds<'w, 's>,
    body: WalkerBody,
    up: Vec3,
    hold: NearSurface,
    settings: &'c Climb,
}

impl Climber<'_, '_, '_> {
    fn go(&self, walker: &mut PlannedItem, asked: Vec2, can_jump: bool) -> ClimbState {
        let Self { holds, body, up, hold, settings } = *self;
        let (normal, seconds) = (hold.hit.normal, walker.plan.seconds);
        let away = normal.reject_from_normalized(up).normalize_or_zero();
        if can_jump && walker.plan.jump_pressed {
            (walker.plan.jump, walker.plan.velocity) = (true, away * settings.jump_speed);
            return ClimbState { pause: PAUSE, ..default() };
        }
        let velocity = asked * vec2(settings.side_speed, settings.speed);
        let is_on_top = asked.y >= 0.0 && normal.dot(up) > FLAT && body.can_stand_on(normal);
        let is_down = asked.y < 0.0
            && normal.dot(up) < CRESTING
            && holds.query.footing(&body, -velocity.y * seconds).is_some();
        if is_on_top || is_down || away == Vec3::ZERO {
            walker.set_down(if is_down { up * velocity.y } else { -away * velocity.y });
            // A top that it can't stand on yet is one to fall onto.
            return ClimbState { pause: 2.0 * seconds, ..default() };
        }

        let goal = self.next_place(velocity * seconds);
        let weightless_up = walker.gravity_up().is_none().then(|| Dir3::new(up).ok()).flatten();
        let plan = &mut *walker.plan;
        (plan.travel, plan.up, plan.leaning) = (WalkTravel::To(goal), weightless_up, false);
        plan.facing = Dir3::new(-away).ok();
        plan.consume_jump();
        ClimbState { on: Some(hold.hit.collider), velocity, pause: 0.0 }
    }

    /// Where the origin is after a `step` along the surface, to the right and upward.
    fn next_place(&self, step: Vec2) -> Vec3 {
        let Self { holds, body, up, hold, .. } = *self;
        let along = |normal: Vec3| {
            let right = up.cross(normal).normalize_or_zero();
            body.position() + right * step.x + normal.cross(right) * step.y
        };
        let hold_at = |place| holds.nearest(&body.at(place), up, HOLD + step.length());
        // In an inner corner, the wall that it runs into is the one to go along.
        let ahead = hold_at(along(hold.hit.normal));
        let in_corner =
            ahead.filter(|it| !it.is_sensor && it.gap < hold.gap.min(0.0) - 0.3 * step.length());
        let place = along(in_corner.unwrap_or(hold).hit.normal);
        // It doesn't climb off the end of what has no top to get onto.
        let Some(next) = in_corner.map_or(ahead, |_| hold_at(place)) else {
            return if step.y < 0.0 { place } else { body.position() };
        };
        let is_barred = |wall: SurfaceHit| {
            !holds.is_climbable(wall.collider) && !body.can_stand_on(wall.normal)
        };
        // Where a ladder ends in a higher wall, it would slide on up that wall.
        if step.y > 0.0
            && hold.hit.normal.dot(up) > CRESTING
            && holds.query.sweep(&body, place - body.position()).obstacle.is_some_and(is_barred)
        {
            return body.position();
        }
        let gap = next.gap + if next.is_sensor { INTO_SENSOR * body.radius() } else { 0.0 };
        place - next.hit.normal * gap.clamp(-GRASP, GRASP.max(step.length()))
    }
}

impl SavedMove for ClimbState {
    const NAME: &str = "climb";

    fn save(&self) -> MoveSave {
        MoveSave { numbers: vec![self.pause], entity: None }
    }

    fn restore(save: &MoveSave) -> Option<Self> {
        let [pause] = save.numbers[..].try_into().ok()?;
        Some(Self { pause, ..default() })
    }

    fn unsaved() -> Option<Self> {
        Some(default())
    }
}
