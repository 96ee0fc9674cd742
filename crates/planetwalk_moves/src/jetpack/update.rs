//! The system that plans a flying walker's tick.

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_gravity::LocalGravity;
use planetwalk_movement::{Look, WalkerQuery};

use super::{
    components::{BrakeTarget, Jetpack, JetpackState},
    orientation::{is_near_ground, roll, turn_upright},
    thrust::{compute_thrust, should_fly},
};
use crate::{
    WallSlide,
    planned_walker::{ActiveWalker, PlannedWalker},
};

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct JetpackData {
    walker: PlannedWalker,
    settings: &'static Jetpack,
    state: &'static mut JetpackState,
    target: Option<&'static BrakeTarget>,
    look: &'static Look,
    gravity: &'static LocalGravity,
    has_wall_slide: Has<WallSlide>,
}

/// Claims the plan of each flying walker, and sets its thrust and rotation. If a walker is upright, isn't rising or
/// braking, and can wall slide, the jetpack lets the wall slide take over.
pub(crate) fn fly(
    mut walkers: Query<JetpackData, ActiveWalker>,
    bodies: Query<(), With<RigidBody>>,
    query: WalkerQuery,
) {
    for JetpackDataItem {
        mut walker,
        settings,
        mut state,
        target,
        look,
        gravity,
        has_wall_slide,
    } in &mut walkers
    {
        let previous = if walker.was_in(Jetpack::MODE) { *state } else { default() };
        state.set_if_neq(default());
        let Some(body) = should_fly(&walker, settings).then(|| walker.body(&query)).flatten()
        else {
            continue;
        };
        let is_idle =
            walker.rise_input() <= 0.0 && !walker.intent.brake && !walker.state.turns_freely();
        let prefers_wall_slide =
            has_wall_slide && is_idle && WallSlide::find_wall(&walker, &query).is_some();
        if prefers_wall_slide || !walker.plan.claim(Jetpack::MODE) {
            continue;
        }
        let target_velocity = match target.filter(|target| bodies.contains(target.0)) {
            Some(target) => query.velocity_of(target.0, None),
            None => gravity
                .carrier
                .map_or(Vec3::ZERO, |world| query.velocity_of(world, Some(body.position()))),
        };
        state.thrust = compute_thrust(&walker, settings, target_velocity);
        let up = walker.gravity_up();
        let rotates_freely = settings.turns_freely
            && !walker.is_grounded()
            && up.is_none_or(|up| !is_near_ground(&walker, settings, &query, &body, up));
        if rotates_freely {
            state.roll_rate = roll(&mut walker, settings, *look, previous.roll_rate);
        } else if let Some(up) = up {
            state.righting_rate = turn_upright(&mut walker, settings, up, previous.righting_rate);
        }
        let plan = &mut *walker.plan;
        plan.velocity = plan.coasting();
        if walker.state.ground().is_some() {
            // Acceleration alone has no effect on a grounded walker, so give it an upward speed to take off with.
            plan.velocity += body.up()
                * (state.thrust + plan.local_gravity()).dot(body.up()).max(1.0)
                * plan.seconds;
        }
        plan.pull = Some(plan.local_gravity() + state.thrust);
        (plan.inertia, plan.leaning, plan.crouch) = (true, false, Some(false));
        plan.consume_jump();
    }
}
