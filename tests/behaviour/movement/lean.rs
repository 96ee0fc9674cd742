//! The four leans, and the gaze.

use crate::support::harness::*;

/// The roll of a pose on the stage, in degrees to the right.
pub fn roll(pose: Transform) -> f32 {
    (-pose.right().y).atan2(pose.up().y).to_degrees()
}

fn leans(sim: &Sim, walker: Entity) -> [f32; 4] {
    let lean = sim.get::<Lean>(walker);
    [lean.manual, lean.strafe, lean.obstacle, lean.turn].map(f32::to_degrees)
}

#[test]
fn q_and_e_lean_at_65_degrees_a_second_up_to_15() {
    for (key, side) in [(KeyCode::KeyQ, -1.0), (KeyCode::KeyE, 1.0)] {
        let mut sim = Sim::flat(100.0, odd_tilt());
        sim.insert_resource(Time::<Fixed>::from_hz(100.0));
        let player = sim.player(0.0, 0.0, 0.0);
        let camera = sim.camera(player);
        sim.edit::<Comfort>(camera).bob = 0.0;
        sim.run(1.0);
        sim.press(key);
        sim.run(0.1);
        assert_near!(leans(&sim, player)[0], 6.5 * side, 0.001);
        sim.run(1.0);
        assert_near!(leans(&sim, player)[0], 15.0 * side, 0.001);
        assert_near!(roll(sim.drawn(camera)), 15.0 * side, 0.01);
        assert_near!(
            sim.drawn(camera).translation.x,
            0.9 * 15.0_f32.to_radians().sin() * side,
            0.001
        );
        sim.release(key);
        sim.run(0.24);
        assert_eq!(leans(&sim, player), [0.0; 4]);
    }
}

#[test]
fn a_lean_sees_round_a_corner_without_any_camera() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let corner = sim.block([-3.0, 0.0, -1.5], [0.15, 3.0, -1.6]);
    let beyond = sim.block([-3.0, 0.0, -10.0], [3.0, 3.0, -11.0]);
    let player = sim.player(0.0, 0.0, 0.0);
    sim.run(0.2);
    assert_eq!(sim.get::<GazeFocus>(player).hit.unwrap().collider, corner);
    sim.press(KeyCode::KeyE);
    sim.run(0.5);
    assert_eq!(sim.get::<GazeFocus>(player).hit.unwrap().collider, beyond);
    assert_near!(sim.on_stage(sim.get::<GazeFocus>(player).point).z, -10.0, 0.001);
}

#[test]
fn the_body_leans_toward_the_nearer_obstacle_and_further_the_nearer_that_is() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let cases = [
        (0.304, 1.05, false, -25.0),
        (1.05, 0.304, false, 25.0),
        (1.05, 0.5, false, 18.06),
        (1.05, 0.8, false, 7.23),
        (1.05, 0.99, false, 0.36),
        (0.8, 0.5, false, 10.84),
        (0.5, 0.5, false, 0.0),
        (1.05, 1.05, false, 0.0),
        (0.304, 3.0, true, 25.0),
    ];
    let mut x = 0.0;
    let walkers = cases.map(|(left, right, away, _)| {
        x += 10.0;
        sim.block([x - left - 1.0, 0.0, -2.0], [x - left, 3.0, 2.0]);
        sim.block([x + right + 1.0, 0.0, -2.0], [x + right, 3.0, 2.0]);
        let walker = sim.walker(x, 0.0, 0.0);
        sim.insert(walker, LeanSettings { away_from_obstacle: away, ..default() })
    });
    sim.run(1.0);
    for (walker, case) in walkers.into_iter().zip(cases) {
        assert_near!(leans(&sim, walker)[2], case.3, 0.01, "{case:?}");
    }
}

#[test]
fn cover_gives_way_to_a_lean_against_it_and_a_teammate_is_no_cover() {
    for mut sim in crate::support::scenes::floors() {
        let cases = [
            (true, 1.0, 15.0),
            (true, 0.5, -5.0),
            (true, 0.0, -25.0),
            (false, 1.0, 15.0),
            (false, 0.0, 0.0),
        ];
        let cases = crate::support::scenes::lanes(9.0, cases);
        let walkers = Vec::from_iter(cases.iter().map(|&(x, (is_wall, ..))| {
            match is_wall {
                true => sim.block([x - 2.0, 0.0, -2.0], [x - 0.304, 3.0, 2.0]),
                false => sim.walker(x - 0.9, 0.0, 0.0),
            };
            sim.walker(x, 0.0, 0.0)
        }));
        sim.run(1.0);
        walkers.iter().zip(&cases).for_each(|(walker, case)| sim.intent(*walker).lean = case.1.1);
        sim.run(0.3);
        for (walker, (_, case)) in walkers.into_iter().zip(cases) {
            assert_near!(sim.get::<Lean>(walker).total().to_degrees(), case.2, 0.01, "{case:?}");
        }
    }
}

