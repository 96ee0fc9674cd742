//! Lowers a player's look sensitivity while their camera is zoomed in, and locks the yaw while it holds a heading.

use bevy::prelude::*;
use planetwalk_movement::{LookZoom, YawLock};

use super::{
    camera_of::Cameras,
    camera_rig::CameraRig,
    offset::{CameraOffset, ZOOM_RANGE},
};

/// Copies a camera's zoom to its target's `LookZoom`, which divides the look sensitivity. Only the target's first
/// active camera counts, because a later one may render a scope or a mirror.
pub(crate) fn update_look_zoom(
    mut walkers: Query<(Option<&Cameras>, &mut LookZoom, &mut YawLock)>,
    mut rigs: Query<&mut CameraRig>,
    offsets: Query<&CameraOffset>,
    #[cfg(feature = "render")] render_cameras: Query<&Camera>,
) {
    for (cameras, mut look_zoom, mut yaw_lock) in &mut walkers {
        let mut own_rigs = rigs.iter_many_mut(cameras.into_iter().flat_map(Cameras::iter));
        let mut is_locked = false;
        while let Some(mut rig) = own_rigs.fetch_next() {
            is_locked |= std::mem::take(&mut rig.bypass_change_detection().locks_heading);
        }
        yaw_lock.set_if_neq(YawLock(is_locked));
        let cameras = cameras.into_iter().flat_map(Cameras::iter);
        #[cfg(feature = "render")]
        let cameras =
            cameras.filter(|it| render_cameras.get(*it).map_or(true, |camera| camera.is_active));
        let zoom = offsets.iter_many(cameras).next().map(|offset| offset.zoom);
        look_zoom.set_if_neq(LookZoom(zoom.filter(|it| ZOOM_RANGE.contains(it)).unwrap_or(1.0)));
    }
}
