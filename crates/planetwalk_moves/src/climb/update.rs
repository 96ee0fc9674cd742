//! The system that starts, continues and ends climbs.

use bevy::{ecs::query::QueryData, prelude::*};

use super::{
    components::{Climb, ClimbState},
    grab::{Grab, STEP_OFF_TIME, find_grab},
    input::climb_input,
    motion::Climber,
    surfaces::{ClimbableSurfaces, hold_distance},
};
use crate::{
    DropThrough, Immersion, PullUp,
    ledge::PullUpSource,
    planned_walker::{ActiveWalker, PlannedWalker, PlannedWalkerItem},
};

/// After jumping off or being knocked off, a walker grabs nothing for this many seconds.
const REGRAB_COOLDOWN: f32 = 0.35;
/// A walker that climbs down into water lets go when more than this fraction of it is submerged.
const LET_GO_IMMERSION: f32 = 0.75;
/// A climber asks to drop through a one-way floor this many metres before it gets there, since that takes a tick.
const DROP_THROUGH_LEAD: f32 = 0.08;

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct ClimbData {
    walker: PlannedWalker,
    settings: &'static Climb,
    state: &'static mut ClimbState,
    pull_up: &'static mut PullUp,
    immersion: Option<&'static Immersion>,
}

/// The state of a walker that doesn't climb in this tick. `is_on_top` says that it stands on the ground, or is pulling
/// itself onto the top of a ladder.
fn without_hold(old: &ClimbState, walker: &PlannedWalkerItem, is_on_top: bool) -> ClimbState {
    let (plan, is_knocked_back) = (&walker.plan, walker.is_knocked_back());
    let cooldown = match walker.was_in(Climb::MODE) && is_knocked_back {
        true => REGRAB_COOLDOWN,
        false => (old.cooldown - plan.seconds).max(0.0),
    };
    let step_off_timer = if plan.jump || is_knocked_back || plan.was_teleported() {
        0.0
    } else if is_on_top {
        STEP_OFF_TIME
    } else {
        (old.step_off_timer - plan.seconds).max(0.0)
    };
    ClimbState { cooldown, step_off_timer, ..default() }
}

/// Claims the plan of each walker that holds or grabs a climbable surface, and starts a [`PullUp`] at a ledge.
pub(crate) fn climb(
    mut walkers: Query<ClimbData, ActiveWalker>,
    climbables: ClimbableSurfaces,
    mut commands: Commands,
) {
    for ClimbDataItem { mut walker, settings, mut state, mut pull_up, immersion } in &mut walkers {
        let was_climbing = walker.is_still_in(Climb::MODE) && !walker.is_grounded();
        let latch = state.latch;
        let is_on_top =
            walker.is_grounded() || pull_up.ledge().is_some_and(|it| climbables.is_climbable(it));
        state.set_if_neq(without_hold(&state, &walker, is_on_top));
        let has_stepped_off = state.step_off_timer > 0.0
            && !walker.is_grounded()
            && walker.plan.coasting().dot(walker.state.up()) <= 0.0;
        let is_idle = !was_climbing && !has_stepped_off && walker.plan.movement() == Vec3::ZERO;
        if state.cooldown > 0.0 || is_idle || walker.is_outranked(Climb::MODE) {
            continue;
        }
        let Some(body) = walker.body(&climbables.query) else {
            continue;
        };
        // Climb directly against gravity. The walker's own up vector may still be rotating to match gravity, and
        // following it would lead the walker off the side of the ladder.
        let up = walker.gravity_up().unwrap_or(body.up());
        let grab = if was_climbing {
            let latch = latch.filter(|latch| latch.is_held(&walker));
            climbables
                .nearest(&body, up, hold_distance(&body))
                .map(|surface| Grab { surface, latch })
        } else {
            find_grab(&climbables, &walker, &body, up, has_stepped_off)
        };
        // A climber that comes to another body takes hold of that anew.
        let is_held = |grab: &Grab| {
            (was_climbing && walker.state.carrier() == Some(grab.surface.hit.body))
                || walker.can_grab(&grab.surface.hit, &climbables.query, settings.max_grab_speed)
        };
        let Some(Grab { surface, latch }) = grab.filter(is_held) else {
            continue;
        };
        let input = climb_input(&walker, surface.hit.normal, up, latch);
        if input.y < 0.0 && immersion.is_some_and(|immersion| immersion.share > LET_GO_IMMERSION) {
            continue;
        }
        let climber = Climber { climbables: &climbables, body, up, surface, latch };
        let jumps_off = was_climbing && walker.plan.jump_pressed;
        if let Some(ledge) = climber.find_ledge(&walker, input)
            && walker.can_grab(&ledge.ground, &climbables.query, settings.max_grab_speed)
        {
            let speed = settings.speed;
            pull_up.begin(Some(PullUpSource::Climb), ledge, &mut walker, speed, speed.max(1.0));
            continue;
        }
        if !walker.plan.claim(Climb::MODE) {
            continue;
        }
        walker.plan.carrier = Some(surface.hit.body);
        let (velocity, seconds) =
            (input * vec2(settings.side_speed, settings.speed), walker.plan.seconds);
        let descent = -velocity.y * seconds;
        let below =
            (descent > 0.0).then(|| climber.ground_within(descent + DROP_THROUGH_LEAD)).flatten();
        let drops_through = below
            .and_then(|it| it.ground)
            .is_some_and(|it| climbables.one_way.contains(it.collider))
            && climber.continues_below();
        if drops_through {
            commands.entity(walker.entity).try_insert(DropThrough);
        }
        let is_at_bottom = !drops_through
            && below.is_some_and(|it| it.body.position().distance(body.position()) <= descent);
        // If the walker can't stand yet where it steps off, this lets it fall onto the ground without regrabbing.
        let stepped_off = ClimbState { cooldown: 2.0 * seconds, ..default() };
        *state = if jumps_off {
            (walker.plan.jump, walker.plan.velocity) = (true, climber.away() * settings.jump_speed);
            ClimbState { cooldown: REGRAB_COOLDOWN, ..default() }
        } else if is_at_bottom {
            walker.end_on_ground(up * velocity.y);
            stepped_off
        } else if climber.is_on_top(&walker, input) {
            walker.end_on_ground(-climber.away() * velocity.y);
            ClimbState { step_off_timer: STEP_OFF_TIME, ..stepped_off }
        } else {
            climber.plan_move(&mut walker, velocity)
        };
    }
}
