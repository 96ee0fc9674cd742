//! Turns a walker's frame to a new up without losing its heading.

use bevy::prelude::*;
use planetwalk_core::math::{angle_between, shortest_arc, upright_rotation};

/// The frame turned toward `up` by at most `limit` radians, and whether it got there.
#[inline]
pub(crate) fn turn_upright(frame: Quat, heading_yaw: f32, up: Vec3, limit: f32) -> (Quat, bool) {
    let current = frame * Vec3::Y;
    // For a small angle the chord is as good, and far cheaper.
    let chord = current.distance(up);
    let angle = if chord < 0.01 { chord } else { angle_between(current, up) };
    if angle < 1e-6 {
        return (frame, true);
    }
    // Carrying the frame along the shortest arc is what keeps a straight walk on a great circle.
    let carried = (shortest_arc(current, up) * frame).normalize();
    if angle <= limit.min(0.5) {
        return (carried, true);
    }
    // Over a large angle that arc may lead head over heels, so aim for the flattened heading.
    let yaw = Quat::from_rotation_y(heading_yaw);
    let forward = frame * yaw * Vec3::NEG_Z;
    let kept = upright_rotation(forward, up).filter(|_| forward.dot(up).abs() < 0.7);
    let Some(heading) = kept else {
        let share = (limit / angle).min(1.0);
        return (frame.slerp(carried, share).normalize(), share == 1.0);
    };
    // Pitch and roll shrink together, which leaves the heading where it is at every step.
    let (_, pitch, roll) = (heading.inverse() * frame * yaw).to_euler(EulerRot::YXZ);
    let left = (1.0 - limit / ops::hypot(pitch, roll)).max(0.0);
    let tilt = Quat::from_rotation_x(pitch * left) * Quat::from_rotation_z(roll * left);
    ((heading * tilt * yaw.inverse()).normalize(), left == 0.0)
}

#[cfg(test)]
mod tests {
    use planetwalk_core::math::angle_of;

    use super::*;

    #[test]
    fn turning_nearly_or_wholly_upside_down_keeps_the_heading() {
        for tilt in [0.0, 0.02, -0.02, 0.5] {
            for yaw in [0.0, 1.0, -2.5] {
                let forward = Quat::from_rotation_y(yaw) * Vec3::NEG_Z;
                let up = (Vec3::NEG_Y + forward * tilt).normalize();
                let mut frame = Quat::IDENTITY;
                for _ in 0..40 {
                    let (next, _) = turn_upright(frame, yaw, up, 0.1);
                    assert!(angle_of(next * frame.inverse()) < 0.101);
                    frame = next;
                }
                assert!((frame * Vec3::Y).dot(up) > 0.9999);
                let flattened = forward.reject_from(up).normalize();
                assert!((frame * forward).dot(flattened) > 0.99, "{tilt} {yaw}");
            }
        }
    }
}
