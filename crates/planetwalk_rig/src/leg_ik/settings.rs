//! The settings of leg IK.

use bevy::prelude::*;
use planetwalk_core::settings::{FRACTION, NON_NEGATIVE, slider};

use super::state::LegState;

/// Inverse kinematics (IK) for foot placement: keeps a model's feet on the ground. Put this component on the model
/// below a walker.
///
/// After animation, two-bone IK moves each foot to its animated height above the real ground and turns it to the slope.
/// The hips are lowered as far as the legs need. The effect fades out in the air. With `Locomotion` on the same entity
/// there is also foot locking: a planted foot stays where it came down.
///
/// The pose is overlaid on the bones from `PostUpdate` to the end of the frame, so your systems and animations never
/// see it. The model's bones may be spawned later. Position the model so that it looks right on level ground.
///
/// A setting out of range is clamped, and one that is not finite gets its default, with one warning.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_rig::*};
/// fn rig(mut commands: Commands, model: Entity) {
///     commands.entity(model).insert(LegIk::feet(["foot.L", "foot.R"]));
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_rig::legs::settings"]
#[reflect(Component, Default, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(Transform, LegState)]
#[doc(alias = "inverse kinematics", alias = "two-bone IK", alias = "foot IK")]
#[doc(alias = "foot placement", alias = "foot locking")]
pub struct LegIk {
    /// The names of the foot bones. Default: none, which selects the limbs that end near the ground in the rest pose.
    #[reflect(ignore)]
    pub feet: Vec<String>,
    /// The fraction of the IK correction that is applied. A change is smoothed. Default: 1.
    #[reflect(@FRACTION)]
    pub weight: f32,
    /// The fraction of the ground's slope that a foot rotates to match. Default: 1.
    #[reflect(@FRACTION)]
    pub foot_turn: f32,
    /// The smoothing time in seconds when a foot crosses an edge, and when the character takes off or lands. Default:
    /// 0.07.
    #[reflect(@NON_NEGATIVE, @slider(0.3, "s"))]
    pub smoothing_time: f32,
}

impl Default for LegIk {
    fn default() -> Self {
        Self { feet: Vec::new(), weight: 1.0, foot_turn: 1.0, smoothing_time: 0.07 }
    }
}

impl LegIk {
    /// Creates settings for the legs that end in the bones with these names. Each foot needs a thigh and a shin,
    /// though it needn't be their child.
    pub fn feet(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { feet: names.into_iter().map(|name| name.as_ref().into()).collect(), ..default() }
    }
}
