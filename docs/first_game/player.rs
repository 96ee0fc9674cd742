use {bevy::prelude::*, bevy_planetwalk::prelude::*};

#[derive(Component)]
pub struct Player;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn.after(super::sky::spawn));
}

pub fn spawn(mut commands: Commands, camera: Single<Entity, With<Camera3d>>) {
    let player = commands
        .spawn((
            (Player, Name::new("player")),
            Walker { walk_speed: 3.0, run_speed: 6.0, ..default() },
            WalkAction::default_input_map(),
            Transform::from_xyz(0.0, 21.0, 0.0),
        ))
        .id();
    commands.entity(*camera).insert((BodyCam::default(), CameraOf(player)));
}
