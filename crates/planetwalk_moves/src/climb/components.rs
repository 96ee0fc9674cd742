//! The settings and the state of climbing.

use bevy::prelude::*;
use planetwalk_core::settings::{NON_NEGATIVE, slider};
use planetwalk_movement::{MoveSave, SavedMove, WalkMode};

use super::input::ClimbLatch;
use crate::{PullUp, mode_priorities, planned_walker::MAX_GRAB_SPEED};

/// Marks a ladder or a wall that walkers with [`Climb`] can climb.
///
/// Put it on a collider, or on an ancestor of the collider. The collider can have any shape, and can be a `Sensor`.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[type_path = "planetwalk_moves::climb"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias("ladder"))]
pub struct Climbable;

/// Lets a walker climb ladders and anything else that is [`Climbable`], by walking into it.
///
/// Forward then climbs up, back climbs down, and jump leaps off. If the intent's movement isn't relative to the look
/// direction, moving toward the wall climbs up. The walker steps off at the top, at the bottom and onto a floor at
/// its side, and climbs down through a one-way floor.
///
/// A walker that steps off a roof or into a hatch takes hold of the ladder there. The input that took it there climbs down
/// for as long as it is held, even if that is forward.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_moves::climb"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(ClimbState, PullUp)]
#[doc(alias("ladder climbing"))]
pub struct Climb {
    /// The speed up and down, in m/s. Default: 2.5.
    #[reflect(@NON_NEGATIVE, @slider(8.0, "m/s"))]
    pub speed: f32,
    /// The sideways speed, in m/s. Default: 1.5.
    #[reflect(@NON_NEGATIVE, @slider(8.0, "m/s"))]
    pub side_speed: f32,
    /// How fast a jump takes the walker away from the wall, in m/s. Default: 4.
    #[reflect(@NON_NEGATIVE, @slider(12.0, "m/s"))]
    pub jump_speed: f32,
    /// The highest speed at which the walker catches hold, in m/s. A faster fall goes on. Default: 10.
    #[reflect(@NON_NEGATIVE, @slider(40.0, "m/s"))]
    pub max_grab_speed: f32,
}

impl Default for Climb {
    fn default() -> Self {
        Self { speed: 2.5, side_speed: 1.5, jump_speed: 4.0, max_grab_speed: MAX_GRAB_SPEED }
    }
}

impl Climb {
    /// The mode of a walker that climbs.
    pub const MODE: WalkMode = mode_priorities::CLIMB;
}

/// The current state of a walker's [`Climb`].
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[type_path = "planetwalk_moves::climb"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ClimbState {
    /// The collider that the walker is climbing.
    #[entities]
    pub on: Option<Entity>,
    /// The walker's speed to the right (x) and upward (y), in m/s.
    pub velocity: Vec2,
    /// The seconds until the walker can grab a surface again.
    pub(super) cooldown: f32,
    /// For this many more seconds, the walker counts as having just stepped off the ground.
    #[reflect(default)]
    pub(super) step_off_timer: f32,
    #[reflect(default)]
    pub(super) latch: Option<ClimbLatch>,
}

impl SavedMove for ClimbState {
    const NAME: &str = "climb";

    fn from_version_1(save: &MoveSave) -> Option<Self> {
        let [cooldown] = save.numbers[..].try_into().ok()?;
        Some(Self { cooldown, ..default() })
    }

    fn unsaved() -> Option<Self> {
        Some(default())
    }
}
