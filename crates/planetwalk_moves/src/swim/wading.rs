//! Slows a walker that stands in water.

use bevy::prelude::*;

use super::components::Swim;
use crate::{
    Immersion,
    planned_walker::{ActiveWalker, PlannedWalker},
};

/// Water up to this fraction of a walker's height doesn't slow it.
const ANKLE_DEPTH_FRACTION: f32 = 0.1;
/// In water up to this fraction of its height or deeper, a walker is no faster than it swims.
const CHEST_DEPTH_FRACTION: f32 = 0.7;

/// Slows a walker on the ground gradually to its swimming speed, as the water rises from its ankles to its chest.
pub(crate) fn wade(mut walkers: Query<(PlannedWalker, &Swim, &Immersion), ActiveWalker>) {
    for (mut walker, settings, immersion) in &mut walkers {
        if immersion.share <= ANKLE_DEPTH_FRACTION || !walker.is_grounded() {
            continue;
        }
        let swim_speed = if walker.intent.run { settings.run_speed } else { settings.speed };
        let dry_speed = walker.plan.wanted_velocity.length();
        let wet_speed = swim_speed * walker.plan.movement().length();
        if wet_speed < dry_speed {
            let depth =
                f32::inverse_lerp(ANKLE_DEPTH_FRACTION, CHEST_DEPTH_FRACTION, immersion.share);
            walker.plan.speed_scale *= 1.0.lerp(wet_speed / dry_speed, depth.min(1.0));
        }
    }
}
