//! The player, who walks, or sits at the ship's controls.

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::{Model, Workshop, at, palette::*};

use super::ship::{Mast, Ship};

/// Where the pilot's middle is in the ship.
pub const SEAT: Vec3 = vec3(0.0, 0.91, -1.9);

pub fn spawn(ship: Single<&Transform, With<Ship>>, mut commands: Commands, mut shop: Workshop) {
    let mut suit = Model::default();
    suit.shape(Capsule3d::new(0.3, 1.2), at(0.0, 0.0, 0.0), SNOW);
    suit.slab([-0.2, 0.45, -0.33], [0.2, 0.7, -0.1], GOLD);
    suit.slab([-0.22, -0.1, 0.2], [0.22, 0.5, 0.42], ORANGE);
    let walker = (Walker::default(), WalkAction::default_input_map(), FloatingOrigin::default());
    let player = commands.spawn((walker, **ship * at(-1.0, 0.0, 11.0), shop.matte(&suit))).id();
    let lens = Projection::from(PerspectiveProjection { far: 30_000.0, ..default() });
    commands.spawn((Camera3d::default(), lens, on_foot(), CameraOf(player)));
}

fn on_foot() -> ChaseCam {
    ChaseCam { offset: vec2(0.9, 0.6), ..default() }
}

/// The camera follows the ship while the player is seated, whether by a key or by loading a game.
pub fn switch_camera(
    player: Single<(Entity, Has<Suspended>), With<Walker>>,
    (camera, mast): (Single<(Entity, &CameraOf)>, Single<Entity, With<Mast>>),
    mut commands: Commands,
) {
    let ((player, is_seated), (camera, target)) = (*player, *camera);
    if is_seated && target.0 != *mast {
        let chase =
            ChaseCam { distance: 20.0, offset: vec2(0.0, -2.0), up: ChaseUp::Target, ..default() };
        commands.entity(camera).insert((CameraOf(*mast), chase));
    } else if !is_seated && target.0 != player {
        commands.entity(camera).insert((CameraOf(player), on_foot()));
    }
}
