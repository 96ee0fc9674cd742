//! The backtracking line search that both aim solvers use, because a full Newton step can overshoot.

/// The fractions of a step that are tried, in order.
const STEP_FRACTIONS: [f32; 3] = [1.0, 0.4, 0.12];
/// A step is accepted only if it shrinks the miss to less than this fraction, so that a stalled search ends early.
const MAX_MISS_RATIO: f32 = 0.98;

/// Tries ever smaller fractions of a step, and returns the first result that improves enough on `miss_distance`.
///
/// `try_step` takes the fraction, and returns a result with its miss distance.
pub(super) fn backtrack<T>(miss_distance: f32, try_step: impl Fn(f32) -> (T, f32)) -> Option<T> {
    STEP_FRACTIONS.into_iter().find_map(|fraction| {
        let (result, new_distance) = try_step(fraction);
        (new_distance < MAX_MISS_RATIO * miss_distance).then_some(result)
    })
}
