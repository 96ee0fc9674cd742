//! Where a clip's root is at each time.

use bevy::prelude::*;
use planetwalk_core::settings::{FINITE, POSITIVE};

/// A pose of a clip's root, relative to where the root began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[type_path = "planetwalk_movement::root::curve"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RootKey {
    /// Metres to the right (x) and forward (y).
    pub travel: Vec2,
    /// Radians to the left.
    pub turn: f32,
}

impl RootKey {
    /// The move from `earlier` to this key, in the local space of `earlier`.
    pub fn since(self, earlier: Self) -> Self {
        let travel = Rot2::radians(-earlier.turn) * (self.travel - earlier.travel);
        Self { travel, turn: self.turn - earlier.turn }
    }

    /// This move as an isometry in a space whose +Y is up and whose −Z is forward.
    pub fn isometry(self) -> Isometry3d {
        Isometry3d::new(vec3(self.travel.x, 0.0, -self.travel.y), Quat::from_rotation_y(self.turn))
    }

    /// This move followed by `next`, which starts where this one ends.
    fn then(self, next: Self) -> Self {
        let travel = self.travel + Rot2::radians(self.turn) * next.travel;
        Self { travel, turn: self.turn + next.turn }
    }

    /// This move made `loops` times, each from the end of the last. The sum is in closed form.
    fn repeated(self, loops: f32) -> Self {
        let half = 0.5 * self.turn;
        let sine = ops::sin(half);
        let travel = if sine.abs() < 1e-4 {
            self.travel * loops
        } else {
            Rot2::radians((loops - 1.0) * half) * self.travel * (ops::sin(loops * half) / sine)
        };
        Self { travel, turn: self.turn * loops }
    }
}

/// The root motion of an animation clip, for a [`RootMotion`](crate::RootMotion). A curve is plain numbers, so a server
/// needs no model.
///
/// ```
/// # use planetwalk_movement::*;
/// let lurch = RootCurve::forward(1.0, [0.0, 0.5, 0.6]).looped();
/// assert!((lurch.at(1.5).travel.y - 1.1).abs() < 1e-6);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
#[type_path = "planetwalk_movement::root::curve"]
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

    /// A curve for a clip that goes straight ahead, from the total `metres` covered at evenly spaced times.
    pub fn forward(seconds: f32, metres: impl IntoIterator<Item = f32>) -> Self {
        let key = |metres| RootKey { travel: vec2(0.0, metres), turn: 0.0 };
        Self::new(seconds, metres.into_iter().map(key))
    }

    /// Makes the curve repeat, each time from where it ended.
    pub fn looped(self) -> Self {
        Self { is_looped: true, ..self }
    }

    /// Multiplies the distances, for a character that is `factor` times as large.
    pub fn scaled(mut self, factor: f32) -> Self {
        self.keys.iter_mut().for_each(|key| key.travel *= factor);
        self
    }

    /// Whether the curve is [looped](Self::looped).
    pub fn is_looped(&self) -> bool {
        self.is_looped
    }

    /// The curve's length in seconds.
    pub fn seconds(&self) -> f32 {
        self.seconds
    }

    /// Where the root is at `time`. A looped curve goes on for any time, and any other is clamped to its ends.
    pub fn at(&self, time: f32) -> RootKey {
        let [first, .., last] = self.keys[..] else {
            return default();
        };
        let (cycles, spans) = (time / self.seconds, self.keys.len() - 1);
        let loops = if self.is_looped { cycles.floor() } else { 0.0 };
        let key_position = (cycles - loops).clamp(0.0, 1.0) * spans as f32;
        let index = (key_position as usize).min(spans - 1);
        let (from, to, fraction) =
            (self.keys[index], self.keys[index + 1], key_position - index as f32);
        let key = RootKey {
            travel: from.travel.lerp(to.travel, fraction),
            turn: from.turn.lerp(to.turn, fraction),
        };
        last.since(first).repeated(loops).then(key.since(first))
    }

    /// Whether the curve has two keys or more, a length above zero, and finite numbers.
    pub(super) fn is_valid(&self) -> bool {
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
