//! What the lens does to cameras, and where things show through it.

use bevy::{
    camera::{CameraProjection, Hdr, RenderTargetInfo},
    core_pipeline::tonemapping::Tonemapping,
    post_process::{auto_exposure::AutoExposure, effect_stack::Vignette},
    render::view::ColorGrading,
};

use crate::support::harness::*;

fn filmed() -> (Sim, Entity) {
    let mut sim = Sim::flat(60.0, odd_tilt());
    let player = sim.player(0.0, 0.0, 0.0);
    let camera = sim.camera(player);
    sim.run(0.2);
    (sim, camera)
}

#[test]
fn the_lens_leaves_the_games_effects_alone_and_gives_back_what_it_borrows() {
    let (mut sim, camera) = filmed();
    let mut grading = ColorGrading::default();
    grading.midtones.gain = 1.5;
    sim.insert(camera, (grading, Vignette { radius: 2.0, ..default() }, Tonemapping::AgX));
    let weapon = (ChildOf(camera), Camera3d::default(), Camera { order: 1, ..default() });
    let [weapon, hud] =
        [sim.spawn(weapon), sim.spawn((Camera2d, Camera { order: 2, ..default() }))];
    let state = |sim: &mut Sim| {
        sim.update();
        assert_eq!(sim.get::<ColorGrading>(camera).midtones.gain, 1.5);
        assert_eq!(sim.get::<Vignette>(camera).radius, 2.0);
        let hdr = [camera, weapon, hud].map(|camera| sim.has::<Hdr>(camera));
        (hdr, sim.has::<AutoExposure>(weapon), *sim.get::<Tonemapping>(camera))
    };
    let untouched = ([false; 3], false, Tonemapping::AgX);
    assert_eq!(state(&mut sim), untouched);
    sim.edit::<Lens>(camera).auto_exposure = true;
    assert_eq!(state(&mut sim), ([true; 3], true, Tonemapping::None));
    sim.remove::<Lens>(camera);
    assert_eq!(state(&mut sim), untouched);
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
