//! The setting for which way a walker's body faces.

use bevy::prelude::*;

use crate::Look;

/// Which way a [`Walker`](crate::Walker)'s body faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[type_path = "planetwalk_movement::facing"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Facing {
    /// First-person: the body follows the [`Look`], and can strafe and walk backward.
    View,
    /// Third-person: the body turns toward the movement input, and accelerates straight ahead. Input with a length
    /// of 0.1 or less is ignored.
    Movement,
}

impl Facing {
    /// The yaw in the walker's frame that defines the walker's left and right.
    pub(crate) fn heading_yaw(self, look: Look, body_yaw: f32) -> f32 {
        match self {
            Self::View => look.normalized().yaw,
            Self::Movement => body_yaw,
        }
    }
}
