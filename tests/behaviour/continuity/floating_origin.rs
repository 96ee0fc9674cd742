//! `FloatingOrigin`.

use bevy::math::DVec3;

use crate::support::{harness::*, scenes::*};

fn absolute(sim: &Sim, entity: Entity) -> DVec3 {
    sim.world().resource::<WorldOrigin>().to_absolute(sim.position(entity))
}

#[test]
fn a_walker_stands_walks_and_jumps_on_a_sphere_as_large_as_the_earth() {
    const RADIUS: f32 = 6_371_000.0;
    for mut sim in spaces() {
        let earth = sim.globe(RigidBody::Static, RADIUS, G, Vec3::ZERO);
        let player = sim.player_on(earth, RADIUS + 1.0, sim.staged(Vec3::Y));
        sim.insert(player, FloatingOrigin { max_distance: 64.0 });
        let height = move |sim: &mut Sim| {
            let center = sim.position(earth).as_dvec3();
            (sim.position(player).as_dvec3().distance(center) - f64::from(RADIUS)) as f32 - STANDING
        };
        sim.run(1.5);
        let start = absolute(&sim, player);
        sim.watch(1.0, |sim| assert_near!(height(sim), 0.0, 0.01));
        assert!(absolute(&sim, player).distance(start) < 1e-3);

        sim.record::<OriginShifted>();
        sim.press(KeyCode::KeyW);
        sim.run(1.0);
        let (start, began) = (absolute(&sim, player), sim.physics_time().elapsed_secs());
        sim.watch(30.0, |sim| assert!(sim.grounded(player) && height(sim).abs() < 0.01));
        let expected = Walker::default().walk_speed * (sim.physics_time().elapsed_secs() - began);
        assert_near!(absolute(&sim, player).distance(start) as f32, expected, 0.01);
        let shifts = sim.recorded::<OriginShifted>();
        assert!(!shifts.is_empty() && shifts.iter().all(|it| it.shift % 64.0 == Vec3::ZERO));

        sim.release(KeyCode::KeyW);
        sim.press(KeyCode::Space);
        assert_near!(largest(sim.watch(2.0, height)), Walker::default().jump_height, 0.01);

        let (save, saved_at) =
            (SimulationSave::capture(sim.world()).unwrap(), absolute(&sim, player));
        sim.press(KeyCode::KeyW);
        sim.run(1.0);
        save.restore(sim.world_mut()).unwrap();
        assert!(absolute(&sim, player).distance(saved_at) < 1e-3);
    }
}

#[test]
fn a_planet_far_from_its_sun_does_not_jitter_against_the_camera() {
    for (mut sim, period) in spaces().zip([3000.0, 100_000.0]) {
        let sun = sim.globe(RigidBody::Static, 1000.0, G, vec3(0.3, 0.0, 0.0));
        let (axis, period) = (sim.staged(Vec3::Y), Some(period));
        let orbit = KeplerOrbit {
            axis,
            period,
            phase: 1.0,
            spin: axis * 0.01,
            ..KeplerOrbit::new(sun, 1e6)
        };
        let planet = sim.orbiting(orbit, 50.0, G);
        let player = sim.player_on(planet, 50.2, Vec3::X);
        sim.insert(player, FloatingOrigin::default());
        let still = Comfort { bob: 0.0, ..default() };
        let cameras = [sim.camera(player), sim.chase(player)].map(|it| sim.insert(it, still));
        sim.run(4.0);
        sim.record::<OriginShifted>();
        let frames = sim.watch(8.0, |sim| {
            assert_near!(sim.gap(player, planet), 50.0 + STANDING, 0.01);
            cameras.map(|it| {
                sim.drawn(planet).to_isometry().inverse_transform_point(sim.drawn(it).translation)
            })
        });
        for frame in &frames {
            assert_near!(frame[0].distance(frames[0][0]), 0.0, 0.001);
            assert_near!(frame[1].distance(frames[0][1]), 0.0, 0.001);
        }
        assert!(!sim.recorded::<OriginShifted>().is_empty());
        sim.press(KeyCode::Space);
        let top = largest(sim.watch(1.5, |sim| sim.gap(player, planet))) - 50.0 - STANDING;
        assert_near!(top, Walker::default().jump_height, 0.03);
    }
}

#[test]
fn what_stands_far_away_is_in_its_place_when_the_origin_comes_back() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let post = sim.block([0.123, 0.0, 0.456], [1.0, 1.0, 1.0]);
    let cargo = sim.prop(Collider::cuboid(1.0, 1.0, 1.0), 20.0, at(3.21, 0.5, 0.0));
    sim.run(2.0);
    let before = [post, cargo].map(|it| sim.position(it));
    for shift in [3e6, 1e6, -4e6] {
        WorldOrigin::shift(sim.world_mut(), DVec3::splat(shift));
        sim.run(0.1);
    }
    assert!(sim.has::<Sleeping>(cargo));
    for (body, before) in [post, cargo].into_iter().zip(before) {
        assert_near!(sim.position(body).distance(before), 0.0, 1e-5);
    }
}

#[test]
fn spatial_queries_and_samplers_follow_a_shift_at_once() {
    let mut sim = Sim::new();
    sim.planet(Vec3::ZERO, 10.0);
    sim.run(0.1);
    WorldOrigin::shift(sim.world_mut(), DVec3::X * 640.0);
    let hit = sim.ask(|query: SpatialQuery| {
        query.cast_ray(vec3(640.0, 20.0, 0.0), Dir3::NEG_Y, 50.0, true, &default())
    });
    assert_near!(hit.unwrap().distance, 10.0, 1e-3);
    assert_eq!(sim.sample(vec3(640.0, 11.0, 0.0)).up(), Some(Dir3::Y));
}
