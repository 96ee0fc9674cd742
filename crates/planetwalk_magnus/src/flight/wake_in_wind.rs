//! Wakes sleeping balls when the wind may be strong enough to move them.

use avian3d::prelude::*;
use bevy::prelude::*;

use crate::{
    Air, BallFlight, CustomWind, PlanetAtmosphere,
    flight::{ball_query::BallQuery, scene::BallScene},
};

/// A ball wakes when the wind's drag exceeds this fraction of its rolling resistance. Without such a threshold, a game
/// that sets the wind in every tick would keep every ball awake.
const WAKE_DRAG_FRACTION: f32 = 0.5;

/// Wakes the balls that the wind may move. Checks only when the air has changed, or always if there is a
/// [`CustomWind`], which can change at any time.
pub(crate) fn wake_sleeping_balls(
    sleeping_balls: Query<(BallQuery, &BallFlight), With<Sleeping>>,
    air: Res<Air>,
    changed_atmospheres: Query<(), Changed<PlanetAtmosphere>>,
    custom_wind: Option<Res<CustomWind>>,
    mut removed_atmospheres: RemovedComponents<PlanetAtmosphere>,
    scene: BallScene,
    mut commands: Commands,
) {
    if removed_atmospheres.read().count() == 0
        && !air.is_changed()
        && changed_atmospheres.is_empty()
        && custom_wind.is_none()
    {
        return;
    }
    for (ball, flight) in &sleeping_balls {
        let Some((mut projectile, motion)) = ball.projectile(flight, &scene, 0.0) else {
            continue;
        };
        let conditions = scene.sample_conditions(&mut projectile, &motion, 0.0, 0.0);
        let properties = projectile.properties;
        let resistance = properties.settings.rolling_resistance * conditions.gravity.length();
        let drag = conditions.air_forces(&properties, Vec3::ZERO, Vec3::ZERO).drag;
        if drag.length() > WAKE_DRAG_FRACTION * resistance {
            commands.queue_silenced(WakeBody(ball.entity));
        }
    }
}
