//! How the body camera follows its walker.

use crate::{movement::lean::roll, support::harness::*};

/// The intent of one tick in a route of walking, strafing, leaning, running, stairs and jumps.
fn scripted(tick: u32) -> WalkIntent {
    WalkIntent {
        movement: Vec2::new(
            if (20..50).contains(&tick) { 0.5 } else { 0.0 },
            if tick < 330 { 1.0 } else { 0.0 },
        ),
        lean: if (70..110).contains(&tick) { -1.0 } else { 0.0 },
        run: (120..250).contains(&tick),
        crouch: (290..340).contains(&tick),
        jump: tick == 130 || tick == 230,
        ..default()
    }
}

struct Take {
    /// The camera on the stage, six times a second.
    views: Vec<Transform>,
    /// The walker after each tick.
    body: Vec<(Vec3, Lean)>,
    steps: Vec<Vec3>,
}

#[derive(Resource, Default)]
struct Ticks(Vec<(Vec3, Lean)>);

fn film(fps: f64, tilt: Quat, comfort: Option<Comfort>) -> Take {
    let mut sim = Sim::flat(fps, tilt);
    sim.stairs(Vec3::new(0.5, 0.0, -4.03), 6, 0.18, 0.31, 6.0);
    sim.block([1.6, 0.0, -14.0], [2.0, 4.0, -22.0]);
    sim.block([-4.0, 0.0, -33.0], [4.0, 4.0, -34.0]);
    let walker = sim.walker(0.0, 0.0, 0.0);
    let camera = comfort.map(|comfort| sim.spawn((BodyCam::default(), comfort, CameraOf(walker))));
    sim.record::<Footstep>();
    sim.init_resource::<Ticks>()
        .add_systems(FixedUpdate, |mut intent: Single<&mut WalkIntent>, ticks: Res<Ticks>| {
            **intent = scripted(ticks.0.len() as u32)
        })
        .add_systems(FixedLast, |walker: Single<(&Position, &Lean)>, mut ticks: ResMut<Ticks>| {
            ticks.0.push((walker.0.0, *walker.1))
        });
    let mut views = Vec::new();
    for _ in 0..36 {
        sim.run(1.0 / 6.0);
        views.extend(camera.map(|camera| sim.drawn(camera)));
    }
    let steps = sim.recorded::<Footstep>().iter().map(|step| step.ground.point).collect();
    Take { views, body: sim.world().resource::<Ticks>().0.clone(), steps }
}

#[track_caller]
fn assert_same_views(first: &Take, second: &Take, metres: f32, degrees: f32) {
    for (instant, (first, second)) in first.views.iter().zip(&second.views).enumerate() {
        assert_near!(
            first.translation.distance(second.translation),
            0.0,
            metres,
            "at instant {instant}"
        );
        assert_near!(
            degrees_apart(first.rotation, second.rotation),
            0.0,
            degrees,
            "at instant {instant}"
        );
    }
    assert_eq!(first.steps.len(), second.steps.len());
}

#[test]
fn the_same_intent_gives_the_same_footage_at_any_frame_rate() {
    let reference = film(240.0, odd_tilt(), Some(Comfort::FULL));
    assert!(reference.steps.len() > 5);
    for fps in [30.0, 60.0, 144.0] {
        assert_same_views(&film(fps, odd_tilt(), Some(Comfort::FULL)), &reference, 0.01, 0.5);
    }
}

#[test]
fn the_footage_is_the_same_upside_down() {
    let upside_down = Quat::from_xyzw(0.0, 0.0, 1.0, 0.0);
    assert_same_views(
        &film(60.0, Quat::IDENTITY, Some(Comfort::FULL)),
        &film(60.0, upside_down, Some(Comfort::FULL)),
        0.001,
        0.05,
    );
}

#[test]
fn no_camera_or_comfort_setting_changes_the_walker() {
    let [full, reduced, none] = [Some(Comfort::FULL), Some(Comfort::REDUCED_MOTION), None]
        .map(|comfort| film(60.0, odd_tilt(), comfort));
    assert!(full.body == none.body && reduced.body == none.body);
    assert!(full.steps == none.steps && reduced.steps == none.steps);
    assert!(full.views.iter().any(|view| roll(*view).abs() > 10.0));
    assert!(reduced.views.iter().all(|view| degrees_apart(view.rotation, Quat::IDENTITY) < 0.01));
}

