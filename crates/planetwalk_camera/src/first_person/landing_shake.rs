//! Shakes the body cameras of a walker that lands, and lets every shake die down.

use bevy::prelude::*;
use planetwalk_movement::Landed;

use crate::{
    BodyCam, CameraShake, Cameras, ChaseCam,
    shake::{Kick, USUAL_PEAK_TIME},
};

/// A harder landing than this, in m/s, shakes no more.
const HARDEST_LANDING: f32 = 15.0;

pub(crate) fn shake_on_landing(
    landed: On<Landed>,
    walkers: Query<&Cameras>,
    mut cameras: Query<(&BodyCam, &mut CameraShake), Without<ChaseCam>>,
    time: Res<Time>,
) {
    let impact = landed.impact_speed.min(HARDEST_LANDING);
    for camera in walkers.relationship_sources::<Cameras>(landed.entity) {
        if let Ok((settings, mut shake)) = cameras.get_mut(camera) {
            shake.add(Kick {
                turn: Vec3::NEG_X * (settings.landing_nod * impact),
                shift: Vec3::NEG_Y * (settings.landing_dip * impact),
                at: Some(time.elapsed()),
            });
        }
    }
}

pub(crate) fn advance_shakes(
    mut cameras: Query<(Option<&BodyCam>, &mut CameraShake)>,
    time: Res<Time<Virtual>>,
) {
    for (settings, mut shake) in &mut cameras {
        let peak_time = settings.map_or(USUAL_PEAK_TIME, |settings| settings.shake_time);
        shake.advance(peak_time, time.delta_secs(), time.elapsed());
    }
}
