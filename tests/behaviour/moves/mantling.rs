//! Pulling up onto ledges.

use crate::support::{harness::*, scenes::*};

fn ledge(sim: &mut Sim, x: f32, height: f32) -> Entity {
    sim.block([x - 2.0, 0.0, -1.0], [x + 2.0, height, -30.0]);
    sim.player_with([x, 0.0, 0.0], Mantle::default())
}

#[test]
fn ledges_are_mantled_up_to_their_height_and_only_with_room() {
    for (mut sim, runs_up) in odd_floors().zip([false, true]).chain(odd_floors().zip([true, false]))
    {
        // Its height, the room above it, and whether it is mantled.
        let cases = [0.6, 0.9, 1.3, 1.7, 2.0].map(|height| (height, 9.0, true)).into_iter();
        let cases = cases.chain([
            (2.3, 9.0, false),
            (3.5, 9.0, false),
            (1.8, 0.9, false),
            (1.8, 1.25, true),
        ]);
        let cases =
            Vec::from_iter(lanes(6.0, cases).into_iter().map(|(x, (height, room, is_taken))| {
                sim.block([x - 2.0, height + room, -1.0], [x + 2.0, height + room + 3.0, -30.0]);
                (ledge(&mut sim, x, height), height, room, is_taken)
            }));
        sim.press(KeyCode::KeyW);
        sim.run(if runs_up { 0.08 } else { 0.5 });
        assert!(cases.iter().all(|case| sim.feet(case.0) < 0.01));
        sim.press(KeyCode::Space);
        sim.run(1.8);
        for (walker, height, room, is_taken) in cases {
            assert_near!(
                sim.feet(walker),
                if is_taken { height } else { 0.0 },
                0.01,
                "{height} {room}"
            );
            assert_eq!(sim.motion(walker).crouching, room == 1.25);
        }
    }
}

#[test]
fn the_camera_goes_smoothly_over_a_ledge_on_a_moving_platform() {
    for fps in [60.0, 144.0] {
        let mut sim = Sim::at_fps(fps).tilted(odd_tilt());
        let deck = sim.platform([20.0, 1.0, 40.0], at(0.0, -0.5, 0.0), vec3(9.0, 0.0, 3.0));
        sim.spawn((Collider::cuboid(4.0, 1.9, 10.0), at(0.0, 1.45, -6.0), ChildOf(deck)));
        let player = (Walker::default(), WalkAction::default_input_map(), Mantle::default());
        let walker = sim.spawn((player, at(0.0, 0.5 + STANDING, 0.0), ChildOf(deck)));
        let camera = sim.camera(walker);
        sim.press(KeyCode::KeyW);
        sim.run(1.0);
        sim.tap(KeyCode::Space);
        let mut progress = Vec::new();
        let places = sim.watch(1.2, |sim| {
            progress.extend(
                sim.is_in(walker, Mantle::MODE).then(|| sim.get::<PullUp>(walker).progress()),
            );
            sim.drawn(camera).translation - sim.drawn(deck).translation
        });
        let velocities = Vec::from_iter(places.windows(2).map(|it| (it[1] - it[0]) * fps as f32));
        assert!(largest(velocities.iter().map(|it| it.length())) < 5.2);
        assert_near!(largest(velocities.windows(2).map(|it| it[0].distance(it[1]))), 0.0, 1.0);
        assert!(progress.is_sorted() && progress.last() == Some(&1.0));
        assert_near!(sim.position_on(deck, walker).y, 2.4 + STANDING, 0.01);
    }
}

#[test]
fn nobody_mantles_without_pushing_or_onto_another_walker() {
    for mut sim in odd_floors() {
        let idle = ledge(&mut sim, 0.0, 1.5);
        sim.insert(idle, sim.stage * at(0.0, STANDING, -0.69));
        sim.walker(10.0, 0.0, -0.7);
        let pushy = sim.hiker(10.0, 0.0, 0.0);
        sim.insert(pushy, Mantle::default());
        sim.run(0.2);
        sim.press(KeyCode::Space);
        sim.intent(pushy).jump = true;
        sim.watch(1.2, |sim| {
            assert!(!sim.is_in(idle, Mantle::MODE) && !sim.is_in(pushy, Mantle::MODE))
        });
    }
}

#[test]
fn a_fence_of_any_thickness_is_mantled() {
    for mut sim in odd_floors() {
        let cases = lanes(5.0, pairs([0.0, 0.02, 0.1, 0.3], [1.4, 2.0])).into_iter();
        let cases = Vec::from_iter(cases.map(|(x, (thickness, height))| {
            if thickness == 0.0 {
                let upright = Quat::from_rotation_x(std::f32::consts::FRAC_PI_2);
                sim.solid(
                    grid_mesh(vec2(4.0, height), 0.5),
                    at(x, 0.5 * height, -1.0).with_rotation(upright),
                );
            } else {
                sim.block([x - 2.0, 0.0, -1.0], [x + 2.0, height, -1.0 - thickness]);
            }
            (sim.player_with([x, 0.0, 0.0], Mantle::default()), thickness, height)
        }));
        sim.press(KeyCode::KeyW);
        sim.run(0.4);
        sim.press(KeyCode::Space);
        sim.run(2.0);
        for (walker, thickness, height) in cases {
            assert!(sim.place(walker).z < -3.0 && sim.grounded(walker), "{thickness} {height}");
        }
    }
}

#[test]
fn jumping_on_stairs_is_no_mantle() {
    for mut sim in odd_floors() {
        let stairs = [(0.17, 0.28), (0.2, 0.25), (0.3, 0.3), (0.12, 0.6), (0.34, 0.22)];
        let cases = lanes(4.0, pairs(stairs, [0.6, 1.5, 2.4, 3.3])).into_iter();
        let cases = Vec::from_iter(cases.map(|(x, case @ ((rise, run), distance))| {
            sim.stairs(vec3(x, 0.0, -distance), 30, rise, run, 20.0);
            (sim.player_with([x, 0.0, 0.0], Mantle::default()), case)
        }));
        sim.press(KeyCode::KeyW);
        for _ in 0..5 {
            sim.press(KeyCode::Space);
            sim.watch(0.4, |sim| {
                cases.iter().for_each(|(walker, case)| {
                    assert_eq!(sim.motion(*walker).mode, None, "{case:?}")
                });
            });
            sim.release(KeyCode::Space);
            sim.frames(2);
        }
        assert!(cases.iter().all(|(walker, _)| sim.feet(*walker) > 1.0));
    }
}

#[test]
fn a_wall_that_leans_a_little_over_the_walker_is_mantled() {
    for mut sim in odd_floors() {
        let cases = lanes(6.0, [0.0002, 0.005, 0.03]).into_iter();
        let walkers = Vec::from_iter(cases.map(|(x, lean)| {
            let pose = at(x, 0.0, -1.0).with_rotation(Quat::from_rotation_x(lean));
            sim.solid(Collider::cuboid(3.0, 3.8, 12.0), pose * at(0.0, 0.0, -6.0));
            let walker = sim.hiker(x, 0.0, 0.0);
            sim.insert(walker, Mantle::default())
        }));
        sim.run(0.5);
        walkers.iter().for_each(|it| sim.intent(*it).jump = true);
        sim.run(0.1);
        assert!(walkers.iter().all(|it| sim.is_in(*it, Mantle::MODE)));
        sim.run(1.4);
        assert!(walkers.iter().all(|it| sim.grounded(*it) && sim.feet(*it) > 1.85));
    }
}
