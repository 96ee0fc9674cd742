//! Jumping.
//!
//! 1. [`buffering`] remembers a press of jump for a moment, so that one just before landing still counts.
//! 2. [`coyote_time`] allows a jump on the ground, and for a moment after walking off an edge. If a press is waiting
//!    then, the plan says to jump, though a mode or the game may overrule that.
//! 3. [`height`] decides how high the jump goes: it turns `Walker::jump_height` into a take-off speed.
//! 4. [`variable_height`] ends the rise early when the button is released (the jump cut).
//! 5. [`ballistic_flight`] decides whether the flight curves with the planet, or is ballistic.
//!
//! [`state`] has what these remember between ticks.

pub(crate) mod ballistic_flight;
pub(crate) mod buffering;
pub(crate) mod coyote_time;
pub(crate) mod height;
pub(crate) mod state;
pub(crate) mod variable_height;
