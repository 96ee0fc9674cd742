//! Crates to push, pick up and throw. They are plain dynamic bodies, which gravity fields pull on.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use leafwing_input_manager::prelude::*;
use planetwalk_scenery::{Terrain, Workshop, at, props};

use super::{controls::Action, map};

const SIDE: f32 = 0.8;
/// A crate can be picked up if its middle is within this many metres of the eye.
const REACH: f32 = 2.8;
/// It must also be within this many radians of the line of sight.
const MAX_ANGLE: f32 = 1.0;

#[derive(Component)]
pub struct Crate;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, stack).add_systems(Update, handle);
}

/// How the player carries a crate: low enough to see over it, and loosely enough to take one off the top of the stack.
pub(super) fn hands() -> HoldSettings {
    HoldSettings { below_sight: 0.6, stuck_distance: 1.0, ..default() }
}

fn handle(
    player: Single<(Entity, &ActionState<Action>, &Gaze)>,
    held: Query<Entity, With<HeldBy>>,
    crates: Query<(Entity, &Position), With<Crate>>,
    mut commands: Commands,
) {
    let (player, actions, gaze) = *player;
    if let Ok(held) = held.single() {
        if actions.just_pressed(&Action::Throw) {
            commands.entity(held).insert(Thrown::default());
        } else if actions.just_pressed(&Action::PickUp) {
            commands.entity(held).remove::<HeldBy>();
        }
    } else if actions.just_pressed(&Action::PickUp) {
        // An exact aim is too much to ask from behind the shoulder, so take the crate nearest to the line of sight.
        let near = crates.iter().filter(|(_, place)| place.distance(gaze.eye) < REACH);
        let angles =
            near.map(|(it, place)| (it, (place.0 - gaze.eye).angle_between(*gaze.ray().direction)));
        let best = angles.min_by(|a, b| a.1.total_cmp(&b.1));
        if let Some((best, _)) = best.filter(|(_, angle)| *angle < MAX_ANGLE) {
            commands.entity(best).insert(HeldBy(player));
        }
    }
}

fn stack(mut commands: Commands, mut shop: Workshop, terrain: Res<Terrain>) {
    let looks = shop.matte(&props::wooden_crate());
    for (x, layer) in [(-1.1, 0.0), (0.0, 0.0), (1.1, 0.0), (-0.55, 1.0), (0.55, 1.0), (0.0, 2.0)] {
        let pose = at(x * SIDE, (layer + 0.5) * (SIDE + 0.01), 0.0).with_scale(Vec3::splat(SIDE));
        let body = (
            RigidBody::Dynamic,
            Collider::cuboid(1.0, 1.0, 1.0),
            Mass(10.0),
            TransformInterpolation,
        );
        commands.spawn((Crate, body, looks.clone(), terrain.site(map::CRATES) * pose));
    }
}
