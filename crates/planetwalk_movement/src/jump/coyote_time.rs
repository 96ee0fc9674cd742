//! Coyote time: a walker can still jump for a moment after it has walked off an edge.

use super::state::JumpState;

/// Whether a press of jump makes the walker jump in this tick.
#[inline]
pub(crate) fn can_jump(jump: &JumpState, is_grounded: bool) -> bool {
    is_grounded || jump.coyote_left > 0.0
}

/// Refills the coyote timer after a move that ends supported, and otherwise runs it down.
///
/// A walker `is_supported` on the ground, and also when it is wedged between slopes that are too steep to stand on,
/// so that it can jump out. `was_grounded` is whether it stood on the ground when the move began.
#[inline]
pub(crate) fn update_coyote_time(
    jump: &mut JumpState,
    coyote_time: f32,
    is_supported: bool,
    was_grounded: bool,
    seconds: f32,
) {
    if is_supported {
        // Keep the timer above zero, so that a wedged walker can jump even if `coyote_time` is zero.
        jump.coyote_left = coyote_time.max(f32::MIN_POSITIVE);
    } else if !was_grounded || coyote_time == 0.0 {
        // The tick in which the walker leaves the edge doesn't count, unless there is no coyote time.
        jump.coyote_left -= seconds;
    }
}
