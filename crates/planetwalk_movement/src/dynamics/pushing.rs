//! Pushes the dynamic bodies that a walker runs into.
//!
//! The walker pushes at the contact point, with at most its `push_force`. A body that runs into the walker, or that the
//! walker is thrown at, also exchanges the momentum of a perfectly inelastic collision. Each impulse has an equal and
//! opposite reaction on what the walker stands on, along the same line, so nobody can propel a ship from inside.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{Bodies, CharacterImpact, CharacterImpacts, SurfaceHit};
use planetwalk_core::ParallelQueue;
use smallvec::SmallVec;

use crate::{
    WalkerState,
    move_stage::walker_data::WalkerDataItem,
    mover::{Mover, Priority, Touch},
    platform::coupling::Coupling,
};

/// Debris is kicked away at this multiple of the closing speed.
const DEBRIS_KICK_FACTOR: f32 = 1.2;
/// Debris that is inside a walker's feet is pushed out at up to this speed, in m/s.
const MAX_DEBRIS_EJECTION_SPEED: f32 = 1.0;

/// An impulse at a world-space point of a dynamic body.
struct PushImpulse {
    body: Entity,
    point: Vec3,
    impulse: Vec3,
    /// The contact on the walker and the closing speed, or `None` for a reaction on the walker's support.
    impact: Option<(SurfaceHit, f32)>,
}

/// The impulses of this tick. Walkers move in parallel, so these are applied only after all have moved.
#[derive(Resource, Default)]
pub(crate) struct PushImpulses(ParallelQueue<PushImpulse>);

/// The body that takes the reaction to a walker's pushes: its carrier or, if that is ground so light that it would
/// skid away, the body that owns the dominant gravity field.
pub(crate) fn reaction_body(state: &WalkerState, gravity_body: Option<Entity>) -> Option<Entity> {
    let carrier =
        state.carrier.as_ref().filter(|it| it.coupling != Coupling::Friction { turns: false });
    carrier.map(|carrier| carrier.body).or(gravity_body)
}

/// The impulse in N·s between a walker of `mass` and a body with `inverse_mass` at the contact.
///
/// The part of the walker's speed up to `top_speed` counts as pushing, and gives an impulse of at most `max_push`.
/// Any speed beyond that, and a heavy body's speed toward the walker, count as an inelastic collision.
fn push_impulse(touch: &Touch, inverse_mass: f32, mass: f32, top_speed: f32, max_push: f32) -> f32 {
    let closing = touch.closing_speed().max(0.0);
    let own = touch.own_speed.clamp(0.0, closing);
    let incoming = if touch.priority == Priority::Heavy { closing - own } else { 0.0 };
    let collision = (incoming + (own - top_speed).max(0.0)) / (inverse_mass + mass.recip());
    (collision + max_push.min(own / inverse_mass)).min(closing / inverse_mass)
}

/// Pushes the bodies that the walker ran into. The collision stopped the walker, so it gets back as much speed as its
/// push gives the body. Returns whether the walker kicked any debris.
pub(crate) fn push_bodies(
    mover: &mut Mover,
    data: &WalkerDataItem,
    state: &WalkerState,
    bodies: &Bodies,
    impulses: &PushImpulses,
    seconds: f32,
) -> bool {
    let debris: SmallVec<[(Touch, f32); 2]> = mover.overlapping_debris().collect();
    if debris.is_empty() && mover.touches.is_empty() {
        return false;
    }
    let origin = mover.body.origin;
    let support = reaction_body(state, data.gravity.carrier);
    let apply = |touch: &Touch, point: Vec3, impulse: Vec3| {
        let mut on_walker = touch.surface;
        (on_walker.collider, on_walker.body) = (data.entity, data.entity);
        (on_walker.point, on_walker.normal) = (origin + on_walker.point, -on_walker.normal);
        let impact = Some((on_walker, touch.closing_speed()));
        for (body, impulse, impact) in
            [(Some(touch.surface.body), impulse, impact), (support, -impulse, None)]
        {
            let is_dynamic =
                |body: &Entity| bodies.get(*body).is_some_and(|it| it.kind.is_dynamic());
            if let Some(body) = body.filter(is_dynamic).filter(|_| impulse.is_finite()) {
                impulses.0.push(data.entity, PushImpulse { body, point, impulse, impact });
            }
        }
    };

    let (mass, top_speed) = (data.mass(), data.walker.run_speed.max(data.walker.walk_speed));
    let ground = mover.ground.map(|ground| ground.body);
    for touch in
        mover.touches.iter().filter(|it| ![support, ground].contains(&Some(it.surface.body)))
    {
        let (body, point) = (touch.surface.body, origin + touch.surface.point);
        let inverse_mass = bodies.inverse_effective_mass(body, point, touch.normal);
        // Pushing against a static body moves the walker's own support instead, as when pushing a raft off a wall.
        let is_static =
            bodies.get(body).is_some_and(|body| body.kind.is_static()) && ground.is_some();
        let support_inverse_mass = support
            .filter(|_| is_static)
            .map(|it| bodies.inverse_effective_mass(it, point, touch.normal));
        let moved_inverse_mass = support_inverse_mass.unwrap_or(inverse_mass);
        if moved_inverse_mass > 0.0 {
            let impulse = push_impulse(
                touch,
                moved_inverse_mass,
                mass,
                top_speed,
                data.walker.push_force * seconds,
            );
            apply(touch, point, -touch.normal * impulse);
            let lost = touch.own_speed + mover.velocity.dot(touch.normal);
            mover.velocity -= touch.normal * (impulse * inverse_mass).min(lost).max(0.0);
        }
    }
    for (touch, depth) in &debris {
        let closing = touch.closing_speed();
        let speed_gain = (DEBRIS_KICK_FACTOR * closing)
            .max(closing + (depth / seconds).min(MAX_DEBRIS_EJECTION_SPEED));
        if let Some(body) = bodies.get(touch.surface.body).filter(|_| speed_gain > 0.0) {
            apply(touch, body.center, -touch.normal * (speed_gain * body.mass));
        }
    }
    !debris.is_empty()
}

/// Applies the tick's impulses, and publishes them as impacts. A sleeping body is woken before the step, or it would
/// move a tick late.
pub(crate) fn apply_push_impulses(
    mut impulses: ResMut<PushImpulses>,
    mut bodies: Query<(Forces, Has<Sleeping>)>,
    mut impacts: ResMut<CharacterImpacts>,
    mut commands: Commands,
) {
    impacts.0.clear();
    for PushImpulse { body, point, impulse, impact } in impulses.0.drain() {
        if let Ok((mut forces, is_asleep)) = bodies.get_mut(body) {
            let velocity_before = forces.linear_velocity();
            impacts.0.extend(impact.map(|(by, speed)| CharacterImpact {
                body,
                by,
                speed,
                velocity_before,
            }));
            forces.apply_linear_impulse_at_point(impulse, point);
            if is_asleep && impulse != Vec3::ZERO {
                commands.queue_silenced(WakeBody(body));
            }
        }
    }
}
