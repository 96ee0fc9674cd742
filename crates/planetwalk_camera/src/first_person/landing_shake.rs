//! Shakes the first-person cameras of a walker that lands.

use bevy::prelude::*;
use planetwalk_movement::Landed;

use crate::{BodyCam, CameraShake, Cameras, ChaseCam, shared::shake::Kick};

/// The impact speed, in m/s, above which a harder landing shakes the camera no more strongly.
const MAX_IMPACT_SPEED: f32 = 15.0;

/// Dips and pitches the camera down in proportion to the impact speed. Landings don't shake a third-person camera.
pub(crate) fn shake_on_landing(
    landed: On<Landed>,
    walkers: Query<&Cameras>,
    mut cameras: Query<(&BodyCam, &mut CameraShake), Without<ChaseCam>>,
    time: Res<Time>,
) {
    let impact = landed.impact_speed.min(MAX_IMPACT_SPEED);
    for camera in walkers.relationship_sources::<Cameras>(landed.entity) {
        if let Ok((settings, mut shake)) = cameras.get_mut(camera) {
            shake.add(Kick {
                rotation: Vec3::NEG_X * (settings.landing_nod * impact),
                translation: Vec3::NEG_Y * (settings.landing_dip * impact),
                start_time: Some(time.elapsed()),
            });
        }
    }
}
