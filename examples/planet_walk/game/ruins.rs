//! Ruins with corners to peek round, stairs and a low passage; and a chart that shows the lens.

use bevy::prelude::*;
use planetwalk_scenery::{Model, Terrain, Workshop, at, palette::*, props};

use super::map;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, build);
}

/// The entrance is on the +Z side, toward the start.
pub fn site(terrain: &Terrain) -> Transform {
    terrain.site_facing(map::RUINS, 2.0 * map::RUINS)
}

fn build(mut commands: Commands, mut shop: Workshop, terrain: Res<Terrain>) {
    let random = &mut fastrand::Rng::with_seed(2);
    let mut ruins = Model::default();
    let mut wall =
        |from, to| _ = ruins.place(&props::masonry(from, to, STONE, random), Transform::IDENTITY);
    wall([-5.5, -0.6, -5.5], [5.5, 0.03, 5.5]);
    // The wall to peek round, and the broken ones behind it.
    wall([-5.0, 0.0, 0.5], [-1.0, 2.7, 1.0]);
    wall([-5.0, 2.7, 0.5], [-2.8, 3.6, 1.0]);
    wall([-5.0, 0.0, -5.0], [-4.5, 2.25, -1.0]);
    wall([-4.5, 0.0, -5.0], [-2.0, 3.15, -4.5]);
    wall([-2.0, 0.0, -5.0], [-0.6, 1.35, -4.5]);
    // A terrace over a passage that is 1.35 m high, and the stairs up to it.
    wall([1.4, 0.0, -5.0], [5.0, 1.35, -3.7]);
    wall([1.4, 0.0, -2.3], [5.0, 1.35, -1.0]);
    wall([1.4, 1.35, -5.0], [5.0, 2.0, -1.0]);
    for step in (0..9_u8).map(f32::from) {
        wall([3.2, 0.2 * step, -1.0], [5.0, 0.2 * (step + 1.0), 2.6 - 0.4 * step]);
    }
    // The gate.
    wall([-2.3, 3.0, 4.3], [2.3, 3.5, 5.1]);
    for (x, z, height) in [(-1.7, 4.7, 3.0), (1.7, 4.7, 3.0), (-4.7, 4.7, 1.9), (4.7, 4.7, 1.1)] {
        ruins.column(vec3(x, 0.0, z), 0.3, height, STONE).slab(
            [x - 0.4, 0.0, z - 0.4],
            [x + 0.4, 0.2, z + 0.4],
            STONE,
        );
    }
    ruins.column(vec3(-0.95, 0.0, -3.8), 0.45, 0.9, SLATE);

    let mut treasure = Model::default();
    treasure.place(&props::crystals(CYAN, random), at(-0.95, 1.0, -3.8));
    let light = PointLight { color: CYAN, intensity: 40_000.0, range: 7.0, ..default() };
    commands.spawn((
        shop.fixed(&ruins),
        site(&terrain),
        children![shop.glowing(&treasure), (light, at(-0.95, 2.4, -3.2))],
    ));

    let chart = terrain.site_facing(map::LENS_CHART, 2.0 * map::LENS_CHART);
    commands.spawn((shop.fixed(&props::grid_board(14, 8)), chart));
}