#[test]
fn a_turn_on_the_spot_ends_the_same_at_any_frame_rate() {
    for (degrees, seconds) in [(90.0, 0.5), (170.0, 1.0 / 6.0), (10.0, 1.0 / 6.0)] {
        let ends = [30.0, 60.0, 120.0, 240.0].map(|fps| {
            let mut sim = Sim::flat(fps, odd_tilt());
            let player = sim.player(0.0, 0.0, 0.0);
            let camera = sim.camera(player);
            sim.run(0.5);
            let frames = (seconds * fps as f32).round();
            for _ in 0..frames as usize {
                sim.turn_mouse(degrees / frames, 0.2 * degrees / frames);
                sim.update();
            }
            sim.run(0.1);
            sim.drawn(camera).rotation
        });
        for end in ends {
            assert_near!(degrees_apart(end, ends[3]), 0.0, 0.5, "{degrees}° in {seconds} s");
        }
    }
}

#[test]
fn the_camera_moves_evenly_between_ticks() {
    for fps in [60.0, 144.0, 240.0] {
        let mut sim = Sim::at_fps(fps);
        sim.planet(Vec3::ZERO, 20.0);
        sim.stage.rotation = odd_tilt();
        let player = sim.player(0.0, 20.0, 0.0);
        let camera = sim.camera(player);
        sim.edit::<Comfort>(camera).bob = 0.0;
        sim.press(KeyCode::KeyW);
        let poses = sim.watch(4.0, |sim| {
            sim.turn_mouse(60.0 / fps as f32, 0.0);
            sim.drawn(camera)
        });
        let measures: [fn(&[Transform]) -> f32; 2] = [
            |pair| pair[0].translation.distance(pair[1].translation),
            |pair| degrees_apart(pair[0].rotation, pair[1].rotation),
        ];
        for measure in measures {
            let steps: Vec<_> = poses[poses.len() / 2..].windows(2).map(measure).collect();
            let mean = steps.iter().sum::<f32>() / steps.len() as f32;
            steps.iter().for_each(|step| assert_near!(*step, mean, 0.02 * mean, "{fps} fps"));
        }
    }
}

#[test]
fn the_gaze_leads_and_the_camera_trails_by_its_lag_and_no_more_than_its_cap() {
    let mut sim = Sim::flat(120.0, odd_tilt());
    let player = sim.player(0.0, 0.0, 0.0);
    let cameras = [BodyCam::default(), BodyCam::drifting()]
        .map(|settings| sim.spawn((settings, Comfort { bob: 0.0, ..default() }, CameraOf(player))));
    let gaze = sim.spawn((RigAnchor::Gaze, ChildOf(cameras[0])));
    let trail = |sim: &Sim, camera: Entity| {
        degrees_between(*sim.drawn(camera).forward(), *sim.drawn(gaze).forward())
    };
    sim.run(1.0);
    sim.turn_mouse(90.0, 0.0);
    sim.update();
    assert_near!(degrees_between(*sim.drawn(gaze).forward(), Vec3::X), 0.0, 0.01);
    assert_near!(trail(&sim, cameras[0]), 12.0, 0.01);
    sim.run(0.05);
    assert_near!(trail(&sim, cameras[0]), 12.0 / std::f32::consts::E, 0.01);
    sim.run(0.95);
    assert_near!(trail(&sim, cameras[1]), 90.0 * 0.995_f32.powi(60), 0.1);
}

