//! Smooths the hips of a biped on stairs, so that they glide along the mean slope while its walker goes step by step.

use planetwalk_core::math::lag_after;

/// The smoothing time, in seconds.
const GLIDE_TIME: f32 = 0.1;
/// The hips are at most this far from where the feet would put them, in leg lengths.
const MAX_LAG: f32 = 0.12;

/// The state of that smoothing, in metres.
#[derive(Clone, Copy, Default)]
pub(super) struct HipGlide {
    /// How far the feet raised the body in the previous frame, measured from this frame's character space.
    rise: Option<f32>,
    lag: f32,
}

impl HipGlide {
    /// Takes into account that the character has risen by `height` more than the mean slope has.
    pub fn follow_character(&mut self, height: f32) {
        self.rise = self.rise.map(|rise| rise - height);
    }

    /// Advances by a frame of `seconds`, after which the feet raise the body by `rise`. Returns what to add to that.
    pub fn advance(&mut self, rise: f32, leg_length: f32, seconds: f32) -> f32 {
        let change = self.rise.replace(rise).map_or(0.0, |old| rise - old);
        let max_lag = MAX_LAG * leg_length;
        self.lag = lag_after(self.lag, change, GLIDE_TIME, seconds).min(max_lag).max(-max_lag);
        self.lag
    }
}
