//! What a walker does to the bodies that it runs into.
//!
//! It pushes where it touches, with its force at most. A body that runs into it, or that it is thrown
//! at, also gives or takes the momentum of a dead collision. Each impulse has its opposite on what the
//! walker is braced on, along the same line, so nobody drives a ship from inside.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{Bodies, CharacterImpact, CharacterImpacts, SurfaceHit};
use planetwalk_core::ParallelQueue;
use smallvec::SmallVec;

use crate::{
    WalkerState,
    carrier::Grip,
    mover::{Mover, Rank, Touch},
    setup::WalkerSetupItem,
    surroundings::Level,
};

/// Litter is kicked away this many times as fast as it was met.
const KICK: f32 = 1.2;
/// Litter that is inside a walker's feet leaves them at up to this speed, in m/s.
const CLEARING_SPEED: f32 = 1.0;

pub(crate) struct Impulse {
    body: Entity,
    point: Vec3,
    impulse: Vec3,
    /// The place on the walker and the closing speed, unless this is only a reaction.
    strike: Option<(SurfaceHit, f32)>,
}

/// Walkers move side by side, so what they do to others has to wait for them all.
#[derive(Resource, Default)]
pub(crate) struct Impulses(ParallelQueue<Impulse>);

/// What takes the reaction of a walker's pushes: its carrier or, if that would skid away, its world.
pub(crate) fn brace_of(state: &WalkerState, world: Option<Entity>) -> Option<Entity> {
    let carrier = state.carrier.as_ref().filter(|it| it.grip != Grip::Loose { turns: false });
    carrier.map(|carrier| carrier.body).or(world)
}

/// The impulse with which a walker of `mass` and `top_speed` meets something that has `mobility` there.
fn impulse_of(
    touch: &Touch,
    mobility: f32,
    (mass, top_speed): (f32, f32),
    most_effort: f32,
) -> f32 {
    let closing = (touch.own_speed + touch.other_speed).max(0.0);
    let own = touch.own_speed.clamp(0.0, closing);
    let shove = if touch.rank == Rank::Heavy { closing - own } else { 0.0 };
    let collision = (shove + (own - top_speed).max(0.0)) / (mobility + mass.recip());
    (collision + most_effort.min(own / mobility)).min(closing / mobility)
}

/// Pushes what the mover touched, and lets the walker keep the speed with which that gives way.
/// Returns whether it kicked any litter.
pub(crate) fn push(
    mover: &mut Mover,
    setup: &WalkerSetupItem,
    state: &WalkerState,
    level: &Level,
    impulses: &Impulses,
    seconds: f32,
) -> bool {
    let litter: SmallVec<[(Touch, f32); 2]> = mover.litter_underfoot().collect();
    if litter.is_empty() && mover.touches.is_empty() {
        return false;
    }
    let (bodies, origin): (&Bodies, _) = (&level.frames.bodies, mover.body.origin);
    let brace = brace_of(state, setup.gravity.carrier);
    let give = |touch: &Touch, point: Vec3, impulse: Vec3| {
        let mut place = touch.surface;
        (place.collider, place.body) = (setup.entity, setup.entity);
        (place.point, place.normal) = (origin + place.point, -place.normal);
        let strike = Some((place, touch.own_speed + touch.other_speed));
        for (body, impulse, strike) in
            [(Some(touch.surface.body), impulse, strike), (brace, -impulse, None)]
        {
            let is_dynamic =
                |body: &Entity| bodies.get(*body).is_some_and(|it| it.kind.is_dynamic());
            if let Some(body) = body.filter(is_dynamic).filter(|_| impulse.is_finite()) {
                impulses.0.push(setup.entity, Impulse { body, point, impulse, strike });
            }
        }
    };

    let own_speed = (setup.mass(), setup.walker.run_speed.max(setup.walker.walk_speed));
    let ground = mover.ground.map(|ground| ground.body);
    for touch in mover.touches.iter().filter(|it| ![brace, ground].contains(&Some(it.surface.body)))
    {
        let (body, point) = (touch.surface.body, origin + touch.surface.point);
        let mobility = bodies.inverse_effective_mass(body, point, touch.normal);
        // Against the level it pushes its raft off instead.
        let is_level =
            bodies.get(body).is_some_and(|body| body.kind.is_static()) && ground.is_some();
        let braced = brace
            .filter(|_| is_level)
            .map(|it| bodies.inverse_effective_mass(it, point, touch.normal));
        let moved = braced.unwrap_or(mobility);
        if moved > 0.0 {
            let impulse = impulse_of(touch, moved, own_speed, setup.walker.push_force * seconds);
            give(touch, point, -touch.normal * impulse);
            let lost = touch.own_speed + mover.velocity.dot(touch.normal);
            mover.velocity -= touch.normal * (impulse * mobility).min(lost).max(0.0);
        }
    }
    for (touch, depth) in &litter {
        let closing = touch.own_speed + touch.other_speed;
        let gain = (KICK * closing).max(closing + (depth / seconds).min(CLEARING_SPEED));
        if let Some(body) = bodies.get(touch.surface.body).filter(|_| gain > 0.0) {
            give(touch, body.center, -touch.normal * (gain * body.mass));
        }
    }
    !litter.is_empty()
}

/// A sleeper must be awake before the step, or it would move a tick late.
pub(crate) fn apply_impulses(
    mut impulses: ResMut<Impulses>,
    mut bodies: Query<(Forces, Has<Sleeping>)>,
    mut strikes: ResMut<CharacterImpacts>,
    mut commands: Commands,
) {
    strikes.0.clear();
    for Impulse { body, point, impulse, strike } in impulses.0.drain() {
        if let Ok((mut forces, is_asleep)) = bodies.get_mut(body) {
            let velocity_before = forces.linear_velocity();
            strikes.0.extend(strike.map(|(by, speed)| CharacterImpact {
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
