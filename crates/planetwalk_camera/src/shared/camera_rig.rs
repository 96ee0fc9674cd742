//! What a camera is doing in this frame.

use bevy::prelude::*;

use crate::{focus::Focus, target::Target, walls::Sight};

/// What a [`BodyCam`](crate::BodyCam) or a [`ChaseCam`](crate::ChaseCam) is doing in this frame.
/// Either brings it along. It is up to date after
/// [`BodyCamSystems::Camera`](crate::BodyCamSystems::Camera), and until then tells of the picture that
/// the player sees.
#[derive(Component, Clone, Debug, Default)]
#[require(Transform)]
pub struct CameraRig {
    /// What the body or the chase camera asks for, until that is shown.
    pub(crate) wanted: Option<Framing>,
    pub(crate) framing: Option<Framing>,
    pub(crate) blend: Option<Blend>,
    pub(crate) follower: Option<Follower>,
}

impl CameraRig {
    /// How far the bob has lowered the camera, in metres.
    pub fn bob(&self) -> f32 {
        self.framing.map_or(0.0, |framing| framing.bob)
    }

    /// The vertical field of view before the lens, in radians, once the camera has a target.
    pub fn fov(&self) -> Option<f32> {
        self.framing.map(|framing| framing.fov)
    }

    /// The ray under the middle of the picture as it is drawn, with lag, bob and shake. Shoot along
    /// this to hit what a crosshair shows.
    ///
    /// It is ready for avian's queries: on moving ground, where colliders are ahead of what is drawn,
    /// so is its origin.
    ///
    /// ```
    /// # use {avian3d::prelude::*, bevy::prelude::*, planetwalk_camera::*};
    /// fn fire(camera: Single<(&CameraRig, &CameraOf)>, world: SpatialQuery) {
    ///     let others = SpatialQueryFilter::from_excluded_entities([camera.1.0]);
    ///     if let Some(ray) = camera.0.crosshair() {
    ///         let hit = world.cast_ray(ray.origin, ray.direction, 100.0, true, &others);
    ///     }
    /// }
    /// ```
    pub fn crosshair(&self) -> Option<Ray3d> {
        let Framing { pose, target, .. } = self.framing.as_ref()?;
        let direction = Dir3::new(pose.rotation * Vec3::NEG_Z).ok()?;
        Some(Ray3d::new(pose.translation + target.physics_offset, direction))
    }

    /// How far the camera is from its target's body, in metres, and zero inside it. Fade a model out
    /// as this gets small.
    pub fn target_distance(&self) -> Option<f32> {
        self.framing.map(|framing| framing.target.gap_to(framing.pose.translation).max(0.0))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Framing {
    pub pose: Transform,
    pub target: Target,
    pub viewpoint: Viewpoint,
    pub fov: f32,
    pub bob: f32,
    /// How much of the lens shows.
    pub lens: f32,
    /// Yaw and pitch in rad/s.
    #[cfg_attr(not(feature = "render"), expect(dead_code, reason = "only the lens reads it"))]
    pub turn_rate: Vec2,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Viewpoint {
    Body,
    Chase { blend_time: f32, sight: Sight },
}

/// The picture that a camera is leaving.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Blend {
    /// Relative to the target's shoulders and gaze, so that it goes on following those.
    pub pose: Transform,
    pub fov: f32,
    pub lens: f32,
    pub sight: Sight,
    pub age: f32,
    pub duration: f32,
}

/// What a body camera remembers. Its angles are yaw and pitch in the walker's frame, so being
/// carried, turned over or teleported never makes it swing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Follower {
    pub walker: Entity,
    pub look: Vec2,
    pub trail: Vec2,
    pub pace: f32,
    pub focus: Focus,
    pub clock: f32,
}
