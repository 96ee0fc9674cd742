//! Local multiplayer: each gamepad gets a player, a camera and a part of the window.

use bevy::{camera::Viewport, prelude::*, window::PrimaryWindow};
use bevy_planetwalk::prelude::*;

/// Where players appear, side by side along its X axis.
#[derive(Resource)]
pub struct PlayerStart(pub Transform);

/// On each player's camera.
#[derive(Component)]
pub struct Screen {
    gamepad: Entity,
    index: u32,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (join, divide_window).chain());
}

fn join(
    gamepads: Query<Entity, Added<Gamepad>>,
    screens: Query<&Screen>,
    start: Res<PlayerStart>,
    mut commands: Commands,
) {
    // A gamepad that reconnects is the same entity, and still has its player.
    let new = gamepads.iter().filter(|&pad| screens.iter().all(|screen| screen.gamepad != pad));
    for (index, gamepad) in (screens.count() as u32..).zip(new) {
        let player = commands.spawn((
            Walker { facing: Facing::Movement, ..default() },
            WalkAction::gamepad_input_map(gamepad),
            start.0 * Transform::from_xyz(index as f32, 0.0, 0.0),
        ));
        let target = CameraOf(player.id());
        let camera = (Camera3d::default(), Camera { order: index as isize, ..default() });
        commands.spawn((camera, ChaseCam::default(), target, Screen { gamepad, index }));
    }
}

fn divide_window(
    window: Single<&Window, With<PrimaryWindow>>,
    mut cameras: Query<(&Screen, &mut Camera)>,
) {
    let count = cameras.count() as u32;
    let columns = (count as f32).sqrt().ceil() as u32;
    for (screen, mut camera) in &mut cameras {
        let size = window.physical_size() / uvec2(columns, count.div_ceil(columns));
        camera.viewport = Some(Viewport {
            physical_position: uvec2(screen.index % columns, screen.index / columns) * size,
            physical_size: size.max(UVec2::ONE),
            ..default()
        });
    }
}
