//! Wading, floating, swimming and diving.

use bevy::prelude::*;
use planetwalk_core::{
    math::smoothing_factor,
    settings::{FINITE, NON_NEGATIVE, QUARTER_TURN, slider},
};
use planetwalk_movement::{GazeSettings, Look, WalkMode, WalkTravel, WalkerBody, WalkerQuery};

use crate::{
    Immersion, Jetpack, PullUp, WaterSample, WaterSampler, modes,
    pull_up::Edge,
    walkers::{Active, Planned, PlannedItem},
};

/// As shares of its height, against the depth at which it floats: it starts to swim this much deeper,
const DEEP_ENOUGH: f32 = 0.03;
/// is out of the water this much higher,
const THROWN_OUT: f32 = 0.2;
/// and counts as at the surface down to this much deeper.
const AT_SURFACE: f32 = 0.25;
/// It climbs a bank that is within this many metres.
const GRASP: f32 = 0.1;

/// Lets a walker wade, and swim where a [`WaterVolume`](crate::WaterVolume) is too deep for that.
///
/// It floats with its eyes above the surface, and dives where it looks. Jump rises and crouch sinks. It climbs
/// out by pushing toward a low bank.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(SwimState, Immersion, PullUp)]
pub struct Swim {
    /// Its speed through the water, in m/s. Default: 3.
    #[reflect(@NON_NEGATIVE, @slider(10.0, "m/s"))]
    pub speed: f32,
    /// The same while it runs. Default: 4.5.
    #[reflect(@NON_NEGATIVE, @slider(15.0, "m/s"))]
    pub run_speed: f32,
    /// The smoothing time in seconds with which the water changes its velocity. Default: 0.2.
    #[reflect(@NON_NEGATIVE, @slider(2.0, "s"))]
    pub glide_time: f32,
    /// How fast it drifts up when it doesn't dive, in m/s. Below zero it sinks. Default: 1.
    #[reflect(@FINITE, @slider(4.0, "m/s"))]
    pub float_speed: f32,
    /// How far above the surface its eyes float, in metres. Default: 0.25.
    #[reflect(@NON_NEGATIVE, @slider(1.0, "m"))]
    pub eye_clearance: f32,
    /// How far it must look down to leave the surface, in radians. Default: 25°.
    #[reflect(@QUARTER_TURN, @slider(90.0, "°"))]
    pub dive_angle: f32,
    /// The highest bank that it climbs, in metres above the surface. Default: 0.6.
    #[reflect(@NON_NEGATIVE, @slider(2.0, "m"))]
    pub bank_height: f32,
}

impl Default for Swim {
    fn default() -> Self {
        Self {
            speed: 3.0,
            run_speed: 4.5,
            glide_time: 0.2,
            float_speed: 1.0,
            eye_clearance: 0.25,
            dive_angle: 25.0_f32.to_radians(),
            bank_height: 0.6,
        }
    }
}

impl Swim {
    /// The mode of a walker that swims. Wading is plain walking.
    pub const MODE: WalkMode = modes::SWIM;
}

/// How a [`Swim`] is going. Its [`Immersion`] says how deep in it is.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct SwimState {
    /// Its velocity through the water, in m/s.
    pub velocity: Vec3,
    /// Whether it swims at the surface, rather than below it or not at all.
    pub at_surface: bool,
}

/// The velocity through the water that it tends to. It is `below` metres deeper than it floats.
fn stroke(
    walker: &PlannedItem,
    settings: &Swim,
    look: Look,
    up: Vec3,
    (below, at_surface): (f32, bool),
) -> Vec3 {
    let (look, movement) = (look.normalized(), walker.plan.movement());
    let follows_look = !at_surface || look.pitch < -settings.dive_angle;
    let heading = walker.state.frame() * Quat::from_rotation_y(look.yaw) * Vec3::NEG_Z;
    let view =
        if follows_look { walker.state.frame() * look.rotation() * Vec3::NEG_Z } else { heading };
    let effort = movement + (view - heading) * movement.dot(heading) + up * walker.rise();
    // Holding jump at the surface takes nothing from the stroke.
    let idle_rise = if at_surface { effort.dot(up).max(0.0) } else { 0.0 };
    let effort = (effort - up * idle_rise).clamp_length_max(1.0);
    let speed = if walker.intent.run { settings.run_speed } else { settings.speed };

    let along_up = effort.dot(up) + idle_rise;
    let rising = along_up * speed + settings.float_speed * (1.0 - along_up.abs().min(1.0));
    // As stiff as the glide allows without bobbing.
    let spring = below / (2.0 * settings.glide_time).max(4.0 * walker.plan.seconds);
    effort.reject_from_normalized(up) * speed + up * rising.min(spring)
}

