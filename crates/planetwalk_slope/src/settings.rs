//! The settings of slope alignment.

use avian3d::prelude::*;
use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use planetwalk_collision::CollisionCache;
use planetwalk_core::{
    Overlay,
    settings::{FRACTION, NON_NEGATIVE, QUARTER_TURN, ValidRange, slider},
};
use planetwalk_movement::model::{GroundAlignment, StanceSettings};
use smallvec::SmallVec;

use crate::SlopeFit;

/// The valid range of a length, in metres.
const SIZE_RANGE: ValidRange = 0.0..=1e4;
/// The valid range of a signed offset, in metres.
const OFFSET_RANGE: ValidRange = -1e4..=1e4;

/// Slope alignment: tilts a model with the ground, and raises or lowers it to keep its feet on the ground. The model
/// also slides or turns out of walls. Put this component on the visible child of something that moves; the parent is
/// not changed.
///
/// The tilt is overlaid on the child's `Transform` from `PostUpdate` to the end of the frame. Your systems and
/// animations never see it, so they can pose the child as they like.
///
/// The model's *owner* is its parent, or the walker or dynamic body further up that the parent is a part of. The tilt
/// turns the owner's +Y to the ground's normal, and keeps the heading of its −Z. The owner's own colliders don't count
/// as ground.
///
/// A setting out of range is clamped, and one that is not finite gets its default, with one warning.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_slope::*};
/// // A soldier stays upright while alive. Set the weight to 1 as it falls, and it settles onto the slope.
/// let soldier = SlopeAlign { weight: 0.0, ..SlopeAlign::triangle(1.8, 0.6) };
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_slope::align"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(Transform, SlopeFit, Overlay, CollisionCache, GroundAlignment)]
#[component(on_insert = publish_settings, on_remove = withdraw_settings)]
#[doc(alias = "slope alignment", alias = "ground alignment", alias = "align to surface normal")]
pub struct SlopeAlign {
    /// Where rays are cast to find the ground. Default: a single ray.
    pub probes: ProbeLayout,
    /// The fraction of the tilt and lift that is applied. A change is smoothed. Default: 1.
    #[reflect(@FRACTION)]
    pub weight: f32,
    /// The largest pitch of the model, in radians. Default: 50°.
    #[reflect(@QUARTER_TURN, @slider(90.0, "°"))]
    pub max_pitch: f32,
    /// The largest roll of the model, in radians. Default: 50°.
    #[reflect(@QUARTER_TURN, @slider(90.0, "°"))]
    pub max_roll: f32,
    /// The smoothing time of tilt, lift and weight, in seconds. Default: 0.1.
    #[reflect(@NON_NEGATIVE, @slider(1.0, "s"))]
    pub smoothing_time: f32,
    /// How far ground may be above or below the feet, in metres. With no ground in this range, the model counts as
    /// airborne and levels out. Default: 0.5.
    #[reflect(@SIZE_RANGE, @slider(2.0, "m"))]
    pub reach: f32,
    /// The highest step between the model's owner and a probe's hit, in metres. A higher step is a cliff or a wall, and
    /// the probe counts as a miss. A walker's own `step_height` is used if it is lower. Default: 0.35.
    #[reflect(@SIZE_RANGE, @slider(1.0, "m"))]
    pub step_height: f32,
    /// How far below the origin of the model's owner the feet are, in metres. Default: `None`, for the bottom of a
    /// walker's capsule or of another owner's colliders, or its origin if it has none.
    #[reflect(@OFFSET_RANGE, @slider(3.0, "m"))]
    pub feet_depth: Option<f32>,
    /// Whether to take the heading from the model's own −Z rather than the owner's. Use this for a model that turns
    /// independently of its owner. Default: false.
    pub own_heading: bool,
    /// The layers that count as ground, of those that the model's owner collides with. Default: all.
    pub layers: LayerMask,
}

impl Default for SlopeAlign {
    fn default() -> Self {
        // Leg IK probes with these same defaults on a model that has no `SlopeAlign`.
        let StanceSettings { max_distance, step_height, feet_depth, own_heading, layers } =
            default();
        Self {
            probes: ProbeLayout::Single,
            weight: 1.0,
            max_pitch: 50.0_f32.to_radians(),
            max_roll: 50.0_f32.to_radians(),
            smoothing_time: 0.1,
            reach: max_distance,
            step_height,
            feet_depth,
            own_heading,
            layers,
        }
    }
}

