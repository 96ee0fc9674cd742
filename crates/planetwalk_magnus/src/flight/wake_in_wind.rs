//! Wakes the balls that a change in the air can move.

use avian3d::prelude::*;
use bevy::prelude::*;

use crate::{Air, BallFlight, CustomWind, PlanetAtmosphere, setup::BallSetup, sweep::BallWorld};

pub(crate) fn wake_in_wind(
    sleepers: Query<(BallSetup, &BallFlight), With<Sleeping>>,
    (air, changed): (Res<Air>, Query<(), Changed<PlanetAtmosphere>>),
    gusts: Option<Res<CustomWind>>,
    mut removed: RemovedComponents<PlanetAtmosphere>,
    scene: BallWorld,
    mut commands: Commands,
) {
    if removed.read().count() == 0 && !air.is_changed() && changed.is_empty() && gusts.is_none() {
        return;
    }
    for (setup, flight) in &sleepers {
        let Some((mut projectile, motion)) = setup.projectile(flight, &scene, 0.0) else {
            continue;
        };
        let (medium, ball) = (scene.medium(&mut projectile, &motion, 0.0, 0.0), projectile.build);
        // Gusts that are set in every tick must not keep every ball awake.
        let resistance = ball.settings.rolling_resistance * medium.gravity.length();
        if medium.forces(&ball, Vec3::ZERO, Vec3::ZERO).drag.length() > 0.5 * resistance {
            commands.queue_silenced(WakeBody(setup.entity));
        }
    }
}
