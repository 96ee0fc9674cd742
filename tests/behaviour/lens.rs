//! Which camera gets the lens, and where things show through it. The tour shows the pictures.

use bevy::{
    camera::{CameraProjection, RenderTargetInfo},
    core_pipeline::tonemapping::Tonemapping,
    post_process::{bloom::Bloom, effect_stack::Vignette},
    render::view::ColorGrading,
};

use crate::harness::*;

fn filmed() -> (Sim, Entity) {
    let mut sim = Sim::flat(60.0, odd_tilt());
    let player = sim.player(0.0, 0.0, 0.0);
    let camera = sim.camera(player);
    sim.run(0.2);
    (sim, camera)
}

#[test]
fn the_default_grading_is_unitys_and_comfort_scales_it_away() {
    let (mut sim, camera) = filmed();
    let section = sim.get::<ColorGrading>(camera).midtones;
    assert_near!(section.saturation, 0.7, 1e-6);
    assert_near!(section.gamma, 1.176, 0.001);
    assert_near!(section.gain, 0.739, 0.001);
    // 1.19 for Unity's 0.28, in a picture that our lens samples 0.783 times as wide.
    assert_near!(sim.get::<Vignette>(camera).radius, 1.19 * 0.783, 0.002);
    assert!(!sim.has::<Bloom>(camera));

    sim.insert(camera, Comfort::REDUCED_MOTION);
    sim.update();
    assert_eq!(sim.get::<ColorGrading>(camera).midtones, default());
    assert!(!sim.has::<Vignette>(camera));
}

#[test]
fn a_weapon_camera_takes_the_effects_so_that_they_apply_once() {
    let (mut sim, camera) = filmed();
    let effects = |sim: &Sim, camera| {
        let is_graded = sim.get::<ColorGrading>(camera).midtones != default();
        [
            sim.has::<Vignette>(camera),
            is_graded,
            *sim.get::<Tonemapping>(camera) != Tonemapping::None,
        ]
    };
    let weapon = sim.spawn((
        ChildOf(camera),
        Camera3d::default(),
        Camera { order: 1, ..default() },
        Tonemapping::AgX,
    ));
    sim.insert(camera, Tonemapping::AgX);
    sim.update();
    assert_eq!((effects(&sim, camera), effects(&sim, weapon)), ([false; 3], [true; 3]));
    sim.edit::<Camera>(weapon).is_active = false;
    sim.update();
    assert_eq!((effects(&sim, camera), effects(&sim, weapon)), ([true; 3], [false, false, true]));
    sim.remove::<Lens>(camera);
    sim.update();
    assert_eq!(effects(&sim, camera), [false, false, true]);
}

#[test]
fn a_world_point_maps_to_its_place_in_the_bent_picture_and_back() {
    let (mut sim, camera) = filmed();
    let mut computed = sim.edit::<Camera>(camera).map_unchanged(|camera| &mut camera.computed);
    computed.target_info =
        Some(RenderTargetInfo { physical_size: UVec2::new(1600, 900), scale_factor: 1.0 });
    computed.clip_from_view =
        PerspectiveProjection { aspect_ratio: 16.0 / 9.0, ..default() }.get_clip_from_view();
    sim.run(1.0);
    let (view, camera, pose) = (
        sim.get::<LensView>(camera),
        sim.get::<Camera>(camera),
        sim.get::<GlobalTransform>(camera),
    );
    let center = Vec2::new(800.0, 450.0);
    for (straight, magnified) in
        [(Vec2::new(810.0, 450.0), 1.535), (Vec2::new(800.0, 440.0), 1.535), (Vec2::ZERO, 1.0)]
    {
        let point = camera.viewport_to_world(pose, straight).unwrap().get_point(10.0);
        let bent = view.world_to_viewport(camera, pose, point).unwrap();
        assert_near!(bent.distance(center + (straight - center) * magnified), 0.0, 0.1, "{bent}");
        assert_near!(
            view.viewport_to_world(camera, pose, bent).unwrap().get_point(10.0).distance(point),
            0.0,
            0.001
        );
    }
    assert_eq!(view.world_to_viewport(camera, pose, pose.translation() + *pose.back()), None);
}

#[test]
fn the_recording_overlay_runs_with_the_clock_and_leaves_with_its_component() {
    let (mut sim, camera) = filmed();
    sim.insert(camera, RecordingOverlay { label: "CAM 2".into(), epoch: Some(86_400) });
    sim.run(2.0);
    let mut texts = sim.world_mut().query::<&Text>();
    assert_eq!(texts.single(sim.world()).unwrap().0, "REC  1970-01-02 00:00:02\nCAM 2");
    sim.remove::<RecordingOverlay>(camera);
    sim.update();
    assert_eq!(texts.iter(sim.world()).count(), 0);
}
