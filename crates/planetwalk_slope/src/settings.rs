//! The settings of slope alignment.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::TriangleCache;
use planetwalk_core::{
    Overlay,
    settings::{FRACTION, NON_NEGATIVE, QUARTER_TURN, ValidRange, slider},
};
use smallvec::SmallVec;

use crate::SlopeFit;

const SIZE: ValidRange = 0.0..=1e4;
const OFFSET: ValidRange = -1e4..=1e4;

/// Put on the visible child of a moving thing, this tilts it with the ground and keeps its feet
/// on it. It also slides or turns clear of walls. Its parent stays as it is.
///
/// The tilt is laid over the child's `Transform` from `PostUpdate` to the end of the frame. Your
/// systems and animations never see it, so they can pose the child as they like.
///
/// The *owner* is the parent, or further up the walker or dynamic body that the parent is part of.
/// Its +Y is turned to the ground's normal, its −Z keeps its heading, and its own colliders are no
/// ground.
///
/// A setting out of range is clamped, and one that is not finite gets its default, with one warning.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_slope::*};
/// // Upright while it lives. Set the weight to 1 as it falls.
/// let soldier = SlopeAlign { weight: 0.0, ..SlopeAlign::triangle(1.8, 0.6) };
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(Transform, SlopeFit, Overlay, TriangleCache)]
pub struct SlopeAlign {
    /// Where it feels for the ground. Default: with one ray.
    pub probes: ProbeLayout,
    /// How much of the tilt and lift it takes. A change eases in. Default: 1.
    #[reflect(@FRACTION)]
    pub weight: f32,
    /// The most that it pitches, in radians. Default: 50°.
    #[reflect(@QUARTER_TURN, @slider(90.0, "°"))]
    pub max_pitch: f32,
    /// The most that it rolls, in radians. Default: 50°.
    #[reflect(@QUARTER_TURN, @slider(90.0, "°"))]
    pub max_roll: f32,
    /// The smoothing time of tilt, lift and weight, in seconds. Default: 0.1.
    #[reflect(@NON_NEGATIVE, @slider(1.0, "s"))]
    pub smoothing_time: f32,
    /// How far ground may be above or below the feet, in metres. Over that it is in the air.
    /// Default: 0.5.
    #[reflect(@SIZE, @slider(2.0, "m"))]
    pub reach: f32,
    /// Ground beyond a higher step than this, in metres, is a cliff or a wall, and a probe that
    /// finds it counts as a miss. A walker's own `step_height` holds if it is lower. Default: 0.35.
    #[reflect(@SIZE, @slider(1.0, "m"))]
    pub step_height: f32,
    /// How far below the owner's origin the feet are, in metres. Default: `None`, for the bottom
    /// of the owner's colliders, or its origin if it has none.
    #[reflect(@OFFSET, @slider(3.0, "m"))]
    pub feet_depth: Option<f32>,
    /// Take the heading from this entity's own −Z rather than the owner's, for a model that turns
    /// by itself. Default: false.
    pub own_heading: bool,
    /// The layers that count as ground, of those that the owner collides with. Default: all.
    pub layers: LayerMask,
}

impl Default for SlopeAlign {
    fn default() -> Self {
        Self {
            probes: ProbeLayout::Single,
            weight: 1.0,
            max_pitch: 50.0_f32.to_radians(),
            max_roll: 50.0_f32.to_radians(),
            smoothing_time: 0.1,
            reach: 0.5,
            step_height: 0.35,
            feet_depth: None,
            own_heading: false,
            layers: LayerMask::ALL,
        }
    }
}

impl SlopeAlign {
    /// For a body that is large against the ground's triangles. Sizes are in metres.
    pub fn triangle(length: f32, width: f32) -> Self {
        Self { probes: ProbeLayout::Triangle { length, width }, ..default() }
    }

    /// For four feet that are these metres apart.
    pub fn quadruped(length: f32, width: f32) -> Self {
        Self { probes: ProbeLayout::Quadruped { length, width }, ..default() }
    }
}

/// Where a [`SlopeAlign`] model feels for the ground, along gravity. The places lie round the
/// owner's origin and scale with the owner.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum ProbeLayout {
    /// One ray, and the normal that it hits. For a small body.
    Single,
    /// Three probes and their plane: front, rear left and rear right.
    Triangle {
        /// From front to rear, in metres.
        #[reflect(@SIZE, @slider(5.0, "m"))]
        length: f32,
        /// From left to right, in metres.
        #[reflect(@SIZE, @slider(3.0, "m"))]
        width: f32,
    },
    /// One for each foot: front left, front right, rear left and rear right.
    Quadruped {
        /// From front to rear, in metres.
        #[reflect(@SIZE, @slider(5.0, "m"))]
        length: f32,
        /// From left to right, in metres.
        #[reflect(@SIZE, @slider(3.0, "m"))]
        width: f32,
    },
    /// Your own places, in metres to the right (x) and forward (y). With none it stays level.
    Points(#[reflect(@OFFSET)] Vec<Vec2>),
}

impl ProbeLayout {
    /// The places that must be clear of walls.
    pub(crate) fn outline(&self) -> SmallVec<[Vec2; 8]> {
        let Self::Triangle { length, width } = *self else {
            return self.places();
        };
        let corners = Self::Quadruped { length, width }.places();
        corners.into_iter().chain([0.5, -0.5].map(|end| Vec2::Y * end * length)).collect()
    }

    pub(crate) fn places(&self) -> SmallVec<[Vec2; 8]> {
        let sized = |corners: &[Vec2], length: f32, width: f32| {
            corners.iter().map(|corner| 0.5 * corner * vec2(width, length)).collect()
        };
        let [rear_left, rear_right] = [vec2(-1.0, -1.0), vec2(1.0, -1.0)];
        match *self {
            Self::Single => SmallVec::from_slice(&[Vec2::ZERO]),
            Self::Triangle { length, width } => {
                sized(&[Vec2::Y, rear_left, rear_right], length, width)
            }
            Self::Quadruped { length, width } => {
                sized(&[-rear_right, -rear_left, rear_left, rear_right], length, width)
            }
            Self::Points(ref points) => SmallVec::from_slice(points),
        }
    }
}
