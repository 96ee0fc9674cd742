//! Which way a walker stands and faces.

use bevy::prelude::*;
use planetwalk_core::math::{smoothing_factor, wrap_angle, y_axis};

/// The body finishes a turn at once when less than this many radians are left. Smoothing alone would never get there,
/// and the walker could never rest.
const MIN_TURN: f32 = 1e-5;

/// A walker's frame of reference, and how its body is turned in that frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Orientation {
    /// The rotation in world space that the look is measured in. Its +Y is the walker's up.
    pub frame: Quat,
    /// The body's yaw in `frame`, in radians to the left.
    pub body_yaw: f32,
    /// Whether a mode rotates the walker about any axis, instead of keeping it upright.
    pub turns_freely: bool,
    /// Whether the walker is still turning toward the up vector that gravity or a mode asks for.
    pub is_aligning: bool,
    /// The up vector that the game has set for the walker to turn to while there is no gravity.
    pub weightless_up: Option<Vec3>,
    pub look_owner: LookOwner,
}

/// Who decides where a walker looks.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum LookOwner {
    /// The walker is so new that the game may not have had a rendered frame in which to set its look.
    Undecided {
        /// The seconds for which the walker has been simulated.
        age: f32,
    },
    /// Nobody has set the look, so the walker looks where it is told to walk.
    Walker {
        /// How far the walker turned its frame to the left for that purpose in the latest tick, in radians.
        turned: f32,
    },
    /// The game or a player sets the look.
    Game,
}

impl Default for LookOwner {
    fn default() -> Self {
        Self::Undecided { age: 0.0 }
    }
}

impl Orientation {
    /// The walker's up, a unit vector.
    #[inline]
    pub fn up(&self) -> Vec3 {
        y_axis(self.frame)
    }

    /// The rotation of the walker's body in world space.
    #[inline]
    pub fn body_rotation(&self) -> Quat {
        self.frame * Quat::from_rotation_y(self.body_yaw)
    }

    /// Turns the body and the view to `rotation`. The frame is adjusted for that, so that `Look` needn't change.
    pub fn set_heading(&mut self, rotation: Quat, look_yaw: f32) {
        self.frame = (rotation * Quat::from_rotation_y(-look_yaw)).normalize();
        self.body_yaw = look_yaw;
    }

    /// Sets a new walker's orientation from its `rotation` in world space, which is `local` relative to its parent.
    ///
    /// A saved `Transform` already includes the yaw of the `Look` that was saved with it, so that yaw must not be
    /// applied twice. An identity rotation is assumed to include no yaw. Yaw that was added to the look after the
    /// rotation was written isn't part of the rotation either.
    pub fn apply_spawn_rotation(&mut self, rotation: Quat, local: Quat, look_yaw: f32) {
        let is_unchanged_since_spawn = self.body_rotation().abs_diff_eq(local, 1e-5);
        let included_yaw = if is_unchanged_since_spawn { self.body_yaw } else { look_yaw };
        self.frame = if included_yaw == 0.0 || local == Quat::IDENTITY {
            rotation
        } else {
            (rotation * Quat::from_rotation_y(-included_yaw)).normalize()
        };
        self.body_yaw = look_yaw;
    }

    /// Smooths the body's yaw toward `yaw`, which is in the walker's frame. Returns the angle turned.
    #[inline]
    pub fn turn_body_toward(&mut self, yaw: f32, smoothing_time: f32, seconds: f32) -> f32 {
        if yaw == self.body_yaw {
            return 0.0;
        }
        let remaining = wrap_angle(yaw - self.body_yaw);
        if remaining.abs() < MIN_TURN {
            self.body_yaw = yaw;
            return remaining;
        }
        let angle = remaining * smoothing_factor(smoothing_time, seconds);
        self.body_yaw = wrap_angle(self.body_yaw + angle);
        angle
    }
}