#[test]
fn offsets_and_zoom_compose_with_the_profiles_and_the_camera_aims_at_the_focus() {
    let mut sim = Sim::flat(60.0, odd_tilt());
    sim.block([-4.0, 0.0, -3.0], [4.0, 4.0, -4.0]);
    let player = sim.player(0.0, 0.0, 0.0);
    let camera = sim.camera(player);
    sim.insert(
        camera,
        (
            CameraOffset { zoom: 2.0, translation: Vec3::new(0.2, -0.3, 0.0), ..default() },
            Comfort { bob: 0.0, ..default() },
        ),
    );
    let fov = |sim: &Sim| match sim.get::<Projection>(camera) {
        Projection::Perspective(projection) => {
            2.0 * ((0.5 * projection.fov).tan() * 2.0).atan().to_degrees()
        }
        _ => panic!("not a perspective"),
    };
    sim.run(2.0);
    let view = sim.drawn(camera);
    assert_near!(view.translation.distance(Vec3::new(0.2, 1.354, 0.0)), 0.0, 0.001);
    assert_near!(
        degrees_between(
            *view.forward(),
            sim.on_stage(sim.get::<GazeFocus>(player).point) - view.translation
        ),
        0.0,
        0.01
    );
    assert_near!(fov(&sim), 80.0, 0.01);

    sim.press(KeyCode::KeyS);
    sim.press(KeyCode::ShiftLeft);
    let fovs = sim.watch(2.0, |sim| fov(sim));
    assert!(fovs.windows(2).all(|pair| (-0.001..0.5).contains(&(pair[1] - pair[0]))));
    assert_near!(fov(&sim), 86.0, 0.01);
}

#[test]
fn landings_and_kicks_shake_the_rig_and_it_settles() {
    let mut sim = Sim::flat(200.0, odd_tilt());
    let player = sim.player(0.0, 0.5 * G * 0.25, 0.0);
    let camera = sim.camera(player);
    sim.edit::<Comfort>(camera).bob = 0.0;
    let lowest =
        sim.watch(2.0, |sim| sim.drawn(camera).translation.y).into_iter().fold(f32::MAX, f32::min);
    assert_near!(1.654 - lowest, 0.015 * 0.5 * G, 0.003);
    sim.edit::<CameraShake>(camera).kick(Vec3::X * 0.05, Vec3::ZERO);
    let pitches = sim.watch(1.0, |sim| sim.drawn(camera).forward().y.asin());
    assert_near!(pitches.iter().copied().fold(0.0, f32::max), 0.05, 0.0005);
    assert_near!(*pitches.last().unwrap(), 0.0, 0.0001);
}

#[test]
fn stairs_do_not_jolt_the_camera() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    sim.stairs(Vec3::NEG_Z * 2.0, 8, 0.3, 0.6, 9.0);
    let player = sim.player(0.0, 0.0, 0.0);
    let camera = sim.camera(player);
    sim.edit::<Comfort>(camera).bob = 0.0;
    sim.run(1.0);
    for key in [KeyCode::KeyW, KeyCode::KeyS] {
        sim.press(key);
        let heights =
            sim.watch(2.0, |sim| Vec2::new(sim.place(player).y, sim.drawn(camera).translation.y));
        sim.release(key);
        // The greatest change of vertical speed in one tick, of the body and of the camera.
        let jolt = heights
            .windows(3)
            .map(|three| (three[0] - 2.0 * three[1] + three[2]).abs() / TICK)
            .fold(Vec2::ZERO, Vec2::max);
        assert!(jolt.x > 5.0 && jolt.y < 1.0, "{jolt}");
    }
}

#[test]
fn two_cameras_show_two_players_also_from_under_a_parent() {
    let mut sim = Sim::flat(60.0, odd_tilt());
    let walkers = [sim.walker(-5.0, 0.0, 0.0), sim.walker(5.0, 0.0, 0.0)];
    let cameras = walkers.map(|walker| sim.camera(walker));
    sim.insert(cameras[1], ChildOf(walkers[0]));
    *sim.intent(walkers[0]) = WalkIntent { movement: Vec2::Y, ..default() };
    *sim.intent(walkers[1]) = WalkIntent { lean: 1.0, ..default() };
    sim.run(1.0);
    for (walker, camera) in walkers.into_iter().zip(cameras) {
        assert_near!(
            sim.drawn(camera).translation.distance(sim.on_stage(sim.get::<Gaze>(walker).eye)),
            0.0,
            0.09
        );
        assert_near!(roll(sim.drawn(camera)), sim.get::<Lean>(walker).total().to_degrees(), 0.5);
    }
}
