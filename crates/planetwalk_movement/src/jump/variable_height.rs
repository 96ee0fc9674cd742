//! Variable jump height (the jump cut): releasing the button ends the rise early.
//!
//! While the jump is cut, gravity is multiplied by `jump_height / min_jump_height`. That ends the rise smoothly, and a
//! jump that is cut from the start peaks at `min_jump_height`.

use super::state::JumpState;
use crate::Walker;

/// Returns the gravity multiplier for this tick, which is above 1 while the jump is cut. `speed_loss` is the upward
/// speed in m/s that plain gravity takes away in one tick.
///
/// The extra gravity removes only the jump's own speed, so it neither shortens a launch nor throws the walker down.
#[inline]
pub(crate) fn apply_jump_cut(
    jump: &mut JumpState,
    walker: &Walker,
    is_cut: bool,
    speed_loss: f32,
) -> f32 {
    let factor = if is_cut && jump.rise_speed > 0.0 {
        (walker.jump_height / walker.min_jump_height).min(jump.rise_speed / speed_loss).max(1.0)
    } else {
        1.0
    };
    jump.rise_speed = (jump.rise_speed - factor * speed_loss).max(0.0);
    factor
}
