use {bevy::prelude::*, bevy_planetwalk::prelude::*};

use super::player::{self, Player};

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, dress.after(player::spawn));
}

fn dress(
    mut commands: Commands,
    player: Single<(Entity, &mut Walker), With<Player>>,
    camera: Single<Entity, With<Camera3d>>,
) {
    let (player, mut walker) = player.into_inner();
    // Turn to face the way that we go, and not the way that the camera looks.
    walker.facing = Facing::Movement;
    commands.entity(player).insert(CharacterModel::new("hero.glb"));
    // Over the right shoulder, and high enough to see past the near horizon.
    let chase = ChaseCam { distance: 5.0, offset: vec2(1.2, 0.8), ..default() };
    commands.entity(*camera).insert(chase);
}
