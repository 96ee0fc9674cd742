//! The settings and the state of a jetpack.

use bevy::prelude::*;
use planetwalk_core::{
    relocation::{Relocate, Relocation},
    settings::{NON_NEGATIVE, POSITIVE, slider},
};
use planetwalk_movement::{MoveSave, SavedMove, WalkMode};

use crate::mode_priorities;

/// Lets a walker fly with a jetpack, and steer in zero gravity.
///
/// Hold jump to take off. Movement, jump and crouch then thrust along the body's three axes, and nothing slows the
/// walker but the [brake](planetwalk_movement::WalkIntent::brake). Away from the ground, looking up and down pitches
/// the whole body, and the lean input rolls it. Near the ground the walker turns upright.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_moves::jetpack"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(JetpackState)]
#[doc(alias("flight", "thruster", "6DOF"))]
pub struct Jetpack {
    /// The acceleration along each axis, in m/s². Default: 8.
    #[reflect(@NON_NEGATIVE, @slider(40.0, "m/s²"))]
    pub thrust: f32,
    /// Upward thrust and the brake also cancel gravity, up to this many m/s². Default: 12.
    #[reflect(@NON_NEGATIVE, @slider(40.0, "m/s²"))]
    pub lift: f32,
    /// Whether the walker can pitch and roll while it is away from the ground. Default: true.
    pub turns_freely: bool,
    /// How fast the walker rolls, in rad/s. Default: 100°/s.
    #[reflect(@NON_NEGATIVE, @slider(360.0, "°/s"))]
    pub roll_rate: f32,
    /// The smoothing time in seconds with which a roll starts and stops. Default: 0.15.
    #[reflect(@NON_NEGATIVE, @slider(1.0, "s"))]
    pub roll_time: f32,
    /// Within this many metres of the ground, the walker stays upright. Default: 4.
    #[reflect(@NON_NEGATIVE, @slider(30.0, "m"))]
    pub upright_height: f32,
    /// The angular acceleration with which the walker turns upright, in rad/s². Default: 500°/s².
    #[reflect(@POSITIVE, @slider(2000.0, "°/s²"))]
    pub righting: f32,
}

impl Default for Jetpack {
    fn default() -> Self {
        Self {
            thrust: 8.0,
            lift: 12.0,
            turns_freely: true,
            roll_rate: 100.0_f32.to_radians(),
            roll_time: 0.15,
            upright_height: 4.0,
            righting: 500.0_f32.to_radians(),
        }
    }
}

impl Jetpack {
    /// The mode of a walker that flies, from take-off to landing.
    pub const MODE: WalkMode = mode_priorities::JETPACK;
}

/// Makes the brake of a walker's [`Jetpack`] match the velocity of this rigid body. Without this component, or once that
/// body is gone, the brake matches the planet or other body whose gravity the walker is in.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_moves::jetpack"]
#[reflect(Component)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BrakeTarget(#[entities] pub Entity);

/// The current state of a walker's [`Jetpack`].
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[type_path = "planetwalk_moves::jetpack"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct JetpackState {
    /// The thrust in world space, in m/s². Use it for flames, sound and fuel.
    pub thrust: Vec3,
    /// How fast the walker is rolling to the right, in rad/s.
    pub roll_rate: f32,
    /// How fast the walker is turning upright, in rad/s.
    pub(super) righting_rate: f32,
}

impl SavedMove for JetpackState {
    const NAME: &str = "jetpack";

    fn from_version_1(save: &MoveSave) -> Option<Self> {
        let [roll_rate, righting_rate] = save.numbers[..].try_into().ok()?;
        Some(Self { roll_rate, righting_rate, thrust: Vec3::ZERO })
    }

    fn unsaved() -> Option<Self> {
        Some(default())
    }
}

impl SavedMove for BrakeTarget {
    const NAME: &str = "brake target";

    fn from_version_1(save: &MoveSave) -> Option<Self> {
        Some(Self(save.entity.unwrap_or(Entity::PLACEHOLDER)))
    }
}

impl Relocate for JetpackState {
    fn relocate(&mut self, by: &Relocation) {
        self.thrust = by.direction(self.thrust);
    }
}
