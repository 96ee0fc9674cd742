//! The system that simulates every ball's tick: steps 2 to 4 of the [overview](super).

use bevy::{ecs::entity::EntityHashSet, prelude::*};
use planetwalk_collision::OccupiedLayers;
use planetwalk_core::{PhysicsStep, max_item_count, par_for_each};
use planetwalk_gravity::FreeFlight;
use smallvec::smallvec;

use crate::{
    BallFlight,
    ball::motion::BallMotion,
    contact::{impulses::PendingImpulses, lookup::ContactLookup, point::BallContact},
    flight::{
        ball_query::{BallQuery, BallQueryItem},
        contact_pass::ContactPass,
        projectile::Projectile,
        scene::BallScene,
        segment::PathSegment,
        sleeping_balls::AwakeBodies,
        step_plan::{StepPlan, SweptPath, VelocityChange},
    },
};

/// Computes the [`StepPlan`] of every ball, and updates its [`BallFlight`].
///
/// `resting_balls` is scratch space for the balls that are handled last, each with its ground contact, or with `None`
/// if it is asleep. `reachable` is scratch space for the sleeping balls that a moving body is near.
pub(crate) fn simulate_balls(
    mut balls: Query<(BallQuery, &mut BallFlight, &mut StepPlan)>,
    scene: BallScene,
    contacts: ContactLookup,
    awake_bodies: AwakeBodies,
    step: Res<PhysicsStep>,
    mut impulses: ResMut<PendingImpulses>,
    mut resting_balls: Local<Vec<(Entity, Option<BallContact>)>>,
    mut reachable: Local<EntityHashSet>,
    mut commands: Commands,
) {
    let seconds = step.seconds;

    // Reset every plan, and finish the balls that touch nothing.
    let occupied = scene.solids.occupied_layers(max_item_count(&mut balls));
    par_for_each(
        &mut balls,
        || (),
        |(), (ball, mut flight, mut plan)| {
            let (change, path) =
                try_free_flight(&ball, &mut flight, &scene, &occupied, seconds).unzip();
            let body = change.is_none().then(|| scene.bodies.get(ball.entity)).flatten();
            let velocity_before = body.map_or(Vec3::ZERO, |body| body.velocity);
            *plan =
                StepPlan { change, path: path.unwrap_or_default(), velocity_before, ..default() };
        },
    );

    // Simulate the remaining balls one at a time, but set aside those that rest or sleep.
    let mut pass = ContactPass {
        scene: &scene,
        contacts: &contacts,
        seconds,
        impulses: &mut impulses,
        commands: commands.reborrow(),
    };
    for (ball, flight, plan) in &mut balls {
        if ball.is_sleeping {
            resting_balls.push((ball.entity, None));
        } else if plan.change.is_none()
            && let Some((projectile, motion)) = ball.projectile(&flight, &scene, seconds)
        {
            let needs_solver = ball.needs_solver(&scene);
            match (flight.rolling || needs_solver)
                .then(|| pass.resting_check(projectile, motion).solver_support(needs_solver))
                .flatten()
            {
                Some(support) => resting_balls.push((ball.entity, Some(support))),
                None => pass.simulate(&ball, projectile, motion, None, flight, plan),
            }
        }
    }

    // Resting and sleeping balls come last, so that one that is hit can fly off in the same tick. A sleeping ball is
    // simulated only if another ball has hit it, or a moving body is about to.
    let sleepers = resting_balls.iter().filter(|(_, support)| support.is_none()).map(|it| it.0);
    awake_bodies.find_reachable(sleepers, &scene, seconds, &mut reachable);
    let is_awake_body = |body| awake_bodies.contains(body);
    for (entity, support) in resting_balls.drain(..) {
        let must_simulate = support.is_some() || pass.impulses.0.contains_key(&entity);
        if (must_simulate || reachable.contains(&entity))
            && let Ok((ball, flight, plan)) = balls.get_mut(entity)
            && let Some((projectile, motion)) = ball.projectile(&flight, &scene, seconds)
            && (must_simulate
                || pass.resting_check(projectile, motion).is_about_to_be_hit(is_awake_body))
        {
            pass.simulate(&ball, projectile, motion, support, flight, plan);
        }
    }
}

/// Simulates the tick of an airborne ball that hits nothing in it. Such a ball affects no other body, so this can run
/// for all balls in parallel. For any other ball this returns `None`, and leaves `flight` unchanged.
fn try_free_flight(
    ball: &BallQueryItem,
    flight: &mut BallFlight,
    scene: &BallScene,
    occupied: &OccupiedLayers,
    seconds: f32,
) -> Option<(VelocityChange, SweptPath)> {
    if ball.is_sleeping || flight.rolling || ball.needs_solver(scene) {
        return None;
    }
    let (mut projectile, start) = ball.projectile(flight, scene, seconds)?;
    projectile.filter = projectile.filter.narrowed(occupied);
    let conditions = scene.sample_conditions(&mut projectile, &start, 0.0, seconds);
    let (displacement, end) = conditions.integrate(&projectile.properties, start, seconds);
    let in_orbit = (conditions.air.density == 0.0)
        .then(|| fly_long_step(&projectile, &start, scene, seconds))
        .flatten();
    let (displacement, end) = in_orbit.map_or((displacement, end), |(displacement, velocity)| {
        (displacement, BallMotion { position: start.position + displacement, velocity, ..end })
    });
    let segment =
        PathSegment { start: start.position, displacement, start_time: 0.0, duration: seconds };
    if in_orbit.is_none()
        && scene.sweep(&projectile, segment, |body| scene.bodies.get(body)).is_some()
    {
        return None;
    }
    let gravity = projectile.acceleration_without_air(ball.gravity.gravity);
    let change = VelocityChange::swept(&start, &end, displacement / seconds, gravity);
    let forces = conditions.air_forces(&projectile.properties, end.velocity, end.spin);
    flight.begin_tick(projectile.launch_direction, &start);
    (flight.drag, flight.lift) = (forces.drag, forces.lift);
    flight.air_distance = projectile.air_distance;
    flight.end_tick(&start, &change, seconds);
    let radius = projectile.properties.radius;
    Some((change, SweptPath { radius, segments: smallvec![segment], ..default() }))
}

/// When physics runs so fast that a straight segment would cut across an orbit, returns the displacement and the final
/// velocity of a ball whose path is clear.
fn fly_long_step(
    projectile: &Projectile,
    start: &BallMotion,
    scene: &BallScene,
    seconds: f32,
) -> Option<(Vec3, Vec3)> {
    let is_falling = FreeFlight::is_needed(seconds)
        && projectile.applied_acceleration == Vec3::ZERO
        && projectile.properties.free_axes.linear == Vec3::ONE;
    let carrier_velocity = projectile.carrier.filter(|_| is_falling)?.velocity;
    let flight = FreeFlight {
        start: projectile.sample_point(start.position).with_body(projectile.filter.body?),
        velocity: start.velocity - carrier_velocity,
        carrier_velocity,
        gravity_scale: projectile.gravity_scale,
        radius: projectile.properties.radius,
        filter: projectile.filter,
    };
    let (offset, velocity) = flight.fly(seconds, &scene.gravity, &scene.solids, |_| true)?;
    Some((offset + carrier_velocity * seconds, velocity + carrier_velocity))
}
