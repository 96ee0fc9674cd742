//! Rotations and smoothing that hold at any angle and any frame rate.

use bevy::{math::VectorSpace, prelude::*};

/// The shortest rotation from one unit vector to another.
///
/// `Quat::from_rotation_arc` rounds turns under 0.04° to nothing, and that is a whole tick's turn
/// on a large planet.
#[inline]
pub fn shortest_arc(from: Vec3, to: Vec3) -> Quat {
    let halfway = from + to;
    if halfway.length_squared() < 1e-8 {
        return Quat::from_axis_angle(from.any_orthonormal_vector(), std::f32::consts::PI);
    }
    Quat::from_vec4(from.cross(halfway).extend(0.5 * halfway.length_squared())).normalize()
}

/// The angle between two vectors, precise also when it is tiny.
#[inline]
pub fn angle_between(a: Vec3, b: Vec3) -> f32 {
    ops::atan2(a.cross(b).length(), a.dot(b))
}

/// The angle of a rotation, precise also when it is tiny.
#[inline]
pub fn angle_of(rotation: Quat) -> f32 {
    2.0 * ops::atan2(rotation.xyz().length(), rotation.w.abs())
}

/// The same angle in the range −π to π.
#[inline]
pub fn wrap_angle(angle: f32) -> f32 {
    use std::f32::consts::TAU;
    if angle.abs() < 0.5 * TAU { angle } else { angle - TAU * (angle / TAU).round() }
}

/// The rotation whose +Y is `up` and whose −Z is `forward` flattened across it, if that leaves a
/// direction.
#[inline]
pub fn upright_rotation(forward: Vec3, up: Vec3) -> Option<Quat> {
    let right = forward.cross(up);
    let right = (right.length_squared() > 1e-8).then(|| right.normalize())?;
    Some(Quat::from_mat3(&Mat3::from_cols(right, up, right.cross(up))).normalize())
}

/// The share of a gap that a follower closes in `elapsed` seconds, when it closes 63 % in
/// `smoothing` seconds. A smoothing time of zero closes it all.
#[inline]
pub fn smoothing_factor(smoothing: f32, elapsed: f32) -> f32 {
    if smoothing > 0.0 { -ops::exp_m1(-elapsed / smoothing) } else { 1.0 }
}

/// A follower's offset from its target after `elapsed` seconds in which the target moved steadily
/// by `moved`.
pub fn lag_after<V: VectorSpace<Scalar = f32>>(
    trail: V,
    moved: V,
    smoothing: f32,
    elapsed: f32,
) -> V {
    let closed = smoothing_factor(smoothing, elapsed);
    let left_behind = if elapsed > 0.0 { smoothing * closed / elapsed } else { 1.0 - closed };
    trail * (1.0 - closed) - moved * left_behind
}

/// Converts "move this share of the way each frame", tuned at one frame rate, to the smoothing
/// time in seconds that behaves the same at every frame rate.
///
/// ```
/// # use planetwalk_core::math::smoothing_time;
/// assert!((smoothing_time(0.06, 60.0) - 0.27).abs() < 0.001);
/// ```
pub fn smoothing_time(share_per_frame: f32, frames_per_second: f32) -> f32 {
    1.0 / (frames_per_second * ops::ln_1p(-share_per_frame.clamp(0.0, 1.0)).abs())
}

/// Advances a critically damped spring that rests at zero, exactly. Takes and returns its offset
/// and velocity. Driven at a steady rate, it trails by `smoothing` seconds.
#[inline]
pub fn damped_spring<V: VectorSpace<Scalar = f32>>(
    offset: V,
    velocity: V,
    smoothing: f32,
    elapsed: f32,
) -> (V, V) {
    if smoothing < 1e-6 {
        return (V::ZERO, V::ZERO);
    }
    let rate = 2.0 / smoothing;
    let decay = ops::exp(-rate * elapsed);
    let drift = velocity + offset * rate;
    ((offset + drift * elapsed) * decay, (velocity - drift * (rate * elapsed)) * decay)
}

/// The same as [`damped_spring`] while the spring's rest moves steadily by `moved`. The offset is from that
/// rest, and the velocity is not.
pub fn damped_spring_following<V: VectorSpace<Scalar = f32>>(
    offset: V,
    velocity: V,
    moved: V,
    smoothing: f32,
    elapsed: f32,
) -> (V, V) {
    if elapsed <= 0.0 {
        return (offset, velocity);
    }
    let rate = moved / elapsed;
    let (offset, velocity) =
        damped_spring(offset + rate * smoothing, velocity - rate, smoothing, elapsed);
    (offset - rate * smoothing, velocity + rate)
}

/// Rises from 0 to 1 as `share` does, and is level at both ends.
pub fn smooth_step(share: f32) -> f32 {
    EaseFunction::SmoothStep.sample_clamped(share)
}

/// Moves `value` toward `target` by at most `step`.
#[inline]
pub fn move_toward(value: f32, target: f32, step: f32) -> f32 {
    value + (target - value).clamp(-step, step)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arc_keeps_tiny_turns_and_survives_half_turns() {
        let from = Vec3::new(1.0, 2.0, -3.0).normalize();
        for angle in [1e-5, 1e-3, 1.0, 3.1, std::f32::consts::PI] {
            let to = Quat::from_axis_angle(from.any_orthonormal_vector(), angle) * from;
            assert!(
                (shortest_arc(from, to) * from).distance(to) < 1e-5 * angle.max(0.1),
                "{angle}"
            );
        }
    }

    #[test]
    fn a_spring_ends_in_the_same_place_however_time_is_cut() {
        let whole = damped_spring(1.0, -2.0, 0.2, 0.3);
        let cut = (0..30).fold((1.0_f32, -2.0), |(x, v), _| damped_spring(x, v, 0.2, 0.01));
        assert!((whole.0 - cut.0).abs() < 1e-5 && (whole.1 - cut.1).abs() < 1e-4);
    }

    #[test]
    fn a_converted_share_closes_that_share_in_one_frame() {
        for share in [0.0, 0.005, 0.25, 1.0] {
            let closed = smoothing_factor(smoothing_time(share, 60.0), 1.0 / 60.0);
            assert!((closed - share).abs() < 1e-6, "{share}");
        }
    }
}
