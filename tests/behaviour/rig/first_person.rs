//! A first-person camera on a walker that has a model. What it draws is tested among the camera's pictures.

use super::support::*;
use crate::support::harness::*;

#[test]
fn a_quick_turn_twists_the_view_less_than_80_degrees_from_the_body() {
    for (fps, key) in [(30.0, None), (144.0, None), (144.0, Some(KeyCode::KeyD))] {
        let mut sim = rig_stage(fps);
        sim.floor();
        let figure = sim.hero(&CharacterFile::hero(), Vec3::ZERO);
        sim.insert(figure.walker, WalkAction::default_input_map());
        let camera = sim.camera(figure.walker);
        key.into_iter().for_each(|key| sim.press(key));
        sim.run(0.6);
        for degrees in [170.0, -170.0] {
            sim.turn_mouse(degrees, 0.0);
            sim.watch(1.0, |sim| {
                let [view, chest] = [camera, sim.bone(figure.model, "chest")]
                    .map(|it| sim.drawn(it).forward().with_y(0.0));
                assert_near!(degrees_between(view, chest), 0.0, 80.0, "at {fps} fps with {key:?}");
            });
        }
    }
}

#[test]
fn looking_down_the_eye_is_in_front_of_the_chest_unless_the_model_is_hidden() {
    let mut sim = rig_stage(60.0);
    sim.floor();
    let figure = sim.hero(&CharacterFile::hero(), Vec3::ZERO);
    sim.insert(figure.walker, WalkAction::default_input_map());
    let camera = sim.camera(figure.walker);
    sim.run(0.2);
    sim.turn_mouse(0.0, -80.0);
    sim.run(1.0);
    let shown = sim.drawn(camera).translation.z;
    sim.insert(figure.model, Visibility::Hidden);
    sim.run(0.2);
    assert!(shown < -0.2 && sim.drawn(camera).translation.z > shown + 0.15, "{shown}");
}

#[test]
fn crouching_at_a_wall_keeps_the_head_out_of_it_and_the_eye_out_of_the_chest() {
    let without_crouch = hero_with(&[("Idle", "Idle"), ("Walk", "Walk")]);
    for (fps, file) in [(30.0, CharacterFile::hero()), (144.0, without_crouch)] {
        let mut sim = rig_stage(fps);
        sim.floor();
        sim.block([-3.0, 0.0, -1.0], [3.0, 3.0, -2.0]);
        let figure = sim.hero(&file, Vec3::ZERO);
        sim.insert(figure.walker, WalkAction::default_input_map());
        let camera = sim.camera(figure.walker);
        sim.press(KeyCode::ControlLeft);
        sim.run(0.5);
        sim.turn_mouse(0.0, -70.0);
        sim.run(0.5);
        let head = sim.bone(figure.model, "head");
        let lead = |sim: &Sim| sim.bone_place(head).z - sim.drawn(camera).translation.z;
        let in_the_open = lead(&sim);
        sim.press(KeyCode::KeyW);
        sim.watch(1.5, |sim| assert!(sim.bone_place(head).z > -0.9, "at {fps} fps"));
        assert_near!(sim.place(figure.walker).z, -0.7, 0.01);
        assert_near!(lead(&sim), in_the_open, 0.05, "at {fps} fps");
    }
}

#[test]
fn the_camera_on_a_model_can_be_hit_when_it_crouches_leans_and_looks_down() {
    for (fps, crouch, lean, pitch) in
        [(30.0, true, 0.0, 0.0), (144.0, true, 1.0, -1.2), (60.0, false, -1.0, -1.2)]
    {
        let mut sim = rig_stage(fps);
        sim.floor();
        let figure = sim.hero(&CharacterFile::hero(), Vec3::ZERO);
        sim.edit::<LeanSettings>(figure.walker).manual_angle = 25.0_f32.to_radians();
        let camera = sim.camera(figure.walker);
        *sim.intent(figure.walker) = WalkIntent { crouch, lean, ..default() };
        sim.edit::<Look>(figure.walker).pitch = pitch;
        sim.run(1.0);
        assert!(sim.can_be_hit_at(figure.walker, sim.camera_position(camera)), "at {fps} fps");
        // The model gives way with the camera, which would otherwise be in its back.
        let lead =
            sim.bone_place(sim.bone(figure.model, "head")).z - sim.drawn(camera).translation.z;
        assert!(lead > 0.0, "{lead} m at {fps} fps");
    }
}
