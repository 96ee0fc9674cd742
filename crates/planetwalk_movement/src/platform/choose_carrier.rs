//! Chooses the body that carries a walker in the next tick.

use std::cell::LazyCell;

use bevy::prelude::*;
use planetwalk_collision::{BodyMotion, Solid};

use super::{attach::Attachment, coupling::Coupling};
use crate::{
    WalkerState,
    move_stage::{surroundings::CollisionWorld, walker_data::WalkerDataItem},
};

/// An airborne walker keeps moving with the platform that it left while that is at most this many metres below it.
const MAX_PLATFORM_DISTANCE: f32 = 100.0;
/// Two bodies whose velocities differ by less than this, in m/s, move along with each other, as a ship and its cargo do.
const MAX_SHARED_SPEED: f32 = 1.0;

/// Picks the first of these that exists:
///
/// 1. The body that a mode holds on to.
/// 2. The walker's ground.
/// 3. The firm body that the walker left, or that it is a descendant of, while that body is below it.
/// 4. The firm body below the walker, if that moves along with what the walker left.
/// 5. The `gravity_body`, which owns the dominant gravity field.
pub(crate) fn choose_carrier(
    state: &WalkerState,
    data: &WalkerDataItem,
    gravity_body: Option<Entity>,
    scene: &CollisionWorld,
    bodies: &mut impl FnMut(Entity) -> Option<BodyMotion>,
) -> Option<Attachment> {
    let (platforms, current) = (&scene.platforms, state.carrier.as_ref());
    if let Some(held) = current.filter(|it| Some(it.body) == data.plan.carrier) {
        return Some(held.into());
    }
    let mut coupling_with =
        |body| Some(platforms.coupling_with(body, &bodies(body)?, data.mass(), gravity_body));
    if let Some(ground) = state.contacts.ground {
        let coupling = coupling_with(ground.body)?;
        let is_locked = !matches!(coupling, Coupling::Friction { .. });
        return Some(Attachment { body: ground.body, coupling, is_locked });
    }
    let parent = platforms.parent_body(data.entity);
    // Loose props and other walkers are on the platform themselves, and don't hide it.
    let firm_below = LazyCell::new(|| {
        let down =
            Ray3d::new(state.position, (state.orientation.frame * Dir3::NEG_Y).fast_renormalize());
        let is_firm = |solid: &Solid| {
            platforms.bodies.get(solid.body).is_some_and(|body| {
                let coupling =
                    platforms.coupling_with(solid.body, &body, data.mass(), gravity_body);
                !matches!(coupling, Coupling::Friction { .. })
            })
        };
        let hit = scene.solids.cast_ray_among(down, MAX_PLATFORM_DISTANCE, &data.filter(), is_firm);
        hit.map(|hit| hit.body)
    });
    let is_carried = state.frame_velocity() != Vec3::ZERO;
    let moving_along = || {
        let left = current.filter(|it| is_carried && Some(it.body) != gravity_body)?;
        let below = firm_below.filter(|below| *below != left.body)?;
        let velocity =
            platforms.bodies.get(below).filter(BodyMotion::is_moving)?.velocity_at(state.position);
        (velocity.distance(state.frame_velocity()) < MAX_SHARED_SPEED).then_some(below)
    };
    let known = current.map(|it| it.body).into_iter().chain(parent);
    let platform = known.chain(std::iter::once_with(moving_along).flatten()).find(|&body| {
        // If neither the platform nor the planet moves, it doesn't matter which carries the walker, so skip the ray
        // cast.
        let matters = is_carried
            || platforms.is_moving(body)
            || gravity_body.is_some_and(|planet| platforms.is_moving(planet));
        matters
            && !data.plan.inertia
            && coupling_with(body) == Some(Coupling::Upright)
            && *firm_below == Some(body)
    });
    match platform {
        Some(body) => Some(Attachment {
            body,
            coupling: state.coupling_in_air(Coupling::Upright),
            is_locked: Some(body) == parent,
        }),
        None => gravity_body.map(|body| Attachment {
            body,
            coupling: state.coupling_in_air(Coupling::Full),
            is_locked: true,
        }),
    }
}
