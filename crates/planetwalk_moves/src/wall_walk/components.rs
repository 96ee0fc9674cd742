//! The settings and the state of magnetic boots.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::settings::{NON_NEGATIVE, POSITIVE, slider};
use planetwalk_movement::{MoveSave, SavedMove, WalkMode};

use crate::mode_priorities;

/// Magnetic boots: a walker's up vector follows the surface under it, through inside and outside corners, with or
/// without gravity.
///
/// After a jump the walker falls back to the surface, and crouch with jump lets go. A weightless walker is pulled
/// toward any surface that it comes near. The walker rounds corners at its `up_turn_rate`. The boots don't stick to
/// other walkers, or to bodies that the walker can push.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_moves::wall_walk"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(WallWalkState)]
#[doc(alias("magnetic boots", "surface walking"))]
pub struct WallWalk {
    /// The acceleration toward the surface, in m/s². Default: 9.81.
    #[reflect(@POSITIVE, @slider(40.0, "m/s²"))]
    pub pull: f32,
    /// The distance from which a surface attracts the walker, in metres. After a jump, the jump's height is added.
    /// Default: 1.
    #[reflect(@NON_NEGATIVE, @slider(5.0, "m"))]
    pub reach: f32,
    /// The boots stick to members of these collision layers. Default: all.
    pub layers: LayerMask,
}

impl Default for WallWalk {
    fn default() -> Self {
        Self { pull: 9.81, reach: 1.0, layers: LayerMask::ALL }
    }
}

impl WallWalk {
    /// The mode of a walker whose boots hold it to a surface, including during a jump.
    pub const MODE: WalkMode = mode_priorities::WALL_WALK;
}

/// The current state of a walker's [`WallWalk`].
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[type_path = "planetwalk_moves::wall_walk"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct WallWalkState {
    /// The collider that the boots stick to.
    #[entities]
    pub on: Option<Entity>,
    /// The seconds until the boots stick again, after the walker has let go.
    pub pause: f32,
}

impl SavedMove for WallWalkState {
    const NAME: &str = "wall walk";

    fn from_version_1(save: &MoveSave) -> Option<Self> {
        let [pause] = save.numbers[..].try_into().ok()?;
        Some(Self { pause, on: None })
    }

    fn unsaved() -> Option<Self> {
        Some(default())
    }
}
