//! Decides when a walker swims or climbs out, and moves it through the water.

use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_core::math::smoothing_factor;
use planetwalk_movement::{GazeSettings, Look, WalkTravel, WalkerBody, WalkerQuery};

use super::{
    components::{Swim, SwimState},
    ducking::{LOOK_AHEAD_RADII, find_gap},
};
use crate::{
    Jetpack, Mantle, PullUp, WaterSample, WaterSampler,
    ledge::{Ledge, PullUpSource},
    planned_walker::{ActiveWalker, MAX_GRAB_SPEED, PlannedWalker, PlannedWalkerItem},
};

/// A walker starts to swim once it has sunk below its floating depth by this fraction of its height.
const ENTER_DEPTH_FRACTION: f32 = 0.03;
/// A swimmer has left the water once it has risen above its floating depth by this fraction of its height.
const EXIT_HEIGHT_FRACTION: f32 = 0.2;
/// A swimmer counts as being at the surface until it has sunk below its floating depth by this fraction of its
/// height.
const SURFACE_DEPTH_FRACTION: f32 = 0.25;
/// A walker wades rather than swims if standing on the bottom would put it less than this many metres below its
/// floating depth.
const STANDING_TOLERANCE: f32 = 0.02;
/// A swimmer climbs out onto a bank that is within this many metres.
const BANK_GRAB_DISTANCE: f32 = 0.1;

/// A swimmer rises to a gap that it ducks through at the speed that would get it there in this many seconds.
const GAP_ALIGN_TIME: f32 = 0.3;

/// The velocity relative to the water that the swimmer accelerates toward. `excess_depth` is how many metres the
/// swimmer is below the depth at which it floats.
fn target_velocity(
    walker: &PlannedWalkerItem,
    settings: &Swim,
    look: Look,
    up: Vec3,
    excess_depth: f32,
    at_surface: bool,
) -> Vec3 {
    let (look, movement) = (look.normalized(), walker.plan.movement());
    let follows_look = !at_surface || look.pitch < -settings.dive_angle;
    let heading = walker.state.frame() * Quat::from_rotation_y(look.yaw) * Vec3::NEG_Z;
    let view =
        if follows_look { walker.state.frame() * look.rotation() * Vec3::NEG_Z } else { heading };
    let input = movement + (view - heading) * movement.dot(heading) + up * walker.rise_input();
    // At the surface, take out the upward input before clamping the input's length. Otherwise holding jump there
    // would reduce the swimmer's horizontal speed.
    let surface_rise = if at_surface { input.dot(up).max(0.0) } else { 0.0 };
    let input = (input - up * surface_rise).clamp_length_max(1.0);
    let speed = if walker.intent.run { settings.run_speed } else { settings.speed };

    let vertical_input = input.dot(up) + surface_rise;
    let vertical_speed =
        vertical_input * speed + settings.float_speed * (1.0 - vertical_input.abs().min(1.0));
    // Limit the upward speed in proportion to `excess_depth`, which holds the swimmer at its floating depth like a
    // spring. The spring is as stiff as `glide_time` allows without making the swimmer bob.
    let max_rise_speed = excess_depth / (2.0 * settings.glide_time).max(4.0 * walker.plan.seconds);
    input.reject_from_normalized(up) * speed + up * vertical_speed.min(max_rise_speed)
}

