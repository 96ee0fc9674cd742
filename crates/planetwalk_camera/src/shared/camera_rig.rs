//! The component that holds a camera's current view.

use bevy::prelude::*;
use planetwalk_core::relocation::{Relocate, Relocation};

use super::{view::CameraView, view_blend::ViewBlend};
use crate::first_person::state::BodyCamState;

/// The current view of a [`BodyCam`](crate::BodyCam) or a [`ChaseCam`](crate::ChaseCam): its crosshair ray, field of
/// view, head bob and distance from its target. Both cameras add this component themselves.
///
/// The rig is updated in [`BodyCamSystems::Camera`](crate::BodyCamSystems::Camera). Earlier in a frame, it describes
/// the previous frame, which is the picture that the player sees.
#[derive(Component, Clone, Debug, Default)]
#[require(Transform)]
pub struct CameraRig {
    /// The view that the first-person or third-person camera has requested in this frame, until it is applied.
    pub(crate) requested_view: Option<CameraView>,
    /// Whether a region has asked, since the target's input was last updated, that the player not turn this camera.
    pub(crate) locks_heading: bool,
    /// The view that is rendered, after blending. `None` until the camera has had a target.
    pub(crate) view: Option<CameraView>,
    pub(crate) blend: Option<ViewBlend>,
    /// The first-person camera's state. It is reset to `None` while the third-person camera is in use.
    pub(crate) body_cam_state: Option<BodyCamState>,
}

impl CameraRig {
    /// How far head bob has lowered the camera, in metres.
    pub fn bob(&self) -> f32 {
        self.view.map_or(0.0, |view| view.bob)
    }

    /// The vertical field of view in radians, before lens distortion. `None` until the camera has had a target.
    pub fn fov(&self) -> Option<f32> {
        self.view.map(|view| view.fov)
    }

    /// The ray through the centre of the rendered picture, including look lag, head bob and camera shake. Shoot along
    /// this ray to hit what a crosshair shows.
    ///
    /// The ray is ready for avian's spatial queries. On moving ground, colliders are ahead of where they are
    /// rendered, and the ray's origin is shifted by the same amount.
    ///
    /// ```
    /// # use {avian3d::prelude::*, bevy::prelude::*, planetwalk_camera::*};
    /// fn fire(camera: Single<(&CameraRig, &CameraOf)>, world: SpatialQuery) {
    ///     let (rig, &CameraOf(player)) = *camera;
    ///     let others = SpatialQueryFilter::from_excluded_entities([player]);
    ///     if let Some(ray) = rig.crosshair() {
    ///         let hit = world.cast_ray(ray.origin, ray.direction, 100.0, true, &others);
    ///     }
    /// }
    /// ```
    #[doc(alias = "aim ray")]
    pub fn crosshair(&self) -> Option<Ray3d> {
        let CameraView { pose, target, .. } = self.view.as_ref()?;
        let direction = Dir3::new(pose.rotation * Vec3::NEG_Z).ok()?;
        Some(Ray3d::new(pose.translation + target.physics_offset, direction))
    }

    /// The distance in metres from the camera to the surface of its target's body, or zero inside the body. Use it to
    /// fade out the target's model as the camera gets close.
    pub fn target_distance(&self) -> Option<f32> {
        self.view.map(|view| view.target.distance_to_surface(view.pose.translation).max(0.0))
    }
}

impl Relocate for CameraRig {
    fn relocate(&mut self, by: &Relocation) {
        if let Some(view) = &mut self.view {
            view.pose.relocate(by);
            view.target.relocate(by);
        }
    }

    fn subject(&self) -> Option<Entity> {
        self.view.map(|view| view.target.entity)
    }
}
