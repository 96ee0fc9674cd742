//! F dashes a fixed distance, on the ground or in the air.

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

pub const DASH: WalkMode = WalkMode::new("dash", 25);
const DISTANCE: f32 = 4.0;
const SPEED: f32 = 20.0;
const COOLDOWN: f32 = 0.8;

#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct Dash {
    /// Set this to dash. It waits for the next tick, which may be several frames away.
    pub requested: bool,
    /// In the walker's own frame of reference, so that the dash curves round a planet.
    direction: Vec3,
    distance_left: f32,
    cooldown: f32,
}

pub fn plugin(app: &mut App) {
    app.add_systems(PreUpdate, read_key.after(MovementInputSystems::Read));
    app.add_systems(FixedPostUpdate, dash.in_set(WalkerSystems::Modes));
    app.roll_back::<Dash>(RollbackRole::Shared);
}

fn read_key(
    keys: Res<ButtonInput<KeyCode>>,
    blocks: Res<InputBlocks>,
    mut players: Query<&mut Dash, With<InputSettings>>,
) {
    if keys.just_pressed(KeyCode::KeyF) && !blocks.mutes_actions() {
        players.iter_mut().for_each(|mut dash| dash.requested = true);
    }
}

fn dash(mut walkers: Query<(&mut Dash, &mut WalkPlan, &WalkerState, &WalkerMotion)>) {
    for (mut dash, mut plan, state, motion) in &mut walkers {
        dash.cooldown -= plan.seconds;
        if std::mem::take(&mut dash.requested) && dash.cooldown <= 0.0 {
            dash.direction = state.frame().inverse() * plan.movement().normalize_or(motion.forward);
            dash.distance_left = DISTANCE;
            dash.cooldown = COOLDOWN;
        } else if plan.previous_mode() != Some(DASH) {
            continue;
        }

        if dash.distance_left > 0.0 && plan.claim(DASH) {
            // A shorter last step makes the distance the same at any tick rate.
            let step = dash.distance_left.min(SPEED * plan.seconds);
            dash.distance_left -= step;
            plan.velocity = state.frame() * dash.direction * step / plan.seconds;
            plan.gravity = false;
            plan.braking = false;
            plan.stepping = false;
            plan.jump = false;
        } else if plan.mode().is_none() {
            // The dash is over. Nothing brakes in the air, so return to walking speed.
            plan.velocity = plan.wanted_velocity;
        }
    }
}