/// The bank that a swimmer at the surface pushes toward. A loose thing is one only if it jumps.
fn bank(
    walker: &PlannedItem,
    (query, body): (&WalkerQuery, &WalkerBody),
    highest: f32,
) -> Option<Edge> {
    let wall = query.sweep(body, walker.plan.movement().try_normalize()? * GRASP).obstacle?;
    let is_meant =
        query.is_firm(body, wall.body) || walker.plan.jump_pressed || walker.rise() > 0.0;
    (is_meant && walker.pushes_toward(wall.normal) && !body.can_stand_on(wall.normal))
        .then(|| Edge::find(walker, (query, body), wall.normal, highest))?
}

pub(crate) fn swim(
    mut walkers: Query<
        (Planned, (&Swim, &mut SwimState, &mut PullUp), (&Look, &GazeSettings), Has<Jetpack>),
        Active,
    >,
    (query, waters): (WalkerQuery, WaterSampler),
) {
    for (mut walker, (settings, mut state, mut pull_up), (look, gaze), has_jetpack) in &mut walkers
    {
        state.set_if_neq(default());
        let Some(body) = walker.body(&query).filter(|_| !walker.is_outranked(Swim::MODE)) else {
            continue;
        };
        let height = body.with_crouch(false).height();
        let Some(water) = waters.sample_near(body.position(), height) else {
            continue;
        };
        let feet = (body.position() - body.feet()).dot(body.up());
        let floating = (height - gaze.eye_depth - settings.eye_clearance).max(0.5 * height) - feet;
        let (below, was_swimming) = (water.depth - floating, walker.was(Swim::MODE));
        if below < if was_swimming { -THROWN_OUT * height } else { DEEP_ENOUGH * height } {
            continue;
        }
        let at_surface = below < AT_SURFACE * height;
        if has_jetpack && at_surface && walker.rise() > 0.0 && walker.was(Jetpack::MODE) {
            continue;
        }
        let footing = at_surface.then(|| query.footing(&body, (-below).max(0.0) + 0.02)).flatten();
        let stands =
            footing.is_some_and(|it| below + it.body.position().distance(body.position()) < 0.02);
        if stands && walker.plan.coasting().dot(water.up) > -settings.speed {
            continue;
        }
        let highest = water.depth + feet + settings.bank_height;
        if let Some(edge) = at_surface.then(|| bank(&walker, (&query, &body), highest)).flatten() {
            pull_up.begin(edge, &mut walker, 0.0, settings.speed.max(1.0));
        } else if !(has_jetpack && at_surface && walker.plan.jump_pressed)
            && walker.plan.claim(Swim::MODE)
        {
            let wanted = stroke(&walker, settings, *look, water.up, (below, at_surface));
            *state =
                SwimState { velocity: glide(&mut walker, &water, wanted, settings), at_surface };
        }
    }
}

/// Returns its velocity through the water.
fn glide(walker: &mut PlannedItem, water: &WaterSample, wanted: Vec3, settings: &Swim) -> Vec3 {
    let plan = &mut *walker.plan;
    let flow = water.velocity - plan.frame_velocity();
    let velocity =
        (plan.coasting() - flow).lerp(wanted, smoothing_factor(settings.glide_time, plan.seconds));
    (plan.travel, plan.velocity, plan.gravity) = (WalkTravel::Free, flow + velocity, false);
    plan.crouch = Some(false);
    plan.consume_jump();
    if let Some(body) = water.body {
        plan.ride(body);
    }
    velocity
}

/// Slows a walker on the ground to its swimming speed, as the water comes up to its chest.
pub(crate) fn wade(mut walkers: Query<(Planned, &Swim, &Immersion), Active>) {
    const ANKLES: f32 = 0.1;
    const CHEST: f32 = 0.7;
    for (mut walker, settings, immersion) in &mut walkers {
        if immersion.share <= ANKLES || !walker.is_grounded() {
            continue;
        }
        let swimming = if walker.intent.run { settings.run_speed } else { settings.speed };
        let (up, plan) = (walker.state.up(), &mut *walker.plan);
        let dry = plan.wanted_velocity.length();
        let wet = dry.min(swimming * plan.movement().length());
        let pace = dry.lerp(wet, f32::inverse_lerp(ANKLES, CHEST, immersion.share).min(1.0));
        plan.wanted_velocity = plan.wanted_velocity.clamp_length_max(pace);
        // It has sped up toward its dry pace already, and braking would only undo that.
        let (rise, fastest) = (up * plan.velocity.dot(up), pace.max(plan.coasting().length()));
        plan.velocity = rise + (plan.velocity - rise).clamp_length_max(fastest);
    }
}
