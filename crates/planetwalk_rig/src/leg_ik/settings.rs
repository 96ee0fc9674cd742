//! The settings of a rig's legs.

use bevy::prelude::*;
use planetwalk_core::settings::{FRACTION, NON_NEGATIVE, slider};

use super::state::Legs;

/// Put on the model below a walker, this keeps its feet on the ground.
///
/// After animation each foot goes to its animated height over the real ground and turns to the slope, and the
/// hips are lowered as far as the legs need. It fades out in the air. With `Locomotion` on the same entity, a
/// planted foot also stays where it is.
///
/// The pose is laid over the bones from `PostUpdate` to the end of the frame, so your systems and animations never
/// see it. The model may be spawned later. Place it so that it looks right on level ground.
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
#[reflect(Component, Default, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(Transform, Legs)]
pub struct LegIk {
    /// The names of the foot bones. Default: none, for the limbs that end near the ground in the rest pose.
    #[reflect(ignore)]
    pub feet: Vec<String>,
    /// How much of the correction shows. A change eases in. Default: 1.
    #[reflect(@FRACTION)]
    pub weight: f32,
    /// How much of the slope a foot turns to. Default: 1.
    #[reflect(@FRACTION)]
    pub foot_turn: f32,
    /// The smoothing time in seconds over an edge, and into and out of the air. Default: 0.07.
    #[reflect(@NON_NEGATIVE, @slider(0.3, "s"))]
    pub smoothing_time: f32,
}

impl Default for LegIk {
    fn default() -> Self {
        Self { feet: Vec::new(), weight: 1.0, foot_turn: 1.0, smoothing_time: 0.07 }
    }
}

impl LegIk {
    /// For the legs that end in the bones of these names. Each needs two bones or more above it.
    pub fn feet(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { feet: names.into_iter().map(|name| name.as_ref().into()).collect(), ..default() }
    }
}
