//! Air strafing and bunny hopping as in Quake. Give the walker an `air_control` of zero.

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

/// Input accelerates the walker until it has this speed along the input's direction, in m/s.
const WISH_SPEED: f32 = 1.0;
const ACCELERATION: f32 = 60.0;

#[derive(Component)]
pub struct AirStrafe;

pub fn plugin(app: &mut App) {
    app.add_systems(FixedPostUpdate, air_strafe.in_set(WalkerSystems::CustomMoves));
}

fn air_strafe(mut walkers: Query<(&mut WalkPlan, &WalkerMotion), With<AirStrafe>>) {
    for (mut plan, motion) in &mut walkers {
        if plan.jump {
            // A jump in the tick after a landing keeps all of its speed.
            plan.braking = false;
        } else if !motion.is_grounded() && plan.mode().is_none() {
            // The total speed has no limit, so turning into a strafe keeps adding to it.
            let wish = plan.movement().normalize_or_zero();
            let gain = (WISH_SPEED - plan.velocity.dot(wish)).min(ACCELERATION * plan.seconds);
            plan.velocity += wish * gain.max(0.0);
        }
    }
}
