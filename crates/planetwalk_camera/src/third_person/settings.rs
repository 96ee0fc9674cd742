//! The third-person camera's settings.

use bevy::prelude::*;
use planetwalk_core::settings::{FRACTION, NON_NEGATIVE, slider};

use crate::{CameraOffset, CameraRig, CameraShake, shared::view::FOV_RANGE};

/// A third-person camera on a spring arm. It orbits the entity that its [`CameraOf`](crate::CameraOf) names, follows
/// that target's up direction, and moves in toward the target to stay out of walls. Needs `BodyCamPlugin`.
///
/// The target may be a walker, a ship, a ball or any other entity. If the target has a `Look`, its yaw and pitch turn
/// the camera around the target.
///
/// [`CameraShake`] and the zoom of [`CameraOffset`] apply to this camera too. On an entity that also has a
/// [`BodyCam`](crate::BodyCam), the `ChaseCam` takes over and lens effects are off. So insert and remove it to blend
/// between first and third person.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_camera::*};
/// # let player = Entity::PLACEHOLDER;
/// let camera = (ChaseCam { distance: 6.0, ..default() }, CameraOf(player));
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_camera::chase::settings"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(CameraRig, CameraShake, CameraOffset)]
#[doc(alias = "third-person camera", alias = "spring arm")]
#[doc(alias = "follow camera", alias = "orbit camera", alias = "camera boom")]
pub struct ChaseCam {
    /// The length of the spring arm: how far the camera is behind a walker's shoulders, or behind any other target's
    /// origin, in metres. Default: 4.
    #[reflect(@NON_NEGATIVE, @slider(15.0, "m"))]
    pub distance: f32,
    /// How far the camera is shifted right and up, in metres, as for an over-the-shoulder view. Default: 0.4 up.
    #[reflect(@slider(3.0, "m"))]
    pub offset: Vec2,
    /// The smoothing time in seconds with which the camera moves back out after a wall has pushed it in. Default: 0.25.
    #[reflect(@NON_NEGATIVE, @slider(2.0, "s"))]
    pub return_time: f32,
    /// The vertical field of view in radians. Default: 60°.
    #[reflect(@FOV_RANGE, @slider(130.0, "°"))]
    pub fov: f32,
    /// The smoothing time in seconds with which the camera follows a quick change of the up direction, as over the
    /// edge of a cube. Slow changes and the player's look are followed immediately. Default: 0.5.
    #[reflect(@NON_NEGATIVE, @slider(2.0, "s"))]
    pub turn_time: f32,
    /// The fraction of a low jump's height that the camera follows. It follows more of a high jump. Default: 0.2.
    #[reflect(@FRACTION)]
    pub jump_share: f32,
    /// The smoothing time in seconds with which the camera auto-rotates in behind the direction of travel, or `None`
    /// for no auto-rotation. This turns the target's `Look`, as a stick would. Default: `None`.
    #[reflect(@NON_NEGATIVE, @slider(5.0, "s"))]
    #[doc(alias = "auto-rotate")]
    pub swing_time: Option<f32>,
    /// Poles, rails and anything else thinner than this many metres don't push the camera in. Default: 0.35.
    #[reflect(@0.0..=100.0_f32, @slider(2.0, "m"))]
    pub ignored_width: f32,
    /// The seconds that the transition from or to a first-person `BodyCam` takes. Default: 0.5.
    #[reflect(@NON_NEGATIVE, @slider(2.0, "s"))]
    pub blend_time: f32,
    /// Where the camera's up direction and heading come from, if the target isn't a walker. Default: `Auto`.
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

/// Where a [`ChaseCam`] gets its up direction and heading from when its target isn't a walker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[type_path = "planetwalk_camera::chase::settings"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum ChaseUp {
    /// Uses `Gravity` for a dynamic sphere, and `Target` for everything else.
    Auto,
    /// The camera rotates with its target, and looks along the target's −Z. For ships and cars.
    Target,
    /// The camera stays upright in gravity, and always auto-rotates in behind the direction of travel. For targets
    /// that roll or tumble.
    Gravity,
}
