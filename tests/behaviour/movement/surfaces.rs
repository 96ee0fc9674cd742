//! Ice, mud and trampolines.

use crate::support::{harness::*, scenes::*};

fn patch(sim: &mut Sim, x: f32, surface: WalkSurface) -> Entity {
    let ground = sim.block([x - 4.0, -1.0, -60.0], [x + 4.0, 0.0, 60.0]);
    sim.insert(ground, surface)
}

#[test]
fn ice_is_slow_to_start_and_stop_on_and_mud_is_slow_to_cross() {
    for mut sim in odd_stages() {
        patch(&mut sim, 0.0, WalkSurface::ice());
        // A body's surface counts for its colliders that have none.
        let barge = sim.platform([1.0; 3], at(20.0, -3.0, 0.0), Vec3::X * 0.5);
        sim.insert(barge, WalkSurface::mud());
        let deck = |x: f32| (Collider::cuboid(8.0, 1.0, 90.0), at(x, 2.5, 0.0), ChildOf(barge));
        sim.spawn(deck(0.0));
        sim.spawn((deck(10.0), WalkSurface::named("planks")));
        let walkers = [0.0, 20.0, 30.0].map(|x| sim.player(x, 0.0, 0.0));
        let speeds = |sim: &Sim| Vec3::from(walkers.map(|it| sim.motion(it).velocity.length()));
        sim.run(0.3);
        sim.press(KeyCode::KeyW);
        sim.run(2.0);
        assert_near!(speeds(&sim).distance(vec3(4.0, 2.0, 5.0)), 0.0, 0.08);
        sim.release(KeyCode::KeyW);
        sim.run(0.2);
        sim.record::<Footstep>();
        sim.run(0.8);
        assert_near!(speeds(&sim).distance(vec3(2.0, 0.0, 0.0)), 0.0, 0.1);
        assert_eq!(sim.recorded::<Footstep>(), []);
    }
}

#[test]
fn a_walker_slides_down_steep_ice_even_from_rest() {
    for mut sim in odd_stages() {
        let cases = lanes(6.0, [(30.0, true), (8.0, true), (30.0, false)]).into_iter();
        let cases = Vec::from_iter(cases.map(|(x, (degrees, is_ice)): (f32, (f32, bool))| {
            let ramp = sim.ramp(vec3(x, 0.0, 0.0), degrees, 40.0);
            let walker = sim.walker(x, 30.0 * degrees.to_radians().tan() + 0.1, -30.0);
            (ramp, walker, degrees, is_ice)
        }));
        sim.run(1.5);
        let before = Vec::from_iter(cases.iter().map(|it| sim.place(it.1)));
        for &(ramp, .., is_ice) in &cases {
            sim.insert(ramp, if is_ice { WalkSurface::ice() } else { WalkSurface::mud() });
        }
        sim.run(2.0);
        for ((_, walker, degrees, is_ice), before) in cases.into_iter().zip(before) {
            // Gravity's horizontal pull of 4.25 m/s², less 2 of braking.
            let expected = if is_ice && degrees > 12.0 { 4.5 } else { 0.0 };
            assert_near!(
                sim.place(walker).z - before.z,
                expected,
                0.03 * expected + 1e-3,
                "{degrees}"
            );
            assert!(sim.grounded(walker));
        }
    }
}

#[test]
fn a_trampoline_throws_a_walker_back_and_a_jump_adds_to_that() {
    for mut sim in odd_stages() {
        let [dropped, jumper] = [0.0, 10.0].map(|x| {
            patch(&mut sim, x, WalkSurface::trampoline());
            sim.walker(x, 3.0, 0.0)
        });
        sim.run(0.7);
        sim.intent(jumper).jump = true;
        sim.run(0.2);
        let tracks = sim.track(1.0);
        assert_near!(tracks[&dropped].highest() - STANDING, 0.64 * 3.0, 0.1);
        assert_near!(tracks[&jumper].highest() - STANDING, 0.64 * 3.0 + 1.2, 0.1);
        sim.run(8.0);
        assert!(sim.track(0.5)[&dropped].highest() < STANDING + 1e-3);
    }
}

#[test]
fn a_walker_that_faces_its_movement_turns_no_harder_than_it_accelerates() {
    for mut sim in floors() {
        let walker = sim.hiker(0.0, 0.0, 0.0);
        sim.insert(
            walker,
            Walker { facing: Facing::Movement, acceleration: 3.0, braking: 3.0, ..default() },
        );
        sim.run(2.0);
        sim.walk(walker, Vec3::X);
        let track = sim.track(3.0)[&walker].clone();
        let hardest = largest(track.velocities.windows(2).map(|it| it[0].distance(it[1])));
        assert!(hardest <= 3.01 * sim.tick_length(), "{hardest}");
        assert_near!(track.velocities.last().unwrap().distance(Vec3::X * 5.0), 0.0, 0.01);
    }
}

