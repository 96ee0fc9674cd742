//! The third-person camera.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::{
    Solids, SolidsFilter,
    math::closed_share,
    settings::{NON_NEGATIVE, dial},
};
use planetwalk_movement::EasedPoses;

use crate::{
    CameraOf, CameraRig,
    body_cam::FIELD_OF_VIEW,
    rig::{Framing, clearance},
};

/// A camera that orbits its walker with the walker's look, keeps its up, and stays out of walls.
/// It suits a walker that faces its movement.
///
/// On a camera that has a [`BodyCam`](crate::BodyCam) too, it takes over and the lens is off. So
/// insert and remove it to switch between the two.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_camera::*};
/// # let player = Entity::PLACEHOLDER;
/// let camera = (ChaseCam { distance: 6.0, ..default() }, CameraOf(player));
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(CameraRig, Boom)]
pub struct ChaseCam {
    /// How far behind the walker's shoulders it is, in metres. Default: 4.
    #[reflect(@NON_NEGATIVE, @dial(15.0, "m"))]
    pub distance: f32,
    /// How far to the right and up it is, in metres. Default: 0.4 up.
    #[reflect(@dial(3.0, "m"))]
    pub offset: Vec2,
    /// The smoothing time in seconds with which it backs out after a wall pushed it in.
    /// Default: 0.25.
    #[reflect(@NON_NEGATIVE, @dial(2.0, "s"))]
    pub return_time: f32,
    /// The vertical field of view in radians. Default: 60°.
    #[reflect(@FIELD_OF_VIEW, @dial(130.0, "°"))]
    pub fov: f32,
}

impl Default for ChaseCam {
    fn default() -> Self {
        Self {
            distance: 4.0,
            offset: Vec2::new(0.0, 0.4),
            return_time: 0.25,
            fov: 60.0_f32.to_radians(),
        }
    }
}

/// The share of its length that a chase camera has lost to walls.
#[derive(Component, Default)]
pub(crate) struct Boom(f32);

pub(crate) fn pose_chase_cams(
    mut cameras: Query<(&ChaseCam, &CameraOf, &mut Boom, &mut CameraRig)>,
    layers: Query<&CollisionLayers>,
    poses: EasedPoses,
    solids: Solids,
    time: Res<Time<Real>>,
) {
    for (settings, &CameraOf(walker), mut boom, mut rig) in &mut cameras {
        let Some(pose) = poses.get(walker) else {
            continue;
        };
        let rotation = pose.gaze().normalize();
        let reach = rotation * settings.offset.extend(settings.distance);
        let filter = SolidsFilter::of(walker, layers.get(walker).ok());
        let blocked = 1.0
            - solids.free_share(
                pose.shoulders + pose.physics_offset,
                clearance(&pose),
                reach,
                &filter,
            );
        boom.0 = blocked
            .max(boom.0.lerp(blocked, closed_share(settings.return_time, time.delta_secs())));
        rig.cut_to(Framing {
            pose: Transform::from_translation(pose.shoulders + reach * (1.0 - boom.0))
                .with_rotation(rotation),
            walker: pose,
            fov: settings.fov,
            bob: 0.0,
            clearance: clearance(&pose),
            turn_rate: Vec2::ZERO,
        });
    }
}
