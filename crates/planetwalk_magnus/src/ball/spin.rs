//! Sidespin, topspin and rifle spin, and their conversion to an angular velocity.

use bevy::prelude::*;
use planetwalk_core::settings::ValidRange;

/// The valid spin rates, in rad/s.
pub(crate) const SPIN_RANGE: ValidRange = -1e6..=1e6;

/// A ball's spin, relative to the launch direction and the local up direction. All rates are in rad/s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[type_path = "planetwalk_magnus::launch"]
#[reflect(Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Spin {
    /// Sidespin that curls the ball to the right, or if negative to the left. Default: 0.
    #[reflect(@SPIN_RANGE)]
    pub curl: f32,
    /// Topspin, which makes the ball dip. If negative, backspin. Default: 0.
    #[reflect(@SPIN_RANGE)]
    pub top: f32,
    /// Spin about the launch direction, clockwise as seen by the thrower. Default: 0.
    #[reflect(@SPIN_RANGE)]
    pub rifle: f32,
}

impl Spin {
    /// No spin.
    pub const NONE: Self = Self { curl: 0.0, top: 0.0, rifle: 0.0 };

    /// Sidespin that curls to the left.
    pub fn curl_left(rate: f32) -> Self {
        Self { curl: -rate, ..Self::NONE }
    }

    /// Sidespin that curls to the right.
    pub fn curl_right(rate: f32) -> Self {
        Self { curl: rate, ..Self::NONE }
    }

    /// Spin that makes the ball dip.
    pub fn topspin(rate: f32) -> Self {
        Self { top: rate, ..Self::NONE }
    }

    /// Spin that holds the ball up.
    pub fn backspin(rate: f32) -> Self {
        Self { top: -rate, ..Self::NONE }
    }

    /// The world-space angular velocity for a launch along `direction`. A launch straight up or down has no
    /// right-hand side, so an arbitrary horizontal direction is used for it.
    pub fn angular_velocity(self, direction: Dir3, up: Dir3) -> Vec3 {
        let right = direction.cross(*up);
        let right = if right.length_squared() > 1e-10 {
            right.normalize()
        } else {
            direction.any_orthonormal_vector()
        };
        direction.cross(right) * self.curl - right * self.top + direction * self.rifle
    }
}
