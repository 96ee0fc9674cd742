//! Aiming through the body camera: its focus, its zoom, its crosshair and markers.

use crate::support::{harness::*, scenes::*};

fn steady_camera(sim: &mut Sim, walker: Entity, translation: Vec3) -> Entity {
    let camera = sim.camera(walker);
    sim.insert(
        camera,
        (CameraOffset { translation, ..default() }, Comfort { bob: 0.0, ..default() }),
    )
}

#[test]
fn a_camera_off_the_eye_aims_at_the_focus_at_any_pitch() {
    for mut sim in floors() {
        let offsets = [Vec3::X * 0.3, Vec3::NEG_Y * 0.3, vec3(-0.2, 0.2, 0.1)];
        let cases = lanes(5.0, pairs(offsets, [-0.3, -1.0, -1.4, -1.57]));
        let rigs = Vec::from_iter(cases.iter().map(|&(x, (offset, _))| {
            let walker = sim.walker(x, 0.0, 0.0);
            (walker, steady_camera(&mut sim, walker, offset))
        }));
        sim.run(0.1);
        for ((walker, _), (_, (_, pitch))) in rigs.iter().zip(&cases) {
            sim.insert(*walker, Look { yaw: 0.4, pitch: *pitch });
        }
        sim.run(1.5);
        for ((walker, camera), case) in rigs.into_iter().zip(cases) {
            let focus = sim.on_stage(sim.get::<GazeFocus>(walker).point);
            assert_near!(sim.off_centre(camera, focus), 0.0, 0.05, "{case:?}");
        }
    }
}

#[test]
fn a_passer_by_leaves_the_picture_alone_and_one_who_stays_gets_the_focus() {
    for mut sim in floors() {
        let lanes = [(0.0, 1.4_f32), (20.0, 0.3), (40.0, 0.0)].map(|(x, speed)| {
            let walker = sim.walker(x, 0.0, 0.0);
            let camera = steady_camera(&mut sim, walker, Vec3::NEG_Y * 0.3);
            sim.run(0.1);
            let passer = sim.walker(x - 0.5 * speed - 0.2 * speed.ceil(), 0.0, -1.3);
            sim.edit::<Walker>(passer).walk_speed = speed;
            sim.walk(passer, Vec3::X);
            (walker, camera)
        });
        let pitch = |sim: &Sim, camera| sim.drawn(camera).forward().y.asin().to_degrees();
        let seen = sim.watch(2.5, |sim| {
            lanes.map(|(walker, camera)| {
                (sim.get::<GazeFocus>(walker).hit.is_some(), pitch(sim, camera))
            })
        });
        for lane in 0..2 {
            assert!(seen.iter().any(|all| all[lane].0), "nobody crossed the gaze");
            assert!(largest(seen.iter().map(|all| all[lane].1.abs())) < 0.3);
        }
        let focus = sim.on_stage(sim.get::<GazeFocus>(lanes[2].0).point);
        assert_near!(sim.off_centre(lanes[2].1, focus), 0.0, 0.05);
    }
}

#[test]
fn zoom_slows_the_look_and_calms_the_bob() {
    let mut sim = Sim::flat(120.0, odd_tilt());
    let players = [sim.player(0.0, 0.0, 0.0), sim.player(9.0, 0.0, 0.0)];
    let cameras = players.map(|player| sim.camera(player));
    sim.edit::<CameraOffset>(cameras[1]).zoom = 4.0;
    sim.turn_mouse(40.0, 0.0);
    sim.press(KeyCode::KeyW);
    let bobs = sim.watch(3.0, |sim| cameras.map(|camera| sim.get::<CameraRig>(camera).bob()));
    assert_near!(
        largest(bobs.iter().map(|it| it[1])),
        largest(bobs.iter().map(|it| it[0])) / 4.0,
        1e-4
    );
    let yaws = |sim: &Sim| players.map(|player| sim.get::<Look>(player).yaw.to_degrees().round());
    assert_eq!(yaws(&sim), [-40.0, -10.0]);
    sim.despawn(cameras[1]);
    sim.turn_mouse(40.0, 0.0);
    sim.update();
    assert_eq!(yaws(&sim), [-80.0, -50.0]);
}

#[test]
fn the_crosshair_and_markers_are_where_this_frame_draws_them() {
    #[derive(Resource, Default)]
    struct SeenByMarkers(GlobalTransform);

    let mut sim = Sim::flat(60.0, odd_tilt());
    let player = sim.player(0.0, 0.0, 0.0);
    let camera = sim.camera(player);
    let mark = |camera: Single<&GlobalTransform, With<BodyCam>>,
                mut seen: ResMut<SeenByMarkers>| {
        seen.0 = **camera;
    };
    sim.init_resource::<SeenByMarkers>()
        .add_systems(PostUpdate, mark.in_set(BodyCamSystems::Markers));
    sim.press(KeyCode::KeyW);
    let off_gaze = sim.watch(1.0, |sim| {
        sim.turn_mouse(2.0, 0.1);
        let drawn = *sim.get::<GlobalTransform>(camera);
        let ray = sim.get::<CameraRig>(camera).crosshair().unwrap();
        assert_near!(ray.origin.distance(drawn.translation()), 0.0, 1e-4);
        assert_near!(degrees_between(*ray.direction, *drawn.forward()), 0.0, 0.001);
        assert_eq!(sim.world().resource::<SeenByMarkers>().0, drawn);
        degrees_between(*ray.direction, *sim.get::<Gaze>(player).ray().direction)
    });
    assert!(largest(off_gaze) > 3.0);
}
