//! Detects from its motion whether a character has left the ground. A walker reports that itself, so this is only for
//! other characters.

/// A character takes off when it moves away from the ground faster than this, in m/s.
const TAKEOFF_SPEED: f32 = 0.5;
/// Up to this vertical speed, in m/s, an airborne character counts as neither rising nor falling.
const STILL_SPEED: f32 = 0.2;
/// A character that neither rises nor falls for this many seconds is hovering or has landed, and counts as grounded.
const STILL_TIME: f32 = 0.3;
/// A character has landed once it is within this many metres of the height that it took off from.
const LANDING_TOLERANCE: f32 = 0.01;

/// The state of a character while it is in the air.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Airborne {
    /// The character's height above the ground when it took off, in metres.
    takeoff_height: f32,
    /// For how many seconds the character has neither risen nor fallen.
    still_time: f32,
}

impl Airborne {
    /// Advances `state` by `seconds`, and returns `None` if the character is on the ground.
    ///
    /// `height` is the character's height above the ground, or `None` if no ground is in range. `rise` is how far the
    /// character moved away from the ground in those seconds. Both are in metres.
    pub fn update(
        state: Option<Self>,
        height: Option<f32>,
        rise: f32,
        seconds: f32,
    ) -> Option<Self> {
        let Some(height) = height else {
            let takeoff_height = state.map_or(0.0, |state| state.takeoff_height);
            return Some(Self { takeoff_height, still_time: 0.0 });
        };
        let Some(state) = state else {
            let takes_off =
                rise > TAKEOFF_SPEED * seconds && seconds > 0.0 && height > LANDING_TOLERANCE;
            return takes_off.then_some(Self { takeoff_height: height - rise, still_time: 0.0 });
        };
        let is_still = rise.abs() <= STILL_SPEED * seconds;
        let still_time = if is_still { state.still_time + seconds } else { 0.0 };
        (height > state.takeoff_height + LANDING_TOLERANCE && still_time < STILL_TIME)
            .then_some(Self { still_time, ..state })
    }
}
