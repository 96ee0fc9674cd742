//! A walker's weight on what it stands on.
//!
//! Its whole weight at once would flip a brick faster than anything falls. So the walker is treated as
//! a crate: it has a velocity of its own that gravity adds to, and in each tick it collides dead with
//! its ground. Ground that holds soon bears the whole weight, and ground that gives way has the
//! walker's inertia too. A landing and a jump are the same collision.
//!
//! All of this comes from gravity, so a dynamic body whose field that is gets the opposite.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{Bodies, BodyMotion, SurfaceHit};
use planetwalk_core::PhysicsStep;
use planetwalk_gravity::GravitySampler;

use crate::{
    WalkerState,
    carrier::Grip,
    forces::gravity_factor,
    report::TickReport,
    riding::remembering,
    setup::{WalkerSetup, WalkerSetupItem},
    state::Load,
};

/// No ground is driven down faster than this, in m/s, so that a landing can't shoot a plank through
/// the floor. A body of a twentieth of the walker's mass still gets its whole weight.
const FASTEST_PRESS: f32 = 3.0;
/// The coefficient of friction between its feet and loose ground.
const SOLE_FRICTION: f32 = 1.0;
/// A load that changes by less than this share lets its ground sleep.
const STEADY_LOAD: f32 = 0.01;

struct Press {
    body: Entity,
    point: Vec3,
    force: Vec3,
    wakes: bool,
}

/// Empty between ticks.
#[derive(Resource, Default)]
pub(crate) struct Presses(Vec<Press>);

/// The impulse of a dead collision at `speed` with ground of this `mobility`, and the speed at which
/// the walker then still sinks against that ground as it was.
fn collide(speed: f32, mobility: f32, mass: f32) -> (f32, f32) {
    let impulse = (speed.max(0.0) / (mobility + mass.recip())).min(FASTEST_PRESS / mobility);
    (impulse, impulse * mobility)
}

pub(crate) fn weigh(
    mut walkers: Query<(WalkerSetup, &mut WalkerState, &TickReport), Without<RigidBodyDisabled>>,
    bodies: Bodies,
    sampler: GravitySampler,
    step: Res<PhysicsStep>,
    mut presses: ResMut<Presses>,
    mut commands: Commands,
) {
    let (mut look_up, seconds) = (remembering(&bodies), step.seconds);
    let mut feels_weight = |ground: &SurfaceHit| {
        look_up(ground.body).filter(|body| body.kind.is_dynamic() || sampler.has_dynamic_sources())
    };
    for (setup, mut state, report) in &mut walkers {
        let mut feels_weight =
            |ground: &SurfaceHit| feels_weight(ground).filter(|_| !setup.is_ghost());
        if let Some((ground, speed)) = report.takeoff.filter(|it| feels_weight(&it.0).is_some()) {
            let mobility = bodies.inverse_effective_mass(ground.body, ground.point, state.up());
            let force = -state.up() * (collide(speed, mobility, setup.mass()).0 / seconds);
            press(&mut presses, &setup, &sampler, (&ground, state.position), force, true);
        }
        let ground =
            state.ground.and_then(|ground| Some((state.in_world(ground), feels_weight(&ground)?)));
        let old = state.load;
        if ground.is_none() && old.is_none() {
            continue;
        }
        state.load = ground.and_then(|(ground, body)| {
            let load = load_on((&ground, &body), &setup, (&state, report), &bodies, seconds)?;
            let is_steady = old.is_some_and(|old| {
                old.on == load.on
                    && old.force.distance(load.force) <= STEADY_LOAD * load.force.length()
            });
            let wakes = !is_steady || state.achieved_velocity.length_squared() > 1e-4;
            press(&mut presses, &setup, &sampler, (&ground, state.position), load.force, wakes);
            Some(load)
        });
        if let Some(left) = old.filter(|old| state.load.is_none_or(|new| new.on != old.on)) {
            presses.0.push(Press {
                body: left.on,
                point: Vec3::ZERO,
                force: Vec3::ZERO,
                wakes: true,
            });
        }
    }
    presses.0.retain(|press| bodies.get(press.body).is_some_and(|body| body.kind.is_dynamic()));
    for press in presses.0.iter().filter(|press| press.wakes) {
        if bodies.get(press.body).is_some_and(|body| body.is_asleep) {
            commands.queue_silenced(WakeBody(press.body));
        }
    }
}

/// The load in this tick.
fn load_on(
    (ground, body): (&SurfaceHit, &BodyMotion),
    setup: &WalkerSetupItem,
    (state, report): (&WalkerState, &TickReport),
    bodies: &Bodies,
    seconds: f32,
) -> Option<Load> {
    let factor = if setup.plan.gravity { gravity_factor(setup.gravity_scale) } else { 0.0 };
    let down = (setup.gravity.gravity * factor).try_normalize()?;
    let fall = (setup.gravity.gravity * factor + setup.gravity.carrier_acceleration) * seconds;
    let underfoot = body.velocity_at(ground.point);
    let relative = match (report.landing_speed, state.load) {
        (Some(speed), _) => down * speed,
        (None, Some(old)) => old.velocity + fall - underfoot,
        (None, None) => fall,
    };
    let mobility = |direction| bodies.inverse_effective_mass(ground.body, ground.point, direction);
    let (impulse, sinking) = collide(relative.dot(down), mobility(down), setup.mass());
    let (mut velocity, mut force) = (underfoot + down * sinking, down * impulse / seconds);

    // Without its inertia across, a ball that rolls out from under the walker would fling it for nothing.
    let is_loose = state.carrier.is_some_and(|it| matches!(it.grip, Grip::Loose { .. }));
    let (across, slip) = relative.reject_from_normalized(down).normalize_and_length();
    if is_loose && slip > 0.0 && state.load.is_some_and(|old| old.on == ground.body) {
        let drag = collide(slip, mobility(across), setup.mass()).0.min(SOLE_FRICTION * impulse);
        velocity += across * (slip - drag / setup.mass());
        force += across * (drag / seconds);
    }
    Some(Load { on: ground.body, velocity, force })
}

fn press(
    presses: &mut Presses,
    setup: &WalkerSetupItem,
    sampler: &GravitySampler,
    (ground, origin): (&SurfaceHit, Vec3),
    force: Vec3,
    wakes: bool,
) {
    let (point, gravity) = (ground.point, setup.gravity.gravity);
    let mut on_ground = force;
    sampler.for_each_dynamic_source(setup.sample_point(origin), |source, pull| {
        let reaction = -pull * (force.dot(gravity) / gravity.length_squared().max(1e-8));
        if source == ground.body {
            on_ground += reaction;
        } else {
            presses.0.push(Press { body: source, point, force: reaction, wakes });
        }
    });
    if on_ground.length_squared() > 1e-4 * force.length_squared() {
        presses.0.push(Press { body: ground.body, point, force: on_ground, wakes });
    }
}

pub(crate) fn apply_presses(mut presses: ResMut<Presses>, mut bodies: Query<Forces>) {
    for Press { body, point, force, wakes } in presses.0.drain(..).filter(|it| it.force.is_finite())
    {
        match bodies.get_mut(body) {
            Ok(mut forces) if wakes => forces.apply_force_at_point(force, point),
            Ok(mut forces) => forces.non_waking().apply_force_at_point(force, point),
            Err(_) => {}
        }
    }
}
