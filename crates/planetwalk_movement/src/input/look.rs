//! Where a walker looks.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use planetwalk_core::math::wrap_angle;

use crate::{WalkerState, validity::finite_or_zero};

/// Where a walker looks, as yaw and pitch in its [frame](WalkerState::frame), which turns along with up. Input adds to
/// the look in every rendered frame, a game may set it at any time, and the simulation only reads it. Angles that are
/// not finite count as zero. The default is level and straight ahead.
///
/// Until a game or a player sets the look, a walker that is told to [`walk_toward`](crate::WalkIntent::walk_toward)
/// somewhere turns its frame to look in that direction.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// fn recoil(mut look: Single<&mut Look>) {
///     look.turn(0.0, 0.02);
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[type_path = "planetwalk_movement::look"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[doc(alias("view angles", "mouse look", "aim"))]
pub struct Look {
    /// Radians to the left.
    pub yaw: f32,
    /// Radians upward, at most a right angle either way.
    pub pitch: f32,
}

/// Marks a walker whose look is turned by input devices.
#[derive(Component, Default)]
pub(crate) struct DeviceDrivenLook;

/// The magnification of a walker's camera. Input devices turn the look more slowly by this factor.
#[derive(Component, Clone, Copy, PartialEq)]
#[require(YawLock)]
pub struct LookZoom(pub f32);

/// Whether a walker's camera keeps input devices from turning the look left and right.
#[derive(Component, Clone, Copy, Default, PartialEq)]
pub struct YawLock(pub bool);

impl Default for LookZoom {
    fn default() -> Self {
        Self(1.0)
    }
}

impl Look {
    /// Turns by radians to the left and upward.
    pub fn turn(&mut self, yaw: f32, pitch: f32) {
        let now = self.normalized();
        *self =
            Self { yaw: now.yaw + finite_or_zero(yaw), pitch: now.pitch + finite_or_zero(pitch) }
                .normalized();
    }

    /// Looks along a direction in world space. Straight up or down keeps the yaw, and zero changes nothing.
    pub fn face(&mut self, direction: Vec3, walker: &WalkerState) {
        let Some(local) = (walker.frame().inverse() * direction).try_normalize() else {
            return;
        };
        let horizontal = local.xz().length();
        self.pitch = ops::atan2(local.y, horizontal);
        if horizontal > 1e-5 {
            self.yaw = ops::atan2(-local.x, -local.z);
        }
    }

    /// Returns this look with finite angles, yaw within ±π and pitch within its limits.
    pub fn normalized(self) -> Self {
        Self {
            yaw: wrap_angle(finite_or_zero(self.yaw)),
            pitch: finite_or_zero(self.pitch).clamp(-FRAC_PI_2, FRAC_PI_2),
        }
    }

    /// The rotation from the walker's frame to its view, which looks along −Z.
    pub fn rotation(self) -> Quat {
        let Self { yaw, pitch } = self.normalized();
        Quat::from_rotation_y(yaw) * Quat::from_rotation_x(pitch)
    }
}
