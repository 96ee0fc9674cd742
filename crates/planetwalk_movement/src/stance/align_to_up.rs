//! Turns a walker's frame to a new up vector without losing its heading.

use bevy::prelude::*;
use planetwalk_core::math::{angle_between, shortest_arc, upright_rotation, y_axis};

/// Up to this angle, in radians, the frame is simply rotated along the shortest arc.
const MAX_SHORTEST_ARC: f32 = 0.5;
/// The heading is too close to vertical to be kept if the absolute dot product of the forward vector and the new up
/// vector is this or more.
const MAX_HEADING_ALONG_UP: f32 = 0.7;

/// Rotates `frame` toward `up` by at most `max_angle` radians. Returns the new frame, and whether it is aligned.
#[inline]
pub(crate) fn align_to_up(frame: Quat, heading_yaw: f32, up: Vec3, max_angle: f32) -> (Quat, bool) {
    let current = y_axis(frame);
    // For a small angle, the chord is as accurate as the arc, and far cheaper.
    let chord = current.distance(up);
    let angle = if chord < 0.01 { chord } else { angle_between(current, up) };
    if angle < 1e-6 {
        return (frame, true);
    }
    // Parallel transport: rotating along the shortest arc keeps a straight walk on a great circle.
    let transported = (shortest_arc(current, up) * frame).normalize();
    if angle <= max_angle.min(MAX_SHORTEST_ARC) {
        return (transported, true);
    }
    // Over a large angle, the shortest arc may be a somersault that reverses the heading. So aim for the current
    // heading, projected onto the plane perpendicular to `up`, unless that heading is almost parallel to `up`.
    let yaw = Quat::from_rotation_y(heading_yaw);
    let forward = frame * yaw * Vec3::NEG_Z;
    let flattened =
        upright_rotation(forward, up).filter(|_| forward.dot(up).abs() < MAX_HEADING_ALONG_UP);
    let Some(heading) = flattened else {
        let fraction = (max_angle / angle).min(1.0);
        return (frame.slerp(transported, fraction).normalize(), fraction == 1.0);
    };
    // Pitch and roll shrink together, which leaves the heading unchanged at every step.
    let (_, pitch, roll) = (heading.inverse() * frame * yaw).to_euler(EulerRot::YXZ);
    let remaining = (1.0 - max_angle / ops::hypot(pitch, roll)).max(0.0);
    let tilt = Quat::from_rotation_x(pitch * remaining) * Quat::from_rotation_z(roll * remaining);
    ((heading * tilt * yaw.inverse()).normalize(), remaining == 0.0)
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
                    let (next, _) = align_to_up(frame, yaw, up, 0.1);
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
