//! Crates to push. They need nothing of ours: gravity fields pull on any dynamic body.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_scenery::{Terrain, Workshop, at, props};

use super::map;

const SIDE: f32 = 0.8;

#[derive(Component)]
pub struct Crate;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, stack);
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
