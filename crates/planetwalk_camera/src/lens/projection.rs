//! Writes the field of view and the near plane to the camera's `Projection`.

use bevy::prelude::*;

use crate::CameraRig;

/// Sets the field of view of each perspective camera. Also moves the near plane closer if its corners would stick out
/// of the camera's collision sphere, where they could clip into a wall. The near plane is never moved back out.
pub(super) fn update_projections(
    mut cameras: Query<(&CameraRig, &mut Projection), Changed<CameraRig>>,
) {
    for (rig, mut projection) in &mut cameras {
        let (Some(view), Projection::Perspective(old)) = (rig.view, &*projection) else {
            continue;
        };
        let half_height = ops::tan(0.5 * view.fov);
        // The distance from the camera to a corner of a near plane that is 1 m away.
        let corner = Vec3::new(half_height * old.aspect_ratio, half_height, 1.0).length();
        let near = old.near.min(view.target.camera_radius / corner);
        if (old.fov, old.near) != (view.fov, near) {
            let near_clip_plane = if near == old.near {
                old.near_clip_plane
            } else {
                Vec4::new(0.0, 0.0, -1.0, -near)
            };
            *projection =
                PerspectiveProjection { fov: view.fov, near, near_clip_plane, ..old.clone() }
                    .into();
        }
    }
}
