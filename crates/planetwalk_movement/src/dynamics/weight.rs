//! Presses a walker's weight on what it stands on, or hangs from. Both are called its ground here.
//!
//! Applying the whole weight at once would flip a brick faster than anything falls. So the walker is modelled as a
//! dynamic body:
//!
//! 1. It has a virtual velocity, which gravity adds to.
//! 2. In each tick it collides with its ground, perfectly inelastically. Ground that holds soon bears the whole weight,
//!    and ground that gives way feels the walker's inertia too. A landing and a take-off are the same collision.
//! 3. On light ground, friction adds a horizontal force.
//! 4. All of this force comes from gravity, so a dynamic body that is the source of that gravity gets the reaction.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{Bodies, BodyMotion, Solids, SurfaceHit};
use planetwalk_core::{ParallelQueue, PhysicsStep};
use planetwalk_gravity::{GravitySampler, gravity_factor};

use super::state::GroundLoad;
use crate::{
    WalkerQuery, WalkerState,
    move_stage::walker_data::{WalkerData, WalkerDataItem},
    platform::attach::cached_lookup,
    tick::report::{Takeoff, TickReport},
};

/// No ground is driven down faster than this, in m/s, so that a landing can't shoot a plank through the floor. A body
/// with a twentieth of the walker's mass still gets the whole weight.
const MAX_PRESS_SPEED: f32 = 3.0;
/// The coefficient of friction between a walker's feet and light ground.
const SOLE_FRICTION: f32 = 1.0;
/// The walker's force on its ground counts as steady if it changes by less than this fraction in a tick. A steady
/// force lets the ground's body sleep.
const STEADY_LOAD_TOLERANCE: f32 = 0.01;

/// A hanging walker's weight acts on the nearest point of what it holds, if that is within this many metres. Otherwise,
/// as on a zip line, it acts where the walker is.
const HOLD_REACH: f32 = 0.5;

/// A force at a world-space point of a body, for one step.
struct GroundForce {
    body: Entity,
    point: Vec3,
    force: Vec3,
    /// Whether the force wakes a sleeping body.
    wakes: bool,
}

/// The forces of all walkers' weights. Empty between ticks.
#[derive(Resource, Default)]
pub(crate) struct GroundForces(Vec<GroundForce>);

/// The walkers whose weight may act on a dynamic body in this tick. Empty between ticks.
#[derive(Resource, Default)]
pub(crate) struct WeighingWalkers(ParallelQueue<Entity>);

impl WeighingWalkers {
    /// Lists a walker after its move, unless there is nothing for [`compute_ground_forces`] to do for it.
    #[inline]
    pub fn list_if_needed(
        &self,
        data: &WalkerDataItem,
        state: &WalkerState,
        report: &TickReport,
        sampler: &GravitySampler,
        bodies: impl FnOnce(Entity) -> Option<BodyMotion>,
    ) {
        let support = state.contacts.ground.map(|ground| ground.body).or(data.plan.hangs_from());
        if state.dynamics.load.is_some()
            || report.takeoff.is_some()
            || support.and_then(bodies).is_some_and(|body| can_react(&body, sampler))
        {
            self.0.push(data.entity, data.entity);
        }
    }
}

/// Whether a walker's weight on `ground` moves anything: that ground, or a dynamic body whose gravity the weight is.
#[inline]
fn can_react(ground: &BodyMotion, sampler: &GravitySampler) -> bool {
    ground.kind.is_dynamic() || sampler.has_dynamic_sources()
}

/// The impulse in N·s of a perfectly inelastic collision at `speed`, between a walker of `mass` and ground with
/// `inverse_mass` at the contact.
fn inelastic_impulse(speed: f32, inverse_mass: f32, mass: f32) -> f32 {
    (speed.max(0.0) / (inverse_mass + mass.recip())).min(MAX_PRESS_SPEED / inverse_mass)
}

