//! The chase camera's settings.

use bevy::prelude::*;
use planetwalk_core::settings::{FRACTION, NON_NEGATIVE, slider};

use crate::{CameraOffset, CameraRig, CameraShake, body_cam::FIELD_OF_VIEW};

/// A camera that orbits what its [`CameraOf`](crate::CameraOf) names, keeps its up, and stays out of
/// walls. That may be a walker, a ship, a ball or any other entity. It orbits with that entity's `Look`,
/// if it has one.
///
/// It takes a [`CameraShake`], and the zoom of a [`CameraOffset`]. On a camera that has a
/// [`BodyCam`](crate::BodyCam) too, it takes over and the lens is off. So insert and remove it to blend
/// from one to the other.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_camera::*};
/// # let player = Entity::PLACEHOLDER;
/// let camera = (ChaseCam { distance: 6.0, ..default() }, CameraOf(player));
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(CameraRig, CameraShake, CameraOffset)]
pub struct ChaseCam {
    /// How far behind a walker's shoulders, or anything else's origin, it is in metres. Default: 4.
    #[reflect(@NON_NEGATIVE, @slider(15.0, "m"))]
    pub distance: f32,
    /// How far to the right and up it is, in metres. Default: 0.4 up.
    #[reflect(@slider(3.0, "m"))]
    pub offset: Vec2,
    /// The smoothing time in seconds with which it backs out after a wall pushed it in.
    /// Default: 0.25.
    #[reflect(@NON_NEGATIVE, @slider(2.0, "s"))]
    pub return_time: f32,
    /// The vertical field of view in radians. Default: 60°.
    #[reflect(@FIELD_OF_VIEW, @slider(130.0, "°"))]
    pub fov: f32,
    /// The smoothing time in seconds with which it follows a quick turn of up, as round a cube's
    /// edge. Slow turns and the look are followed at once. Default: 0.5.
    #[reflect(@NON_NEGATIVE, @slider(2.0, "s"))]
    pub turn_time: f32,
    /// The share of a low jump's height that it follows. Default: 0.2.
    #[reflect(@FRACTION)]
    pub jump_share: f32,
    /// The smoothing time in seconds with which it swings in behind the direction of travel, or `None`
    /// if it doesn't. That turns the `Look`, as a stick would. Default: `None`.
    #[reflect(@NON_NEGATIVE, @slider(5.0, "s"))]
    pub swing_time: Option<f32>,
    /// It looks past poles, rails and anything else that is thinner than this, in metres.
    /// Default: 0.35.
    #[reflect(@0.0..=100.0_f32, @slider(2.0, "m"))]
    pub ignored_width: f32,
    /// The seconds that a switch from or to a `BodyCam` takes. Default: 0.5.
    #[reflect(@NON_NEGATIVE, @slider(2.0, "s"))]
    pub blend_time: f32,
    /// Where its up and its heading come from, unless it follows a walker. Default: `Auto`.
    pub up: ChaseUp,
}

impl Default for ChaseCam {
    fn default() -> Self {
        Self {
            distance: 4.0,
            offset: Vec2::new(0.0, 0.4),
            return_time: 0.25,
            fov: 60.0_f32.to_radians(),
            turn_time: 0.5,
            jump_share: 0.2,
            swing_time: None,
            ignored_width: 0.35,
            blend_time: 0.5,
            up: ChaseUp::Auto,
        }
    }
}

/// How a [`ChaseCam`] stands behind something that is no walker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum ChaseUp {
    /// `Gravity` for a dynamic sphere, and `Target` for all else.
    Auto,
    /// It turns with its target, and looks along that one's −Z. For ships and cars.
    Target,
    /// It stands against gravity, and always swings in behind the travel. For what rolls or tumbles.
    Gravity,
}
