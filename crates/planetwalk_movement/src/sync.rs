//! Passes poses and velocities between the walker's state and avian's components.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_transform_interpolation::{RotationEasingState, TranslationEasingState};
use planetwalk_core::math::angle_of;

use crate::{
    Look, Suspended, WalkerMotion, WalkerState,
    pose::PoseHistory,
    state::{Placement, usable},
};

/// A change of position by hand that is shorter than this keeps the walker on its ground.
const NUDGE: f32 = 0.25;
/// Avian passes a rotation through `Transform` and back with up to 0.1° of slack.
const ROTATION_SLACK: f32 = 0.003;

/// Takes in what the game did to a walker since the last tick.
pub(crate) fn take_in_changes(
    mut walkers: Query<
        (
            &mut WalkerState,
            &mut Position,
            &Rotation,
            &LinearVelocity,
            &Look,
            &mut PoseHistory,
            Option<(&mut TranslationEasingState, &mut RotationEasingState)>,
        ),
        Without<Suspended>,
    >,
) {
    for (mut state, mut position, rotation, velocity, look, mut history, easing) in &mut walkers {
        let state = &mut *state;
        let rotation = Vec4::from(rotation.0).try_normalize().map(Quat::from_vec4);
        let spawned = state.placement == Placement::Spawned;
        if spawned {
            state.frame = rotation.unwrap_or_default();
            state.body_yaw = look.normalized().yaw;
        } else if let Some(rotation) = rotation
            && angle_of(rotation * state.body_rotation().inverse()) > ROTATION_SLACK
        {
            state.head_along(rotation, look.normalized().yaw);
        }

        let moved_to = usable(position.0).unwrap_or(state.position);
        let moved = moved_to.distance(state.position);
        let arrival = match state.requests.teleport.take() {
            Some(destination) => Some((destination, true)),
            None if spawned => Some((moved_to, velocity.0 == Vec3::ZERO)),
            None if moved > NUDGE => {
                Some((moved_to, state.velocity == Vec3::ZERO || velocity.0 == Vec3::ZERO))
            }
            None => None,
        };
        let Some((destination, at_rest)) = arrival else {
            // A parent's transform rounds the position on its way back.
            if moved > 1e-5 + 4.0 * f32::EPSILON * moved_to.length() {
                state.displace(moved_to - state.position);
            }
            if velocity.0 != state.written_velocity && usable(velocity.0).is_some() {
                state.requests.launch = Some(velocity.0 - state.frame_velocity());
            }
            continue;
        };

        state.velocity = usable(velocity.0).filter(|_| !at_rest).unwrap_or_default();
        state.written_velocity = velocity.0;
        state.ballistic = !at_rest;
        state.position = destination;
        state.carrier = None;
        state.leave_ground();
        state.placement = Placement::Arrived { at_rest };
        position.set_if_neq(Position(destination));
        history.cut();
        if let Some((mut translation, mut rotation)) = easing {
            (translation.start, rotation.start) = (None, None);
        }
    }
}

/// Lets avian's solver see walkers move as they really do, so that it neither crushes what blocks
/// them nor leaves them behind on moving ground.
pub(crate) fn write_velocities(
    mut walkers: Query<(&mut WalkerState, &mut LinearVelocity), Without<Suspended>>,
) {
    for (mut state, mut velocity) in &mut walkers {
        let carried = state.carrier.map_or(Vec3::ZERO, |carrier| carrier.velocity);
        state.written_velocity = state.achieved_velocity + carried;
        velocity.set_if_neq(LinearVelocity(state.written_velocity));
    }
}

pub(crate) fn write_poses(
    mut walkers: Query<
        (&WalkerState, &mut Position, &mut Rotation, &mut WalkerMotion),
        Without<Suspended>,
    >,
) {
    for (state, position, rotation, mut motion) in &mut walkers {
        overwrite(position, Position(state.position));
        overwrite(rotation, Rotation(state.body_rotation()));
        motion.set_if_neq(state.publish());
    }
}

/// Avian ignores a game's edit of `Transform` if the pose was marked as changed after its step.
/// The step has marked every awake body already, so only a sleeper needs marking.
fn overwrite<T: PartialEq>(mut component: Mut<T>, value: T) {
    if component.is_changed() {
        *component.bypass_change_detection() = value;
    } else {
        component.set_if_neq(value);
    }
}
