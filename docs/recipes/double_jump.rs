//! A second jump in mid-air.

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct DoubleJump {
    used: bool,
}

pub fn plugin(app: &mut App) {
    app.add_systems(FixedPostUpdate, double_jump.in_set(WalkerSystems::CustomMoves));
    app.roll_back::<DoubleJump>(RollbackRole::Shared);
}

fn double_jump(mut walkers: Query<(&mut DoubleJump, &mut WalkPlan, &WalkerMotion)>) {
    for (mut double_jump, mut plan, motion) in &mut walkers {
        if motion.is_grounded() {
            double_jump.used = false;
        }
        // `plan.jump` is already set for a jump from the ground, or within coyote time.
        // A mode, such as swimming, has its own use for the button.
        if plan.jump_pressed && !plan.jump && plan.mode().is_none() && !double_jump.used {
            plan.jump = true;
            double_jump.used = true;
        }
    }
}
