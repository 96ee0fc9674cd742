//! Copies a walker's velocity and pose to avian's components.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{avian_compat::ExternalEdits, moves::MoveRecord};
use planetwalk_core::{ParallelQueue, PhysicsStep, par_for_each_cheap};

use super::state::MAX_NUDGE;
use crate::{
    WalkerMotion, WalkerState, tick::report::TickReport, walker::settings::SimulatedWalker,
};

/// A walker's AABB needs updating if the walker ends the tick further than this, in metres, from where avian's step
/// put it.
const AABB_TOLERANCE: f32 = 0.02;

/// The walker's world-space velocity as avian should see it. It includes the carrier's simulated velocity, but not
/// any motion that comes from the game writing the carrier's pose.
fn world_velocity(state: &WalkerState) -> Vec3 {
    state.achieved_velocity
        + state.carrier.as_ref().map_or(Vec3::ZERO, |carrier| carrier.velocity())
}

/// Writes each walker's real velocity to `LinearVelocity`, so that avian's solver neither crushes a body that blocks
/// the walker nor leaves the walker behind on moving ground.
pub(crate) fn write_velocities(
    mut walkers: Query<(&mut WalkerState, &mut LinearVelocity), SimulatedWalker>,
) {
    for (mut state, mut velocity) in &mut walkers {
        state.sync.written_velocity = world_velocity(&state);
        velocity.set_if_neq(LinearVelocity(state.sync.written_velocity));
    }
}

/// After avian's step, overwrites each walker's `Position` and `Rotation` with the pose in its `WalkerState`, and
/// publishes its [`WalkerMotion`].
pub(crate) fn write_poses(
    mut walkers: Query<
        (Entity, &mut WalkerState, &TickReport, (&mut Position, &mut Rotation), &mut WalkerMotion),
        SimulatedWalker,
    >,
    step: Res<PhysicsStep>,
    edits: ExternalEdits,
    mut moves: ResMut<MoveRecord>,
    mut displaced_walkers: Local<ParallelQueue<Entity>>,
) {
    let displaced = &*displaced_walkers;
    par_for_each_cheap(
        &mut walkers,
        || (),
        |(), walker| {
            let (entity, mut state, report, (position, rotation), mut motion) = walker;
            // An observer of avian's collision events runs inside the step, and may have teleported the walker, as a
            // portal does. That shows as a position far from the path that the step integrated.
            let stepped = Segment3d::new(Vec3::ZERO, state.sync.written_velocity * step.seconds);
            let written = position.0 - report.start;
            if written.distance_squared(stepped.point2()) > MAX_NUDGE * MAX_NUDGE
                && written.distance(stepped.closest_point(written))
                    > MAX_NUDGE + 1e-6 * position.length()
            {
                state.teleport(position.0);
            }
            if position.distance_squared(state.position) > AABB_TOLERANCE * AABB_TOLERANCE {
                displaced.push(entity, entity);
            }
            edits.set_as_stepped(position, Position(state.position));
            let body_rotation = state.body_rotation();
            edits.set_as_stepped(rotation, Rotation(body_rotation));
            motion.set_if_neq(WalkerMotion::with_rotation(&state, body_rotation));
        },
    );
    moves.displaced.extend(displaced_walkers.drain());
}