impl SlopeAlign {
    /// Creates settings with three probes, for a body that is large compared with the ground's triangles. Sizes are in
    /// metres.
    pub fn triangle(length: f32, width: f32) -> Self {
        Self { probes: ProbeLayout::Triangle { length, width }, ..default() }
    }

    /// Creates settings with one probe for each of four feet, which are `length` and `width` metres apart.
    pub fn quadruped(length: f32, width: f32) -> Self {
        Self { probes: ProbeLayout::Quadruped { length, width }, ..default() }
    }

    /// The settings that decide where the model's owner stands and what counts as ground.
    pub(crate) fn stance_settings(&self) -> StanceSettings {
        let Self { reach, step_height, feet_depth, own_heading, layers, .. } = *self;
        StanceSettings { max_distance: reach, step_height, feet_depth, own_heading, layers }
    }
}

/// Shares a new [`SlopeAlign`]'s settings with leg IK, even if no system of this crate runs before legs are posed.
fn publish_settings(mut world: DeferredWorld, context: HookContext) {
    let settings = world.get(context.entity).map(SlopeAlign::stance_settings);
    if let Some(mut alignment) = world.get_mut::<GroundAlignment>(context.entity) {
        alignment.settings = settings;
    }
}

/// Tells leg IK and locomotion that the model is no longer tilted. Bevy leaves required components behind on removal.
fn withdraw_settings(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut alignment) = world.get_mut::<GroundAlignment>(context.entity) {
        *alignment = default();
    }
}

/// Where a [`SlopeAlign`] model casts rays along gravity to find the ground. The points lie around the origin of the
/// model's owner (usually its parent), and scale with that entity.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_slope::align"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum ProbeLayout {
    /// One ray, whose hit normal gives the tilt. This suits a small body.
    Single,
    /// A plane through three probes: front, rear left and rear right.
    Triangle {
        /// The distance from the front probes to the rear probes, in metres.
        #[reflect(@SIZE_RANGE, @slider(5.0, "m"))]
        length: f32,
        /// The distance from the left probes to the right probes, in metres.
        #[reflect(@SIZE_RANGE, @slider(3.0, "m"))]
        width: f32,
    },
    /// One probe for each foot: front left, front right, rear left and rear right.
    Quadruped {
        /// The distance from the front probes to the rear probes, in metres.
        #[reflect(@SIZE_RANGE, @slider(5.0, "m"))]
        length: f32,
        /// The distance from the left probes to the right probes, in metres.
        #[reflect(@SIZE_RANGE, @slider(3.0, "m"))]
        width: f32,
    },
    /// Your own probe positions, in metres to the right (x) and forward (y). With an empty list the model stays level.
    Points(#[reflect(@OFFSET_RANGE)] Vec<Vec2>),
}

impl ProbeLayout {
    /// The points of the model's footprint that must stay out of walls, in metres to the right (x) and forward (y).
    pub(crate) fn outline(&self) -> SmallVec<[Vec2; 8]> {
        let Self::Triangle { length, width } = *self else {
            return self.points();
        };
        let corners = Self::Quadruped { length, width }.points();
        corners.into_iter().chain([0.5, -0.5].map(|end| Vec2::Y * end * length)).collect()
    }

    /// The probe positions, in metres to the right (x) and forward (y), before the owner's scale is applied.
    pub(crate) fn points(&self) -> SmallVec<[Vec2; 8]> {
        let scaled = |corners: &[Vec2], length: f32, width: f32| {
            corners.iter().map(|corner| 0.5 * corner * vec2(width, length)).collect()
        };
        let [rear_left, rear_right] = [vec2(-1.0, -1.0), vec2(1.0, -1.0)];
        match *self {
            Self::Single => SmallVec::from_slice(&[Vec2::ZERO]),
            Self::Triangle { length, width } => {
                scaled(&[Vec2::Y, rear_left, rear_right], length, width)
            }
            Self::Quadruped { length, width } => {
                scaled(&[-rear_right, -rear_left, rear_left, rear_right], length, width)
            }
            Self::Points(ref points) => SmallVec::from_slice(points),
        }
    }
}
