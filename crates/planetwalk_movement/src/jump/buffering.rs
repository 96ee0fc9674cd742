//! Jump buffering: a press of jump waits a moment for the walker to land.

use bevy::prelude::*;

use super::state::JumpState;
use crate::{WalkIntent, WalkPlan};

/// Ages the buffered press, drops it after `buffer_time` seconds, and takes a new press from the intent. Returns
/// whether a press is waiting.
///
/// The intent is a `Mut` so that it is marked as changed only when it held a press.
#[inline]
pub(crate) fn buffer_jump_press(
    jump: &mut JumpState,
    intent: &mut Mut<WalkIntent>,
    buffer_time: f32,
    seconds: f32,
) -> bool {
    let age = jump.buffered_press_age.map(|age| age + seconds);
    jump.buffered_press_age = age.filter(|&age| age <= buffer_time);
    if intent.jump {
        intent.jump = false;
        jump.buffered_press_age = Some(0.0);
    }
    jump.buffered_press_age.is_some()
}

/// Forgets the buffered press if the final plan jumps, or if a mode has consumed the press.
#[inline]
pub(crate) fn clear_used_jump_press(jump: &mut JumpState, plan: &WalkPlan) {
    if plan.jump || !plan.jump_pressed {
        jump.buffered_press_age = None;
    }
}
