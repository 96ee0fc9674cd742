//! A tower on the shore: a ledge to mantle, a ladder, and on top a star that launches you at the hull.

use avian3d::prelude::*;
use bevy::{math::cubic_splines::CubicSegment, prelude::*};
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::{Model, Terrain, Workshop, at, palette::*, props};

use super::{hull, map};

const LEDGE: f32 = 1.8;
const TOP: f32 = 9.0;
/// In the tower's space.
pub const STAR: Vec3 = vec3(1.3, TOP + 1.0, 1.3);

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, build);
}

/// The ladder is on the −X side, toward the road.
pub fn site(terrain: &Terrain) -> Transform {
    terrain.site(map::TOWER)
}

fn build(mut commands: Commands, mut shop: Workshop, terrain: Res<Terrain>) {
    let (site, random) = (site(&terrain), &mut fastrand::Rng::with_seed(9));
    let mut walls = Model::default();
    for (from, to, color) in [
        ([-3.6, -1.0, -2.6], [2.6, LEDGE, 2.6], STONE),
        ([-2.0, LEDGE, -2.0], [2.0, 4.2, 2.0], SNOW),
        ([-2.0, 4.2, -2.0], [2.0, 6.6, 2.0], RED),
        ([-2.0, 6.6, -2.0], [2.0, TOP, 2.0], SNOW),
    ] {
        walls.place(&props::masonry(from, to, color, random), Transform::IDENTITY);
    }
    let tower = commands.spawn((shop.fixed(&walls), site)).id();

    let mut ladder = Model::default();
    for z in [-0.4, 0.34] {
        ladder.slab([-2.16, LEDGE, z], [-2.06, TOP, z + 0.06], BARK);
    }
    for rung in (1..24_u8).map(|rung| LEDGE + 0.3 * f32::from(rung)) {
        ladder.slab([-2.14, rung, -0.36], [-2.09, rung + 0.05, 0.36], WOOD);
    }
    ladder.barrier(Collider::cuboid(0.16, TOP - LEDGE, 0.8), at(-2.08, LEDGE.midpoint(TOP), 0.0));
    commands.spawn((Climbable, ladder.collider(), shop.matte(&ladder), ChildOf(tower)));

    let mut star = Model::default();
    let upright = Quat::from_rotation_arc(Vec3::Y, vec3(1.0, 0.5, 1.0).normalize());
    let tip = |index: u8| {
        let turn = Quat::from_rotation_y(f32::from(index) * std::f32::consts::TAU / 10.0);
        upright * turn * Vec3::Z * if index.is_multiple_of(2) { 0.75 } else { 0.34 }
    };
    for index in 0..10 {
        let (bulge, color) =
            (upright * Vec3::Y * 0.2, [GOLD, GOLD.mix(&ORANGE, 0.4)][usize::from(index % 2)]);
        star.triangle([bulge, tip(index), tip(index + 1)], color)
            .triangle([-bulge, tip(index + 1), tip(index)], color);
    }
    let trigger = (Collider::sphere(0.4), Sensor, CollisionEventsEnabled);
    commands
        .spawn((trigger, shop.glowing(&star), Transform::from_translation(STAR), ChildOf(tower)))
        .observe(launch);
}

fn launch(
    touch: On<CollisionStart>,
    walkers: Query<(), (With<Walker>, Without<FollowCurve>)>,
    terrain: Res<Terrain>,
    mut commands: Commands,
) {
    let site = site(&terrain);
    let (from, hull) = (site * STAR, hull::center());
    let ahead = (hull - from).reject_from(*site.up()).normalize();
    let points =
        [from, from + ahead * 7.0 + site.up() * 2.0, hull - ahead * 16.0, hull - ahead * 7.0];
    if walkers.contains(touch.collider2) {
        let ride = (
            FollowCurve::new(CubicSegment::new_bezier(points)),
            CurveSettings { speed: 9.0, ..default() },
        );
        commands.entity(touch.collider2).insert(ride);
    }
}
