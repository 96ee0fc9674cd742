//! Where a clip's root is at each time.

use bevy::prelude::*;
use planetwalk_core::settings::{FINITE, POSITIVE};

/// Where a clip's root has got to, as seen from where it began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RootKey {
    /// Metres to the right (x) and forward (y).
    pub travel: Vec2,
    /// Radians to the left.
    pub turn: f32,
}

impl RootKey {
    /// The move that leads from `earlier` to this, as seen from `earlier`.
    pub fn since(self, earlier: Self) -> Self {
        let travel = Rot2::radians(-earlier.turn) * (self.travel - earlier.travel);
        Self { travel, turn: self.turn - earlier.turn }
    }

    /// The same move in a frame whose +Y is up and whose −Z is forward.
    pub fn isometry(self) -> Isometry3d {
        Isometry3d::new(vec3(self.travel.x, 0.0, -self.travel.y), Quat::from_rotation_y(self.turn))
    }

    fn then(self, next: Self) -> Self {
        let travel = self.travel + Rot2::radians(self.turn) * next.travel;
        Self { travel, turn: self.turn + next.turn }
    }

    /// The same move made `laps` times, each from the end of the last.
    fn times(self, laps: f32) -> Self {
        let half = 0.5 * self.turn;
        let sine = ops::sin(half);
        let travel = if sine.abs() < 1e-4 {
            self.travel * laps
        } else {
            Rot2::radians((laps - 1.0) * half) * self.travel * (ops::sin(laps * half) / sine)
        };
        Self { travel, turn: self.turn * laps }
    }
}

/// The travel of an animation clip, for a [`RootMotion`](crate::RootMotion). It is plain numbers, so a
/// server needs no model.
///
/// ```
/// # use planetwalk_movement::*;
/// let lurch = RootCurve::forward(1.0, [0.0, 0.5, 0.6]).looped();
/// assert!((lurch.at(1.5).travel.y - 1.1).abs() < 1e-6);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RootCurve {
    pub(super) keys: Vec<RootKey>,
    seconds: f32,
    is_looped: bool,
}

impl RootCurve {
    /// A curve through keys that are evenly spaced over `seconds`. It needs two keys or more, and finite numbers.
    pub fn new(seconds: f32, keys: impl IntoIterator<Item = RootKey>) -> Self {
        Self { keys: keys.into_iter().collect(), seconds, is_looped: false }
    }

    /// The same for a clip that goes straight ahead, by these metres so far.
    pub fn forward(seconds: f32, metres: impl IntoIterator<Item = f32>) -> Self {
        let key = |metres| RootKey { travel: vec2(0.0, metres), turn: 0.0 };
        Self::new(seconds, metres.into_iter().map(key))
    }

    /// Has it start again from wherever it ends.
    pub fn looped(self) -> Self {
        Self { is_looped: true, ..self }
    }

    /// Whether it is [looped](Self::looped).
    pub fn is_looped(&self) -> bool {
        self.is_looped
    }

    /// Its length in seconds.
    pub fn seconds(&self) -> f32 {
        self.seconds
    }

    /// Where the root is at `time`. A looped curve goes on over any time, and another stays at its ends.
    pub fn at(&self, time: f32) -> RootKey {
        let [first, .., last] = self.keys[..] else {
            return default();
        };
        let (cycles, spans) = (time / self.seconds, self.keys.len() - 1);
        let laps = if self.is_looped { cycles.floor() } else { 0.0 };
        let place = (cycles - laps).clamp(0.0, 1.0) * spans as f32;
        let index = (place as usize).min(spans - 1);
        let (from, to, share) = (self.keys[index], self.keys[index + 1], place - index as f32);
        let key = RootKey {
            travel: from.travel.lerp(to.travel, share),
            turn: from.turn.lerp(to.turn, share),
        };
        last.since(first).times(laps).then(key.since(first))
    }

    pub(super) fn is_usable(&self) -> bool {
        let mut numbers = self.keys.iter().flat_map(|key| [key.travel.x, key.travel.y, key.turn]);
        self.keys.len() >= 2
            && POSITIVE.contains(&self.seconds)
            && numbers.all(|number| FINITE.contains(&number))
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::FRAC_PI_2;

    use super::*;

    #[test]
    fn a_looped_quarter_turn_goes_round_a_square() {
        let side = RootKey { travel: Vec2::Y, turn: FRAC_PI_2 };
        let curve = RootCurve::new(1.0, [default(), side]).looped();
        let places = [(1.0, 0.0, 1.0), (2.0, -1.0, 1.0), (3.5, -0.5, 0.0), (-1.0, -1.0, 0.0)];
        for (time, x, y) in places {
            assert!(curve.at(time).travel.distance(vec2(x, y)) < 1e-5, "{time}");
        }
    }
}
