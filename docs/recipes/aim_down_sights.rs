//! The right mouse button zooms in, slows the walker and stops it from running.

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

const ZOOM: f32 = 2.0;

/// Whether the walker is aiming.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct Aiming(pub bool);

pub fn plugin(app: &mut App) {
    app.add_systems(PreUpdate, read_button.after(MovementInputSystems::Read));
    app.add_systems(FixedPostUpdate, slow_down.in_set(WalkerSystems::CustomMoves));
    app.add_systems(Update, zoom);
    app.roll_back::<Aiming>(RollbackRole::Input);
}

fn read_button(
    mouse: Res<ButtonInput<MouseButton>>,
    blocks: Res<InputBlocks>,
    mut players: Query<(&mut Aiming, &mut WalkIntent), With<InputSettings>>,
) {
    for (mut aiming, mut intent) in &mut players {
        aiming.0 = mouse.pressed(MouseButton::Right) && !blocks.mutes_actions();
        if aiming.0 {
            intent.run = false;
        }
    }
}

fn slow_down(mut walkers: Query<(&Aiming, &mut WalkPlan)>) {
    for (aiming, mut plan) in &mut walkers {
        if aiming.0 {
            plan.speed_scale *= 0.5;
        }
    }
}

fn zoom(
    mut cameras: Query<(&CameraOf, &mut CameraOffset)>,
    walkers: Query<&Aiming>,
    time: Res<Time>,
) {
    for (target, mut offset) in &mut cameras {
        if let Ok(aiming) = walkers.get(target.0) {
            let zoom = if aiming.0 { ZOOM } else { 1.0 };
            offset.zoom.smooth_nudge(&zoom, 12.0, time.delta_secs());
        }
    }
}