#[test]
fn all_four_leans_work_at_once_and_add_up_to_the_roll() {
    for fps in [30.0, 60.0, 240.0] {
        let mut sim = Sim::flat(fps, odd_tilt());
        let player = sim.player(0.0, 0.0, 0.0);
        sim.edit::<Walker>(player).walk_speed = 0.0;
        let camera = sim.camera(player);
        sim.edit::<Comfort>(camera).bob = 0.0;
        // A post that keeps to the player's left as the player turns.
        let post = sim.solid(Collider::cylinder(0.35, 4.0), Transform::from_xyz(-1.2, 2.0, 0.0));
        sim.press(KeyCode::KeyD);
        sim.press(KeyCode::KeyQ);
        sim.watch(2.0, |sim| {
            sim.turn_mouse(180.0 / fps as f32, 0.0);
            let left =
                Quat::from_rotation_y(sim.get::<Look>(player).yaw) * Vec3::new(-1.2, 2.0, 0.0);
            sim.edit::<Position>(post).0 = odd_tilt() * left;
        });
        // The post trails by a frame, so the probe hits it a little off centre.
        let obstacle = leans(&sim, player)[2];
        assert_near!(obstacle, -5.0, 0.5, "{fps} fps");
        for (lean, expected) in leans(&sim, player).into_iter().zip([-15.0, 3.0, obstacle, 4.0]) {
            assert_near!(lean, expected, 0.05, "{fps} fps");
        }
        assert_near!(roll(sim.drawn(camera)), obstacle - 8.0, 0.25);
    }
}

#[test]
fn a_spine_bone_gets_the_lean_after_animation_and_the_camera_rides_it() {
    let mut sim = Sim::flat(60.0, odd_tilt());
    let player = sim.player(0.0, 0.0, 0.0);
    let camera = sim.camera(player);
    sim.edit::<Comfort>(camera).bob = 0.0;
    // Made in centimetres, with its own idea of the axes.
    let rest = Quat::from_rotation_x(1.0);
    let rig = sim.spawn((ChildOf(player), Transform::from_scale(Vec3::splat(0.01))));
    let bone = sim.spawn((ChildOf(rig), Transform::from_xyz(0.0, 25.0, 0.0).with_rotation(rest)));
    sim.insert(player, SpineBone(bone));
    sim.press(KeyCode::KeyE);
    sim.run(2.0);
    let tilted = |degrees: f32| Quat::from_rotation_z(-degrees.to_radians());
    let assert_spine_at = |sim: &Sim, degrees: f32| {
        assert_near!(degrees_apart(sim.drawn(bone).rotation, tilted(degrees) * rest), 0.0, 0.01);
        assert_near!(roll(sim.drawn(camera)), degrees, 0.02);
        let eye = Vec3::Y * (STANDING + 0.25) + tilted(degrees) * Vec3::Y * 0.5;
        assert_near!(sim.drawn(camera).translation.distance(eye), 0.0, 0.002);
    };
    assert_spine_at(&sim, 15.0);

    let animate = move |mut bones: Query<&mut Transform>| {
        bones.get_mut(bone).unwrap().rotation = tilted(5.0) * rest
    };
    sim.add_systems(PostUpdate, animate.in_set(bevy::app::AnimationSystems));
    sim.run(0.5);
    assert_spine_at(&sim, 20.0);
}

#[test]
fn zoom_calms_the_roll_of_the_obstacle_lean_and_leaves_the_eye_and_a_manual_lean_alone() {
    for mut sim in crate::support::scenes::odd_floors() {
        sim.block([-2.0, 0.0, -2.0], [-0.304, 3.0, 2.0]);
        let player = sim.player(0.0, 0.0, 0.0);
        sim.edit::<LeanSettings>(player).away_from_obstacle = true;
        let camera = sim.camera(player);
        let sights = sim.spawn((RigAnchor::Gaze, ChildOf(camera)));
        sim.edit::<Comfort>(camera).bob = 0.0;
        sim.press(KeyCode::KeyE);
        sim.run(1.0);
        let (gaze, place) = (*sim.get::<Gaze>(player), sim.drawn(camera).translation);
        for (zoom, degrees) in [(0.5, 40.0), (1.0, 40.0), (2.0, 27.5), (10.0, 17.5)] {
            sim.edit::<CameraOffset>(camera).zoom = zoom;
            sim.run(0.1);
            assert_near!(roll(sim.drawn(camera)), degrees, 0.02, "at a zoom of {zoom}");
            assert_near!(roll(sim.drawn(sights)), degrees, 0.02, "at a zoom of {zoom}");
            assert_near!(sim.drawn(camera).translation.distance(place), 0.0, 1e-3);
            assert_near!(degrees_apart(sim.get::<Gaze>(player).rotation, gaze.rotation), 0.0, 1e-3);
        }
    }
}
