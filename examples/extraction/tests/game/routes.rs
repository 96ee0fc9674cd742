//! Routes over the whole sphere.

use planetwalk_extraction::level::{Level, ground_distance};

use crate::arena::*;

/// Open toward −Z.
const U: [[f32; 4]; 3] = [[-3.0, 2.0, 3.0, 2.0], [-3.0, 2.0, -3.0, -3.0], [3.0, 2.0, 3.0, -3.0]];

#[test]
fn a_zombie_gets_out_of_a_u_shaped_wall_anywhere_poles_included() {
    let turns = [Quat::IDENTITY, Quat::from_rotation_x(std::f32::consts::PI), Stage::odd(0.0).turn];
    for (turn, radius) in turns.into_iter().zip([40.0, 25.0, 55.0]) {
        let mut arena = Arena::on(Stage { radius, turn }, &U);
        let [inside, behind] = [0.0, 4.0].map(|z| arena.stage.point(0.0, 0.0, z));
        let route = arena.world().resource::<Level>().nav().path(inside, behind).unwrap();
        // The way that grazes the corners is 13 m long.
        assert!((13.0..17.0).contains(&route.length), "{route:?}");

        let (player, zombie) = (arena.player(0.0, -5.0), arena.zombie([0.0, 0.0], [0.0, -1.0]));
        arena.until(0.5, |arena| arena.target(zombie).is_some());
        arena.teleport(player, behind);
        arena.until(10.0, |arena| arena.get::<Health>(player).0 < 100);
    }
}

#[test]
fn the_way_across_a_pole_is_straight() {
    for turn in [Quat::IDENTITY, Quat::from_rotation_z(std::f32::consts::PI)] {
        let mut arena = Arena::on(Stage { radius: 30.0, turn }, &[]);
        let (player, zombie) = (arena.player(3.0, 4.0), arena.zombie([-3.0, -4.0], [0.0, 0.0]));
        let pole = arena.stage.point(0.0, 0.0, 0.0);
        arena.until(2.0, |arena| arena.over(zombie, 0.0).distance(pole) < 0.1);
        arena.until(2.0, |arena| arena.get::<Health>(player).0 < 100);
    }
}

#[test]
fn on_the_games_planet_any_two_places_are_joined_by_a_way_that_is_free_and_short() {
    let _share = share_processor();
    let (level, mut random) = (Level::ruins(), fastrand::Rng::with_seed(5));
    let mut anywhere = || level.free_place(vec3(random.f32(), random.f32(), random.f32()) - 0.5);
    let pairs: Vec<_> = (0..60).filter_map(|_| anywhere().zip(anywhere())).collect();
    assert!(pairs.len() > 50);
    let mut app = planetwalk_extraction::headless::round(&items(), &RoundPlan::solo(0)).0;
    // The level's own graph is taken as it is.
    app.add_observer(|_: On<NavAreaBaked>| panic!("it was baked again"));
    (0..40).for_each(|_| app.update());
    let status = *app.world_mut().query::<&NavAreaStatus>().single(app.world()).unwrap();
    assert_eq!(status, NavAreaStatus::Ready);
    let mut parts =
        app.world_mut().query::<(&planetwalk_extraction::level::LevelPart, &Collider)>();
    let (_, structures) =
        parts.iter(app.world()).find(|part| part.1.shape().as_compound().is_some()).unwrap();
    for (from, to) in pairs {
        let route = level.nav().path(from, to).unwrap();
        assert!(route.length < 1.3 * ground_distance(from, to) + 12.0);
        for (start, end) in route.points.iter().zip(&route.points[1..]) {
            for step in 0..4_u8 {
                let up = start.slerp(*end, f32::from(step) / 4.0).normalize();
                let waist = planetwalk_extraction::level::layout::terrain().ground(up) + up * 0.6;
                assert!(
                    structures.distance_to_point(Vec3::ZERO, Quat::IDENTITY, waist, true) > 0.15
                );
            }
        }
    }
}

#[test]
fn there_is_a_way_to_the_middle_of_every_solid_thing() {
    let level = Level::ruins();
    for piece in &level.layout.pieces {
        let route = level.nav().path(level.layout.ruins[0] * Vec3::X, piece.pose.translation);
        assert!(route.is_some(), "{piece:?}");
    }
}
