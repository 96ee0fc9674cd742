//! Three jumps in quick succession, each higher than the last.

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

/// Multiples of the walker's `jump_height`.
const HEIGHTS: [f32; 3] = [1.0, 1.5, 2.5];
/// The chain breaks after this many seconds on the ground.
const WINDOW: f32 = 0.2;

#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct TripleJump {
    next: usize,
    ground_time: f32,
}

pub fn plugin(app: &mut App) {
    app.add_systems(FixedPostUpdate, triple_jump.in_set(WalkerSystems::CustomMoves));
    app.roll_back::<TripleJump>(RollbackRole::Shared);
}

fn triple_jump(mut walkers: Query<(&mut TripleJump, &mut WalkPlan, &Walker, &WalkerMotion)>) {
    for (mut chain, mut plan, walker, motion) in &mut walkers {
        if !motion.is_grounded() {
            continue;
        }
        chain.ground_time += plan.seconds;
        if plan.jump {
            let index = if chain.ground_time <= WINDOW { chain.next } else { 0 };
            plan.jump_height = Some(walker.jump_height * HEIGHTS[index]);
            *chain = TripleJump { next: (index + 1) % HEIGHTS.len(), ground_time: 0.0 };
        }
    }
}
