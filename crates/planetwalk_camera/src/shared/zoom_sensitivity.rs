//! Slows a player's look while their camera is zoomed in.

use bevy::prelude::*;
use planetwalk_movement::LookZoom;

use crate::{CameraOffset, Cameras, body_cam::ZOOM};

/// The first camera that draws counts. A later one may be a scope's or a mirror's.
pub(crate) fn scale_looks(
    mut walkers: Query<(Option<&Cameras>, &mut LookZoom)>,
    offsets: Query<&CameraOffset>,
    #[cfg(feature = "render")] drawing: Query<&Camera>,
) {
    for (cameras, mut zoom) in &mut walkers {
        let cameras = cameras.into_iter().flat_map(Cameras::iter);
        #[cfg(feature = "render")]
        let cameras = cameras.filter(|it| drawing.get(*it).map_or(true, |camera| camera.is_active));
        let asked = offsets.iter_many(cameras).next().map(|offset| offset.zoom);
        zoom.set_if_neq(LookZoom(asked.filter(|zoom| ZOOM.contains(zoom)).unwrap_or(1.0)));
    }
}
