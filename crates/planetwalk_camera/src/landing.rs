//! Shakes the cameras of a walker that lands.

use bevy::prelude::*;
use planetwalk_movement::Landed;

use crate::{BodyCam, CameraShake, Cameras, shake::Kick};

/// A harder landing than this, in m/s, shakes no more.
const HARDEST_LANDING: f32 = 15.0;

pub(crate) fn shake_on_landing(
    landed: On<Landed>,
    walkers: Query<&Cameras>,
    mut cameras: Query<(&BodyCam, &mut CameraShake)>,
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
