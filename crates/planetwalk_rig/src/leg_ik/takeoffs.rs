//! Tells leg IK when a model's walker leaves the ground or lands, and how it moves over the ground in between.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::Lineage;
use planetwalk_movement::WalkerMotion;

use super::foot_events::{FootEvent, FootEvents, GroundAnchor, GroundTravel};
use crate::clock::Clock;

/// Records where each model's walker stands in this tick, and queues a foot event if the walker has taken off or
/// landed.
pub(crate) fn queue_takeoffs_and_landings(
    mut models: Query<(Entity, &mut FootEvents)>,
    walkers: Query<(&WalkerMotion, &Position, &Rotation)>,
    bodies: Query<(&Position, &Rotation)>,
    parents: Query<&ChildOf>,
    clock: Clock,
) {
    for (model, mut events) in &mut models {
        let Some((motion, origin, heading)) =
            parents.lineage(model).find_map(|it| walkers.get(it).ok())
        else {
            continue;
        };
        let anchor = motion.ground.and_then(|ground| {
            let (position, rotation) = bodies.get(ground.body).ok()?;
            Some(GroundAnchor {
                body: ground.body,
                origin: rotation.0.inverse() * (origin.0 - position.0),
                rotation: rotation.0.inverse() * heading.0,
            })
        });
        let previous = std::mem::replace(&mut events.anchor, anchor);
        let travel = previous.filter(|_| anchor.is_some()).and_then(|previous| {
            let (position, rotation) = bodies.get(previous.body).ok()?;
            let displacement =
                heading.0.inverse() * (origin.0 - position.0 - rotation.0 * previous.origin);
            let front = (rotation.0 * previous.rotation).inverse() * heading.0 * Vec3::NEG_Z;
            let turn = ops::atan2(-front.x, -front.z);
            (displacement.is_finite() && turn.is_finite())
                .then_some(GroundTravel { displacement, turn })
        });
        events.travel = travel.unwrap_or_default();
        if previous.is_some() != anchor.is_some() {
            let event =
                FootEvent::Air { is_airborne: anchor.is_none(), anchor: previous.or(anchor) };
            // Time a take-off to the start of the tick (fraction 0), and a landing to its end (fraction 1).
            events.push(clock.render_time_at(f32::from(anchor.is_some())), event);
        }
    }
}