#[test]
fn a_footstep_names_the_triangle_under_the_foot() {
    for mut sim in odd_stages() {
        let mesh = grid_mesh(vec2(8.0, 40.0), 0.5);
        let ground = sim.solid(mesh.clone(), at(0.0, 0.0, 0.0));
        sim.hiker(0.1, 0.0, 15.0);
        sim.record::<Footstep>();
        sim.run(3.0);
        let steps = sim.recorded::<Footstep>();
        assert!(steps.len() >= 4);
        for step in steps {
            let face = mesh.shape().as_trimesh().unwrap().triangle(step.triangle.unwrap());
            let face = Collider::triangle(face.a, face.b, face.c);
            let distance = face.distance_to_point(
                Vec3::ZERO,
                Quat::IDENTITY,
                sim.on_stage(step.ground.point),
                true,
            );
            assert!(step.ground.collider == ground && distance < 1e-3, "{distance}");
        }
    }
}

#[test]
fn a_perfect_trampoline_neither_gains_nor_loses_height() {
    for (mut sim, hertz) in odd_floors().zip([30.0, 64.0, 144.0]) {
        sim.set_tick_rate(hertz);
        patch(&mut sim, 0.0, WalkSurface { bounce: 1.0, ..default() });
        let walker = sim.walker(0.0, 1.0, 0.0);
        sim.tick();
        let start = sim.place(walker).y;
        sim.run(8.0);
        assert_near!(sim.track(1.5)[&walker].highest(), start, 0.03, "{hertz}");
    }
}

#[test]
fn hopping_gives_no_more_traction_than_walking() {
    for mut sim in odd_stages() {
        let (ice, mud) = (WalkSurface::ice, WalkSurface::mud);
        let cases = [(30.0_f32, ice()), (15.0, ice()), (5.0, ice()), (0.0, ice()), (0.0, mud())];
        let cases = lanes(5.0, pairs(cases, [false, true])).into_iter();
        let cases = Vec::from_iter(cases.map(|(x, ((degrees, surface), hops))| {
            let ramp = sim.ramp(vec3(x, 0.0, 0.0), degrees, 140.0);
            sim.insert(ramp, surface);
            (sim.walker(x, 70.0 * degrees.to_radians().tan() + 0.05, -70.0), hops)
        }));
        sim.run(0.3);
        cases.iter().for_each(|it| _ = sim.walk(it.0, Vec3::NEG_Z));
        sim.watch(5.0, |sim| cases.iter().for_each(|&(it, hops)| sim.intent(it).jump = hops));
        for (index, pair) in cases.chunks(2).enumerate() {
            let [walked, hopped] = [0, 1].map(|it| -70.0 - sim.place(pair[it].0).z);
            assert!(hopped < walked + 0.05, "{index}: hopped {hopped} m, and walked {walked} m");
        }
    }
}

#[test]
fn a_jump_off_ice_stays_slippery_through_a_save_but_not_through_a_teleport() {
    let build = || {
        let mut sim = Sim::at_fps(64.0).tilted(odd_tilt());
        patch(&mut sim, 0.0, WalkSurface::ice());
        let walker = sim.walker(0.0, 0.0, 0.0);
        sim.run(0.2);
        (sim, walker)
    };
    let ((mut sim, walker), (mut loaded, copy)) = (build(), build());
    sim.intent(walker).jump = true;
    sim.run(0.1);
    sim.walk(walker, Vec3::NEG_Z);
    let bytes = postcard::to_allocvec(&WalkerSave::capture(sim.world(), walker).unwrap()).unwrap();
    let save: WalkerSave = postcard::from_bytes(&bytes).unwrap();
    save.restore(loaded.world_mut(), copy).unwrap();
    sim.run(0.5);
    loaded.run(0.5);
    assert!(sim.place(walker).z > -0.25, "{}", sim.place(walker));
    assert_near!(sim.place(walker).distance(loaded.place(copy)), 0.0, 1e-4);
    let high = sim.staged(Vec3::Y * 10.0);
    sim.edit::<WalkerState>(walker).teleport(high);
    sim.run(0.5);
    assert!(sim.place(walker).z < -0.75, "{}", sim.place(walker));
    assert_eq!(take_warnings(), [""; 0]);
}
