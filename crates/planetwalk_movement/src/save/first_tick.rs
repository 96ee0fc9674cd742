//! Finds a restored walker's ground in its first tick. Before then, a level that was spawned with the walker has no
//! colliders to query, no masses and no gravity.

use bevy::prelude::*;
use planetwalk_core::PhysicsStep;
use planetwalk_gravity::LocalGravity;

use super::format::{SavedFooting, SavedGrip, SavedRiding};
use crate::{
    WalkerQuery, WalkerState,
    avian_sync::state::Placement,
    limp::marker::LimpBody,
    platform::{
        attach::{Attachment, Platforms},
        coupling::Coupling,
    },
    stance::shape::BodyShape,
};

/// How far down to search for ground, in metres, if the walker was saved while grounded.
const GROUND_SEARCH_DISTANCE: f32 = 0.05;
/// How far down to search for a vehicle or a platform, in metres, if the walker was saved in a jump from one.
const PLATFORM_SEARCH_DISTANCE: f32 = 10.0;

/// Holds the parts of a save that can only be applied in the walker's first tick.
#[derive(Component)]
pub(crate) struct JustRestored {
    pub(super) riding: SavedRiding,
    pub(super) footing: SavedFooting,
}

/// For each walker that was just restored from a save, finds the ground under it and attaches it to its carrier (the
/// body that it moves with, such as a platform or a planet).
pub(crate) fn find_restored_ground(
    mut walkers: Query<(Entity, &JustRestored, &mut WalkerState, &BodyShape, &LocalGravity)>,
    limp: Query<(), With<LimpBody>>,
    query: WalkerQuery,
    platforms: Platforms,
    step: Res<PhysicsStep>,
    mut commands: Commands,
) {
    for (walker, &JustRestored { riding, footing }, mut state, shape, gravity) in &mut walkers {
        commands.entity(walker).try_remove::<JustRestored>();
        // The game has teleported or suspended the walker since it was restored.
        if state.sync.placement != Placement::Placed || state.suspension.is_some() {
            continue;
        }
        let coupling = match riding.grip {
            SavedGrip::Whole => Coupling::Full,
            SavedGrip::Upright => Coupling::Upright,
            SavedGrip::Raft => Coupling::Friction { turns: true },
            SavedGrip::Loose => Coupling::Friction { turns: false },
            SavedGrip::Centre => Coupling::CentreOfMass,
        };
        let below = |distance| query.footing(&query.body(walker)?, distance)?.ground;
        // A mode may have let the walker stand on steeper ground than its `max_slope` allows.
        let on_steep = || {
            let body = query.body(walker).filter(|_| state.control.mode.is_some())?;
            query.footing(&body.with_max_slope(f32::MAX), 2.0 * GROUND_SEARCH_DISTANCE)?.ground
        };
        state.contacts.ground = below(GROUND_SEARCH_DISTANCE)
            .or_else(on_steep)
            .filter(|_| footing.grounded)
            .map(|mut ground| {
                ground.point -= state.position;
                ground
            });
        state.contacts.above_foothold =
            state.contacts.ground.map_or(0.0, |_| footing.above_foothold);

        // If the saved carrier wasn't found, use the ground, or else a platform below, or else the planet. The saved
        // velocity is relative to that body.
        let known = state.carrier.take().map(|carrier| carrier.body);
        let body = known.or(state.contacts.ground.map(|ground| ground.body)).or_else(|| {
            let platform =
                below(PLATFORM_SEARCH_DISTANCE).filter(|_| coupling == Coupling::Upright);
            platform.map(|platform| platform.body).or(gravity.carrier)
        });
        // The game may have moved the carrier in this tick by writing its pose. The walker has followed that move
        // only if it was attached when it was restored, so otherwise apply the move now.
        let missed =
            body.filter(|_| known.is_none()).and_then(|it| platforms.external_moves.of_body(it));
        let missed = missed.map(|moved| moved.inverse_about(state.position));
        state.position -= missed.map_or(Vec3::ZERO, |inverse| inverse.translation.into());
        let attachment = body.map(|body| Attachment { body, coupling, is_locked: riding.held });
        platforms.attach(&mut state, shape, attachment, step.seconds, |_| false);
        let rotation = state.body_rotation();
        if let Some(carrier) = &mut state.carrier {
            carrier.restore_motion(rotation * riding.by_hand, rotation * riding.acceleration);
        }
        // Avian moves a limp walker, and was given its velocity before the carrier and its coupling were known.
        if limp.contains(walker) && state.requests.launch.is_none() {
            state.requests.launch = Some(state.velocity);
        }
    }
}