/// The bank that a swimmer at the surface pushes toward, if it is at most `max_height` metres above the feet. A body
/// that the swimmer could push, such as a floating crate, counts only with the jump or rise input.
fn find_bank(
    walker: &PlannedWalkerItem,
    query: &WalkerQuery,
    body: &WalkerBody,
    max_height: f32,
) -> Option<Ledge> {
    let wall =
        query.sweep(body, walker.plan.movement().try_normalize()? * BANK_GRAB_DISTANCE).obstacle?;
    let is_intended =
        query.is_firm(body, wall.body) || walker.plan.jump_pressed || walker.rise_input() > 0.0;
    (is_intended && walker.pushes_toward(wall.normal) && !body.can_stand_on(wall.normal))
        .then(|| Ledge::find(walker, query, body, wall.normal, max_height))?
        .filter(|ledge| walker.can_grab(&ledge.ground, query, MAX_GRAB_SPEED))
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct SwimData {
    walker: PlannedWalker,
    settings: &'static Swim,
    state: &'static mut SwimState,
    pull_up: &'static mut PullUp,
    look: &'static Look,
    gaze: &'static GazeSettings,
    mantle: Option<&'static Mantle>,
    has_jetpack: Has<Jetpack>,
}

/// Claims the plan of each walker that is in water too deep to stand in, and starts a [`PullUp`] at a bank.
pub(crate) fn swim(
    mut walkers: Query<SwimData, ActiveWalker>,
    query: WalkerQuery,
    waters: WaterSampler,
) {
    for SwimDataItem {
        mut walker,
        settings,
        mut state,
        mut pull_up,
        look,
        gaze,
        mantle,
        has_jetpack,
    } in &mut walkers
    {
        state.set_if_neq(default());
        let Some(body) = walker.body(&query).filter(|_| !walker.is_outranked(Swim::MODE)) else {
            continue;
        };
        // A swimmer crouches only to pass a gap, and floats as if it stood. A height from the plan counts as it is.
        let [standing, crouching] = [false, true].map(|it| body.with_crouch(it).height());
        let height = if body.height() == crouching { standing } else { body.height() };
        let Some(water) = waters.sample_near(body.position(), standing) else {
            continue;
        };
        let origin_height = (body.position() - body.feet()).dot(body.up());
        // How deep the walker's origin is when the walker floats.
        let floating_depth =
            (height - gaze.eye_depth - settings.eye_clearance).max(0.5 * height) - origin_height;
        let (excess_depth, was_swimming) =
            (water.depth - floating_depth, walker.was_in(Swim::MODE));
        let min_fraction = if was_swimming { -EXIT_HEIGHT_FRACTION } else { ENTER_DEPTH_FRACTION };
        if excess_depth < min_fraction * height {
            continue;
        }
        let at_surface = excess_depth < SURFACE_DEPTH_FRACTION * height;
        // Don't take over a walker that is flying up out of the water.
        if has_jetpack && at_surface && walker.rise_input() > 0.0 && walker.was_in(Jetpack::MODE) {
            continue;
        }
        // Where the bottom is shallow enough to stand on, the walker wades, unless it is plunging in fast.
        let footing = at_surface
            .then(|| query.footing(&body, (-excess_depth).max(0.0) + STANDING_TOLERANCE))
            .flatten();
        let can_stand = footing.is_some_and(|it| {
            excess_depth + it.body.position().distance(body.position()) < STANDING_TOLERANCE
        });
        if can_stand && walker.plan.coasting().dot(water.up) > -settings.speed {
            continue;
        }
        let max_height = water.depth + origin_height + settings.bank_height;
        if let Some(ledge) =
            at_surface.then(|| find_bank(&walker, &query, &body, max_height)).flatten()
        {
            pull_up.begin(
                Some(PullUpSource::Swim),
                ledge,
                &mut walker,
                0.0,
                settings.speed.max(1.0),
            );
        } else if !(has_jetpack && at_surface && walker.plan.jump_pressed)
            && walker.plan.claim(Swim::MODE)
        {
            let mut target =
                target_velocity(&walker, settings, *look, water.up, excess_depth, at_surface);
            let direction = walker.plan.movement().normalize_or_zero();
            let gap = find_gap(&query, &body, direction).filter(|_| {
                // A pier or a boat that is low enough is climbed, and not ducked under. A mantle waits for a press of
                // jump, so the swimmer stays up for that unless it asks to sink.
                let max_height =
                    mantle.filter(|_| walker.rise_input() >= 0.0).map_or(max_height, |it| {
                        max_height.max(water.depth + origin_height + it.height)
                    });
                let (body, reach) =
                    (body.with_crouch(false), 2.0 * LOOK_AHEAD_RADII * body.radius());
                !at_surface
                    || Ledge::find_ahead(&walker, &query, &body, direction, reach, max_height)
                        .is_none()
            });
            if let Some(rise) = gap {
                // Line up with the gap, against the swimmer's buoyancy and its input.
                let rise_speed = (rise / GAP_ALIGN_TIME).min(settings.speed);
                target += water.up * (rise_speed - target.dot(water.up));
            }
            walker.plan.crouch = Some(gap.is_some());
            *state = SwimState {
                velocity: plan_swim(&mut walker, &water, target, settings),
                at_surface,
            };
        }
    }
}

/// Plans one tick in which the swimmer's velocity is smoothed toward `target`. Returns the new velocity. Both are
/// relative to the water.
fn plan_swim(
    walker: &mut PlannedWalkerItem,
    water: &WaterSample,
    target: Vec3,
    settings: &Swim,
) -> Vec3 {
    let plan = &mut *walker.plan;
    let flow = water.velocity - plan.frame_velocity();
    let velocity =
        (plan.coasting() - flow).lerp(target, smoothing_factor(settings.glide_time, plan.seconds));
    (plan.travel, plan.velocity, plan.gravity) = (WalkTravel::Free, flow + velocity, false);
    plan.consume_jump();
    if let Some(body) = water.body {
        plan.ride(body);
    }
    velocity
}
