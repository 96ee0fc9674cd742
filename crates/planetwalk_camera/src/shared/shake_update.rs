//! Advances every camera's shake once per frame.

use bevy::prelude::*;

use super::shake::{CameraShake, DEFAULT_PEAK_TIME};
use crate::BodyCam;

/// Advances camera shake in game time, so that it freezes in a pause and slows down in slow motion.
pub(crate) fn advance_shakes(
    mut cameras: Query<(Option<&BodyCam>, &mut CameraShake)>,
    time: Res<Time<Virtual>>,
) {
    for (settings, mut shake) in &mut cameras {
        let peak_time = settings.map_or(DEFAULT_PEAK_TIME, |settings| settings.shake_time);
        shake.advance(peak_time, time.delta_secs(), time.elapsed());
    }
}
