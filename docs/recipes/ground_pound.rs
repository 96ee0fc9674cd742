//! Crouch in mid-air stops the walker, slams it down, and throws back whoever is near the impact.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

pub const POUND: WalkMode = WalkMode::new("ground pound", 26);
const WIND_UP: f32 = 0.25;
const SPEED: f32 = 25.0;
const SHOCK_RADIUS: f32 = 3.0;
const SHOCK_SPEED: f32 = 4.0;

#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct GroundPound {
    was_crouching: bool,
    elapsed: f32,
}

pub fn plugin(app: &mut App) {
    app.add_systems(FixedPostUpdate, pound.in_set(WalkerSystems::Modes));
    app.add_observer(shock_wave);
    app.roll_back::<GroundPound>(RollbackRole::Shared);
}

fn pound(
    mut walkers: Query<(&mut GroundPound, &mut WalkPlan, &WalkIntent, &WalkerState, &WalkerMotion)>,
) {
    for (mut pound, mut plan, intent, state, motion) in &mut walkers {
        // Crouch may also have ended another mode, such as a ledge hang.
        let starts = intent.crouch && !pound.was_crouching && plan.previous_mode().is_none();
        pound.was_crouching = intent.crouch;
        // A slope that is too steep to land on counts as a wall, and ends the pound too.
        let continues = plan.previous_mode() == Some(POUND) && motion.wall.is_none();
        if (starts || continues) && !motion.is_grounded() && plan.claim(POUND) {
            pound.elapsed = if continues { pound.elapsed + plan.seconds } else { 0.0 };
            plan.velocity = if pound.elapsed < WIND_UP { Vec3::ZERO } else { -state.up() * SPEED };
            plan.gravity = false;
            plan.consume_jump();
        }
    }
}

fn shock_wave(
    landed: On<Landed>,
    motions: Query<&WalkerMotion>,
    mut walkers: Query<(Entity, &Position, &mut WalkerState)>,
) {
    if motions.get(landed.entity).is_ok_and(|motion| motion.mode == Some(POUND)) {
        for (walker, position, mut state) in &mut walkers {
            let offset = position.0 - landed.ground.point;
            if walker != landed.entity && offset.length() < SHOCK_RADIUS {
                let up = state.up();
                let away = offset.reject_from_normalized(up).normalize_or_zero();
                state.knock_back((away + up) * SHOCK_SPEED);
            }
        }
    }
}
