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
        let (up, plan) = (walker.state.up(), &mut *walker.plan);
        let dry_speed = plan.wanted_velocity.length();
        let wet_speed = dry_speed.min(swim_speed * plan.movement().length());
        let speed = dry_speed.lerp(
            wet_speed,
            f32::inverse_lerp(ANKLE_DEPTH_FRACTION, CHEST_DEPTH_FRACTION, immersion.share).min(1.0),
        );
        plan.wanted_velocity = plan.wanted_velocity.clamp_length_max(speed);
        // The planned velocity has already accelerated toward the speed on dry land, and braking would only cancel
        // that gain. So clamp the planned velocity as well as the wanted velocity.
        let (vertical, max_speed) =
            (up * plan.velocity.dot(up), speed.max(plan.coasting().length()));
        plan.velocity = vertical + (plan.velocity - vertical).clamp_length_max(max_speed);
    }
}
