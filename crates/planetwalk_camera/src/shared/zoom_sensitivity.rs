//! Lowers a player's look sensitivity while their camera is zoomed in.

use bevy::prelude::*;
use planetwalk_movement::LookZoom;

use super::{
    camera_of::Cameras,
    offset::{CameraOffset, ZOOM_RANGE},
};

/// Copies a camera's zoom to its target's `LookZoom`, which divides the look sensitivity. Only the target's first
/// active camera counts, because a later one may render a scope or a mirror.
pub(crate) fn update_look_zoom(
    mut walkers: Query<(Option<&Cameras>, &mut LookZoom)>,
    offsets: Query<&CameraOffset>,
    #[cfg(feature = "render")] render_cameras: Query<&Camera>,
) {
    for (cameras, mut look_zoom) in &mut walkers {
        let cameras = cameras.into_iter().flat_map(Cameras::iter);
        #[cfg(feature = "render")]
        let cameras =
            cameras.filter(|it| render_cameras.get(*it).map_or(true, |camera| camera.is_active));
        let zoom = offsets.iter_many(cameras).next().map(|offset| offset.zoom);
        look_zoom.set_if_neq(LookZoom(zoom.filter(|it| ZOOM_RANGE.contains(it)).unwrap_or(1.0)));
    }
}
