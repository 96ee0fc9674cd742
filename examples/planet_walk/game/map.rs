//! Where everything is on the home planet, and the signs that say so. Places are in metres from the
//! start: +x is to the right, and −y is ahead.

use bevy::prelude::*;
use planetwalk_scenery::{Terrain, Workshop, props};

pub const START: Vec2 = Vec2::ZERO;
pub const RUINS: Vec2 = vec2(-16.0, -10.0);
pub const LENS_CHART: Vec2 = vec2(-17.0, 7.0);
pub const CRATES: Vec2 = vec2(-4.8, -10.0);
pub const POND: Vec2 = vec2(-5.4, 0.4);
pub const YARD: Vec2 = vec2(-14.0, 23.0);
pub const KICK_SPOT: Vec2 = vec2(9.0, -3.0);
pub const GOAL: Vec2 = vec2(19.0, -15.0);
pub const DUMMIES: Vec2 = vec2(19.0, 13.0);
pub const PASTURE: Vec2 = vec2(-13.0, -33.0);
pub const SEA: Vec2 = vec2(26.0, 43.0);
pub const TOWER: Vec2 = vec2(8.0, 27.0);
pub const MOON_PAD: Vec2 = vec2(-3.4, -16.5);
pub const CUBE_PAD: Vec2 = vec2(3.4, -16.5);
pub const TORUS_PAD: Vec2 = vec2(7.4, -15.5);
pub const SPACE_PAD: Vec2 = vec2(-4.5, 11.0);

pub(super) fn plugin(app: &mut App) {
    app.insert_resource(terrain()).add_systems(Startup, put_up_signs);
}

pub fn terrain() -> Terrain {
    Terrain {
        radius: 70.0,
        relief: 9.0,
        clearings: vec![
            (START, 20.0),
            (RUINS, 9.5),
            (GOAL, 6.0),
            (LENS_CHART, 6.0),
            (YARD, 10.0),
            (SEA, 22.0),
            (TOWER, 6.0),
        ],
        knolls: vec![(DUMMIES, 12.0, 3.4), (PASTURE, 15.0, 4.5)],
        basins: vec![(SEA, 22.0, 6.5)],
    }
}

/// Spawns a sign.
pub fn sign(commands: &mut Commands, shop: &mut Workshop, text: &str, pose: Transform) -> Entity {
    let (board, letters) = props::sign(text);
    commands
        .spawn((shop.matte(&board), board.collider(), pose, children![shop.glowing(&letters)]))
        .id()
}

fn put_up_signs(mut commands: Commands, mut shop: Workshop, terrain: Res<Terrain>) {
    for (text, place) in [
        ("Ruins", vec2(-6.6, -5.6)),
        ("Crates", vec2(-2.6, -7.4)),
        ("Frozen pond", vec2(-6.4, -3.2)),
        ("Free kick", vec2(5.6, -5.0)),
        ("Launch pads", vec2(3.0, -8.6)),
        ("Deer", vec2(-2.8, -22.0)),
        ("Dummies", vec2(6.0, 6.0)),
        ("Lens chart", vec2(-7.5, 4.8)),
        ("Yard", vec2(-9.6, 12.0)),
        ("Tower and sea", vec2(3.2, 17.0)),
        ("Round the world", vec2(3.6, 9.0)),
    ] {
        let sign = sign(&mut commands, &mut shop, text, terrain.site_facing(place, 2.0 * place));
        commands.entity(sign).insert(avian3d::prelude::RigidBody::Static);
    }
}
