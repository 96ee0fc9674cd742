//! Turns a walker's frame to a new up without losing its heading.

use bevy::prelude::*;
use planetwalk_core::math::{angle_between, angle_of, arc, upright};

/// The frame turned toward `up` by at most `limit` radians, and whether it got there.
pub(crate) fn turn_upright(frame: Quat, heading_yaw: f32, up: Vec3, limit: f32) -> (Quat, bool) {
    let current = frame * Vec3::Y;
    let angle = angle_between(current, up);
    if angle < 1e-6 {
        return (frame, true);
    }
    // Carrying the frame along the shortest arc is what keeps a straight walk on a great circle.
    let carried = (arc(current, up) * frame).normalize();
    if angle <= limit.min(0.5) {
        return (carried, true);
    }
    // Over a large angle that arc may lead head over heels, so aim for the flattened heading.
    let yaw = Quat::from_rotation_y(heading_yaw);
    let forward = frame * yaw * Vec3::NEG_Z;
    let kept = upright(forward, up).filter(|_| forward.dot(up).abs() < 0.7);
    let target = kept.map_or(carried, |heading| heading * yaw.inverse());
    let remaining = angle_of(target * frame.inverse());
    if remaining <= limit {
        (target.normalize(), true)
    } else {
        (frame.slerp(target, limit / remaining).normalize(), false)
    }
}

#[cfg(test)]
mod tests {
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
