//! The system that starts, continues and ends climbs.

use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_movement::WalkerMotion;

use super::{
    components::{Climb, ClimbState},
    grab::{ClimbableSurfaces, HOLD_DISTANCE, TOP_EDGE_NORMAL_UP, climb_input},
    motion::{Climber, REGRAB_COOLDOWN},
};
use crate::{
    Immersion, PullUp,
    ledge::Ledge,
    planned_walker::{ActiveWalker, PlannedWalker},
};

/// At the top of a climb, a walker pulls itself onto ground that is up to this fraction of its height above its feet.
const TOP_LEDGE_FRACTION: f32 = 0.7;
/// A walker that climbs down into water lets go when more than this fraction of it is submerged.
const LET_GO_IMMERSION: f32 = 0.75;

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct ClimbData {
    walker: PlannedWalker,
    motion: &'static WalkerMotion,
    settings: &'static Climb,
    state: &'static mut ClimbState,
    pull_up: &'static mut PullUp,
    immersion: Option<&'static Immersion>,
}

/// Claims the plan of each walker that holds or grabs a climbable surface, and starts a [`PullUp`] at the top.
pub(crate) fn climb(mut walkers: Query<ClimbData, ActiveWalker>, climbables: ClimbableSurfaces) {
    for ClimbDataItem { mut walker, motion, settings, mut state, mut pull_up, immersion } in
        &mut walkers
    {
        let was_climbing = walker.is_still_in(Climb::MODE) && !walker.is_grounded();
        let is_knocked_off = walker.was_in(Climb::MODE) && !walker.is_still_in(Climb::MODE);
        let cooldown = if is_knocked_off {
            REGRAB_COOLDOWN
        } else {
            (state.cooldown - walker.plan.seconds).max(0.0)
        };
        state.set_if_neq(ClimbState { cooldown, ..default() });
        let is_idle = !was_climbing && walker.plan.movement() == Vec3::ZERO;
        if cooldown > 0.0 || is_idle || walker.is_outranked(Climb::MODE) {
            continue;
        }
        let Some(body) = walker.body(&climbables.query) else {
            continue;
        };
        // Climb directly against gravity. The walker's own up vector may still be rotating to match gravity, and
        // following it would lead the walker off the side of the ladder.
        let up = walker.gravity_up().unwrap_or(body.up());
        let surface = match was_climbing {
            true => climbables.nearest(&body, up, HOLD_DISTANCE),
            false => climbables.find_grab(&walker, motion, &body, up),
        };
        let Some(surface) = surface else {
            continue;
        };
        let (normal, input) = (surface.hit.normal, climb_input(&walker, surface.hit.normal, up));
        if input.y < 0.0 && immersion.is_some_and(|immersion| immersion.share > LET_GO_IMMERSION) {
            continue;
        }
        if input.y > 0.0
            && normal.dot(up) > TOP_EDGE_NORMAL_UP
            && let Some(ledge) = Ledge::find(
                &walker,
                &climbables.query,
                &body,
                normal,
                TOP_LEDGE_FRACTION * body.height(),
            )
        {
            pull_up.begin(ledge, &mut walker, settings.speed, settings.speed.max(1.0));
        } else if walker.plan.claim(Climb::MODE) {
            walker.plan.carrier = Some(surface.hit.body);
            let climber = Climber { climbables: &climbables, body, up, surface, settings };
            *state = climber.plan_tick(&mut walker, input, was_climbing);
        }
    }
}