/// Works out the force of each walker's weight, landing or take-off on its ground.
pub(crate) fn compute_ground_forces(
    mut walkers: Query<(WalkerData, &mut WalkerState, &TickReport)>,
    mut listed: ResMut<WeighingWalkers>,
    bodies: Bodies,
    query: WalkerQuery,
    solids: Solids,
    sampler: GravitySampler,
    step: Res<PhysicsStep>,
    mut ground_forces: ResMut<GroundForces>,
    mut commands: Commands,
) {
    let (mut look_up, seconds) = (cached_lookup(&bodies), step.seconds);
    let mut reacting_body =
        |ground: &SurfaceHit| look_up(ground.body).filter(|body| can_react(body, &sampler));
    let mut walkers = walkers.iter_many_mut(listed.0.drain());
    while let Some((data, mut state, report)) = walkers.fetch_next() {
        let mut reacting_body =
            |ground: &SurfaceHit| reacting_body(ground).filter(|_| !data.is_ghost());
        if let Some(Takeoff { ground, speed }) =
            report.takeoff.filter(|it| reacting_body(&it.ground).is_some())
        {
            let inverse_mass = bodies.inverse_effective_mass(ground.body, ground.point, state.up());
            let force =
                -state.up() * (inelastic_impulse(speed, inverse_mass, data.mass()) / seconds);
            add_ground_force(
                &mut ground_forces,
                &data,
                &sampler,
                &ground,
                state.position,
                force,
                true,
            );
        }
        let ground = state.ground().or_else(|| hold_point(&data, &state, &query, &bodies, &solids));
        let ground = ground.and_then(|ground| Some((ground, reacting_body(&ground)?)));
        let old = state.dynamics.load;
        if ground.is_none() && old.is_none() {
            continue;
        }
        state.dynamics.load = ground.and_then(|(ground, body)| {
            let load = ground_load(&ground, &body, &data, &state, report, &bodies, seconds)?;
            let is_steady = old.is_some_and(|old| {
                old.on == load.on
                    && old.force.distance(load.force) <= STEADY_LOAD_TOLERANCE * load.force.length()
            });
            let wakes = !is_steady || state.achieved_velocity.length_squared() > 1e-4;
            add_ground_force(
                &mut ground_forces,
                &data,
                &sampler,
                &ground,
                state.position,
                load.force,
                wakes,
            );
            Some(load)
        });
        // Wake the body that the walker has left, so that it can spring back.
        if let Some(old_load) =
            old.filter(|old| state.dynamics.load.is_none_or(|new| new.on != old.on))
        {
            ground_forces.0.push(GroundForce {
                body: old_load.on,
                point: Vec3::ZERO,
                force: Vec3::ZERO,
                wakes: true,
            });
        }
    }
    ground_forces
        .0
        .retain(|press| bodies.get(press.body).is_some_and(|body| body.kind.is_dynamic()));
    for press in ground_forces.0.iter().filter(|press| press.wakes) {
        if bodies.get(press.body).is_some_and(|body| body.is_asleep) {
            commands.queue_silenced(WakeBody(press.body));
        }
    }
}

/// Where the weight of a walker that hangs from a body acts on it.
fn hold_point(
    data: &WalkerDataItem,
    state: &WalkerState,
    query: &WalkerQuery,
    bodies: &Bodies,
    solids: &Solids,
) -> Option<SurfaceHit> {
    let held = data.plan.hangs_from()?;
    let at = |point| SurfaceHit::new(held, held, point, state.up());
    // A torque that is held for a whole tick would make a light link of a rope ladder flap.
    let body = bodies.get(held)?;
    if body.mass < data.mass() && solids.is_jointed(held) {
        return Some(at(body.center));
    }
    let near = query.surfaces(&query.body(data.entity)?, HOLD_REACH, |_| true);
    let nearest = near.iter().find(|it| it.hit.body == held && !it.is_sensor);
    Some(nearest.map_or(at(state.position), |it| it.hit))
}

