//! A frozen pond. One component on its collider makes it slippery.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::{Model, Terrain, Workshop, palette::*};

use super::map;

pub const RADIUS: f32 = 2.8;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, freeze);
}

fn freeze(mut commands: Commands, mut shop: Workshop, terrain: Res<Terrain>) {
    let mut pond = Model::default();
    pond.column(Vec3::NEG_Y * 0.3, RADIUS + 0.25, 0.32, SNOW);
    pond.column(Vec3::NEG_Y * 0.3, RADIUS, 0.34, ICE);
    commands.spawn((
        (Name::new("pond"), WalkSurface::ice()),
        (RigidBody::Static, pond.collider()),
        (shop.matte(&pond), terrain.site(map::POND)),
    ));
}
