//! Rotation helpers that stay precise at tiny angles, and smoothing that is independent of the frame rate.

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

/// The same as `by * vector`, but faster for the identity, which most ground has as its rotation and as its spin.
#[inline]
pub fn rotated(by: Quat, vector: Vec3) -> Vec3 {
    if by == Quat::IDENTITY { vector } else { by * vector }
}

/// `rotation * Vec3::Y`, in a third of the time.
#[inline]
pub fn y_axis(rotation: Quat) -> Vec3 {
    let [x, y, z, w] = rotation.to_array();
    vec3(2.0 * (x * y - w * z), (w * w + y * y) - (x * x + z * z), 2.0 * (y * z + w * x))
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

/// Wraps an angle into the range −π to π.
#[inline]
pub fn wrap_angle(angle: f32) -> f32 {
    use std::f32::consts::TAU;
    if angle.abs() < 0.5 * TAU { angle } else { angle - TAU * (angle / TAU).round() }
}

/// The rotation whose +Y is `up` and whose −Z is the horizontal part of `forward`. `None` if `forward` is vertical.
#[inline]
pub fn upright_rotation(forward: Vec3, up: Vec3) -> Option<Quat> {
    let right = forward.cross(up);
    let right = (right.length_squared() > 1e-8).then(|| right.normalize())?;
    Some(Quat::from_mat3(&Mat3::from_cols(right, up, right.cross(up))).normalize())
}

/// The lerp factor for exponential smoothing over `elapsed` seconds.
///
/// The smoothed value covers 63 % of the distance to its target in `smoothing` seconds. If `smoothing` is zero, it
/// reaches the target at once.
#[inline]
pub fn smoothing_factor(smoothing: f32, elapsed: f32) -> f32 {
    if smoothing > 0.0 { -ops::exp_m1(-elapsed / smoothing) } else { 1.0 }
}

/// The offset of an exponentially smoothed value from its target, after `elapsed` seconds in which the target moved
/// steadily by `moved`. `lag` is the offset before.
pub fn lag_after<V: VectorSpace<Scalar = f32>>(
    lag: V,
    moved: V,
    smoothing: f32,
    elapsed: f32,
) -> V {
    let factor = smoothing_factor(smoothing, elapsed);
    let left_behind = if elapsed > 0.0 { smoothing * factor / elapsed } else { 1.0 - factor };
    lag * (1.0 - factor) - moved * left_behind
}

/// Converts a per-frame lerp factor, tuned at one frame rate, to the smoothing time in seconds that behaves the same
/// at every frame rate.
///
/// ```
/// # use planetwalk_core::math::smoothing_time;
/// assert!((smoothing_time(0.06, 60.0) - 0.27).abs() < 0.001);
/// ```
#[doc(alias("lerp factor", "damping"))]
pub fn smoothing_time(fraction_per_frame: f32, frames_per_second: f32) -> f32 {
    1.0 / (frames_per_second * ops::ln_1p(-fraction_per_frame.clamp(0.0, 1.0)).abs())
}

/// Advances a critically damped spring toward zero, in closed form, and returns its new offset and velocity. It lags
/// a steadily moving target by `smoothing` seconds.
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

/// Like [`damped_spring`], while the target moves steadily by `moved`. The offset is relative to the target, and the
/// velocity is absolute.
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

/// The smoothstep curve: rises from 0 to 1 as `fraction` does, with zero slope at both ends.
pub fn smooth_step(fraction: f32) -> f32 {
    EaseFunction::SmoothStep.sample_clamped(fraction)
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
    fn a_converted_fraction_closes_that_fraction_in_one_frame() {
        for fraction in [0.0, 0.005, 0.25, 1.0] {
            let factor = smoothing_factor(smoothing_time(fraction, 60.0), 1.0 / 60.0);
            assert!((factor - fraction).abs() < 1e-6, "{fraction}");
        }
    }
}
