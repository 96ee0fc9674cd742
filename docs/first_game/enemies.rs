use {bevy::prelude::*, bevy_planetwalk::prelude::*};

use super::player::{self, Player};

#[derive(Component)]
pub struct Enemy;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn.after(player::spawn));
}

fn spawn(mut commands: Commands, player: Single<Entity, With<Player>>) {
    for (name, x, walk_speed) in [("Ada", -8.0, 1.8), ("Bob", 4.0, 2.2), ("Cy", 12.0, 1.5)] {
        commands
            .spawn((
                (Enemy, Name::new(name)),
                Walker { walk_speed, facing: Facing::Movement, ..default() },
                CharacterModel::new("hero.glb"),
                Navigator::following(*player),
                // Just above the ground, beyond the horizon.
                Transform::from_translation(vec3(x, 6.0, -18.0).normalize() * 22.0),
            ))
            .observe(paint_red)
            .observe(catch_player);
    }
}

fn paint_red(
    ready: On<CharacterModelReady>,
    children: Query<&Children>,
    mut materials: Query<&mut MeshMaterial3d<StandardMaterial>>,
    assets: Res<AssetServer>,
) {
    let red = assets.add(StandardMaterial::from(Color::srgb(1.0, 0.15, 0.15)));
    for part in children.iter_descendants(ready.model) {
        if let Ok(mut material) = materials.get_mut(part) {
            material.0 = red.clone();
        }
    }
}

fn catch_player(
    arrived: On<NavArrived>,
    motions: Query<&WalkerMotion>,
    mut player: Single<&mut WalkerState, With<Player>>,
) -> Result {
    let throw = motions.get(arrived.entity)?.forward * 6.0 + player.up() * 6.0;
    player.launch(throw);
    Ok(())
}
