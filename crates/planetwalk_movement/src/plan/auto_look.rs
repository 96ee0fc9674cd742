//! Makes a walker whose [`Look`] nobody sets, such as a simple NPC, look where it is told to walk.

use bevy::prelude::*;
use planetwalk_core::math::{smoothing_factor, wrap_angle};

use crate::{
    Look, MovementFrame, WalkIntent, Walker, WalkerState,
    stance::orientation::{LookOwner, Orientation},
    tick::end::TickEnd,
};

/// The longest time that Bevy simulates in one rendered frame, in seconds. Once a new walker is this old, the game has
/// had a frame in which to set its look.
const MAX_FRAME_TIME: f32 = 0.25;

/// Makes the game the owner of a walker's `Look` once the game writes to it, even if the value is unchanged. A
/// rollback doesn't count as such a write, and is recognised because it also writes `WalkerState`.
pub(crate) fn detect_look_writes(
    mut walkers: Query<(Ref<Look>, &mut WalkerState), Changed<Look>>,
    end: TickEnd,
) {
    for (look, mut state) in &mut walkers {
        if state.orientation.look_owner != LookOwner::Game
            && end.was_edited_since(&look)
            && !end.was_edited_since(&state)
        {
            state.orientation.look_owner = LookOwner::Game;
        }
    }
}

/// Turns a walker that owns its look toward the direction that it is told to walk in. The walker's frame is turned
/// instead of its `Look`, which only the game may write.
pub(crate) fn look_along_movement(
    orientation: &mut Orientation,
    intent: &WalkIntent,
    walker: &Walker,
    seconds: f32,
) {
    if let LookOwner::Undecided { age } = orientation.look_owner {
        orientation.look_owner = match age + seconds {
            age @ ..=MAX_FRAME_TIME => LookOwner::Undecided { age },
            _ => LookOwner::Walker { turned: 0.0 },
        };
    }
    let LookOwner::Walker { turned } = &mut orientation.look_owner else {
        return;
    };
    *turned = 0.0;
    let (MovementFrame::Toward(direction), true) = (intent.frame, intent.movement != Vec2::ZERO)
    else {
        return;
    };
    let local = orientation.frame.inverse() * direction.normalize_or_zero();
    // Without this tolerance, rounding errors would keep the walker turning for ever.
    let is_ahead = local.x.abs() <= -1e-4 * local.z;
    if is_ahead || local.xz().length_squared() < 1e-8 {
        return;
    }
    *turned = ops::atan2(-local.x, -local.z) * smoothing_factor(walker.movement_turn_time, seconds);
    orientation.frame = (orientation.frame * Quat::from_rotation_y(*turned)).normalize();
    orientation.body_yaw = wrap_angle(orientation.body_yaw - *turned);
}