/// The walker's load on `ground` in this tick, or `None` if the walker is weightless.
fn ground_load(
    ground: &SurfaceHit,
    body: &BodyMotion,
    data: &WalkerDataItem,
    state: &WalkerState,
    report: &TickReport,
    bodies: &Bodies,
    seconds: f32,
) -> Option<GroundLoad> {
    let factor = if data.plan.gravity || data.plan.hangs_from().is_some() {
        gravity_factor(data.gravity_scale)
    } else {
        0.0
    };
    let down = (data.gravity.gravity * factor).try_normalize()?;
    let fall = (data.gravity.gravity * factor + data.gravity.carrier_acceleration) * seconds;
    let ground_velocity = body.velocity_at(ground.point);
    let relative = match (report.landing_speed, state.dynamics.load) {
        (Some(speed), _) => down * speed,
        (None, Some(old)) => old.velocity + fall - ground_velocity,
        (None, None) => fall,
    };
    let inverse_mass =
        |direction| bodies.inverse_effective_mass(ground.body, ground.point, direction);
    let inverse_mass_down = inverse_mass(down);
    let impulse = inelastic_impulse(relative.dot(down), inverse_mass_down, data.mass());
    // `sinking` is the downward speed that the impulse gives the ground. The walker sinks with it at that speed.
    let sinking = impulse * inverse_mass_down;
    let (mut velocity, mut force) = (ground_velocity + down * sinking, down * impulse / seconds);

    // On light ground, add the friction from the walker's horizontal inertia. Without it, a ball that rolls under the
    // walker's feet would fling the walker along and lose no speed.
    let is_by_friction = state.carrier.is_some_and(|it| it.coupling.can_slip());
    let (tangent, sliding_speed) = relative.reject_from_normalized(down).normalize_and_length();
    if is_by_friction
        && sliding_speed > 0.0
        && state.dynamics.load.is_some_and(|old| old.on == ground.body)
    {
        let drag = inelastic_impulse(sliding_speed, inverse_mass(tangent), data.mass())
            .min(SOLE_FRICTION * impulse);
        velocity += tangent * (sliding_speed - drag / data.mass());
        force += tangent * (drag / seconds);
    }
    Some(GroundLoad { on: ground.body, velocity, force })
}

/// Queues `force` on the ground, and its reaction on each dynamic body whose gravity pulls the walker at `origin`.
fn add_ground_force(
    ground_forces: &mut GroundForces,
    data: &WalkerDataItem,
    sampler: &GravitySampler,
    ground: &SurfaceHit,
    origin: Vec3,
    force: Vec3,
    wakes: bool,
) {
    let (point, gravity) = (ground.point, data.gravity.gravity);
    let mut on_ground = force;
    sampler.for_each_dynamic_source(data.sample_point(origin), |source, pull| {
        let reaction = -pull * (force.dot(gravity) / gravity.length_squared().max(1e-8));
        if source == ground.body {
            on_ground += reaction;
        } else {
            ground_forces.0.push(GroundForce { body: source, point, force: reaction, wakes });
        }
    });
    // On a dynamic planet the weight and its reaction cancel, and what is left is rounding error.
    if on_ground.length_squared() > 1e-4 * force.length_squared() {
        ground_forces.0.push(GroundForce { body: ground.body, point, force: on_ground, wakes });
    }
}

/// Hands the queued forces to avian.
pub(crate) fn apply_ground_forces(
    mut ground_forces: ResMut<GroundForces>,
    mut bodies: Query<Forces>,
) {
    for GroundForce { body, point, force, wakes } in
        ground_forces.0.drain(..).filter(|it| it.force.is_finite())
    {
        match bodies.get_mut(body) {
            Ok(mut forces) if wakes => forces.apply_force_at_point(force, point),
            Ok(mut forces) => forces.non_waking().apply_force_at_point(force, point),
            Err(_) => {}
        }
    }
}
