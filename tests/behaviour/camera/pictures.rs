//! The lens among a game's other cameras and effects, on rendered pictures. All are drawn by one app.

use std::{collections::HashMap, time::Duration};

use bevy::{
    anti_alias::fxaa::Fxaa,
    camera::{RenderTarget, Viewport, visibility::RenderLayers},
    core_pipeline::tonemapping::Tonemapping,
    log::LogPlugin,
    post_process::{bloom::Bloom, effect_stack::Vignette},
    render::{
        RenderPlugin,
        gpu_readback::{Readback, ReadbackComplete},
        pipelined_rendering::PipelinedRenderingPlugin,
        render_resource::{TextureFormat, TextureUsages},
        view::ColorGrading,
    },
    time::TimeUpdateStrategy,
    window::ExitCondition,
    winit::WinitPlugin,
};
use bevy_egui::{
    EguiContexts, EguiGlobalSettings, EguiPlugin, EguiPrimaryContextPass, PrimaryEguiContext, egui,
};

use crate::support::harness::*;

const SIZE: UVec2 = uvec2(128, 64);

#[derive(Clone, Default)]
struct Picture(Vec<[u8; 4]>);

impl Picture {
    fn at(&self, x: u32, y: u32) -> Vec3 {
        let [red, green, blue, _] = self.0[(y * SIZE.x + x) as usize].map(f32::from);
        vec3(red, green, blue)
    }

    fn pixels(area: URect) -> impl Iterator<Item = (u32, u32)> {
        (area.min.y..area.max.y).flat_map(move |y| (area.min.x..area.max.x).map(move |x| (x, y)))
    }

    /// The share of `area` that differs from the same in `other`, `shift` pixels to the right.
    fn unlike(&self, other: &Self, area: URect, shift: u32) -> f32 {
        let differs = |&(x, y): &(u32, u32)| self.at(x, y).distance(other.at(x + shift, y)) > 6.0;
        Self::pixels(area).filter(differs).count() as f32 / area.size().element_product() as f32
    }

    fn mean(&self, area: URect, measure: impl Fn(Vec3) -> f32) -> f32 {
        let sum: f32 = Self::pixels(area).map(|(x, y)| measure(self.at(x, y))).sum();
        sum / area.size().element_product() as f32
    }
}

#[derive(Resource, Default)]
struct Pictures(HashMap<&'static str, Picture>);

struct Studio {
    app: App,
    walker: Entity,
}

impl Studio {
    /// A walker before a wall of coloured tiles.
    fn new() -> Self {
        let mut app = App::new();
        let plugins = DefaultPlugins
            .set(WindowPlugin {
                primary_window: None,
                exit_condition: ExitCondition::DontExit,
                ..default()
            })
            .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
            .set(AssetPlugin { watch_for_changes_override: Some(false), ..default() })
            .disable::<WinitPlugin>()
            .disable::<LogPlugin>()
            .disable::<bevy::audio::AudioPlugin>()
            .disable::<PipelinedRenderingPlugin>();
        app.add_plugins((
            plugins,
            PhysicsPlugins::default(),
            PlanetWalkPlugins::default(),
            EguiPlugin::default(),
        ))
        .insert_resource(Gravity::ZERO)
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(16)))
        .init_resource::<Pictures>();
        while app.plugins_state() == bevy::app::PluginsState::Adding {
            bevy::tasks::tick_global_task_pools_on_main_thread();
        }
        app.finish();
        app.cleanup();
        let world = app.world_mut();
        world.resource_mut::<EguiGlobalSettings>().auto_create_primary_context = false;
        let tile = Mesh3d(world.add_asset(Cuboid::new(1.0, 1.0, 0.1)));
        let colors =
            [Color::srgb(0.8, 0.2, 0.1), Color::srgb(0.2, 0.6, 0.3), Color::srgb(0.6, 0.6, 0.9)];
        let paints = colors.map(|base_color| {
            MeshMaterial3d::<StandardMaterial>(world.add_asset(StandardMaterial {
                base_color,
                unlit: true,
                ..default()
            }))
        });
        for index in 0..91_u8 {
            let pose =
                Transform::from_xyz(f32::from(index % 13) - 6.0, f32::from(index / 13) - 2.0, -3.0);
            world.spawn((tile.clone(), paints[usize::from(index % 3)].clone(), pose));
        }
        let walker = world.spawn(Walker::default()).id();
        Self { app, walker }
    }

    fn target(&mut self, name: &'static str) -> RenderTarget {
        let mut image =
            Image::new_target_texture(SIZE.x, SIZE.y, TextureFormat::Rgba8UnormSrgb, None);
        image.texture_descriptor.usage |= TextureUsages::COPY_SRC;
        let image = self.app.world_mut().add_asset(image);
        self.app.world_mut().spawn(Readback::texture(image.clone())).observe(
            move |read: On<ReadbackComplete>, mut pictures: ResMut<Pictures>| {
                pictures.0.insert(name, Picture(read.data.as_chunks().0.to_vec()));
            },
        );
        RenderTarget::Image(image.into())
    }

    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.app.world_mut().spawn(bundle).id()
    }

    fn body_cam(&mut self, target: &RenderTarget, extra: impl Bundle) -> Entity {
        self.spawn((
            Camera3d::default(),
            BodyCam::default(),
            CameraOf(self.walker),
            target.clone(),
            extra,
        ))
    }

    /// A body camera with a picture of its own.
    fn shot(&mut self, name: &'static str, extra: impl Bundle) -> (Entity, RenderTarget) {
        let target = self.target(name);
        (self.body_cam(&target, extra), target)
    }

    /// A child camera that draws nothing.
    fn weapon(&mut self, (camera, target): (Entity, RenderTarget), viewport: Option<Viewport>) {
        let settings =
            Camera { order: 1, clear_color: ClearColorConfig::None, viewport, ..default() };
        self.spawn((
            Camera3d::default(),
            settings,
            target,
            RenderLayers::layer(1),
            ChildOf(camera),
        ));
    }

    /// Time stands still at the end, so that it doesn't matter from which frame each picture is.
    fn develop(mut self) -> HashMap<&'static str, Picture> {
        (0..4).for_each(|_| self.app.update());
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
        (0..8).for_each(|_| self.app.update());
        std::mem::take(&mut self.app.world_mut().resource_mut::<Pictures>().0)
    }
}

fn viewport(area: URect) -> Option<Viewport> {
    Some(Viewport { physical_position: area.min, physical_size: area.size(), ..default() })
}

fn paint_square(mut contexts: EguiContexts) {
    if let Ok(context) = contexts.ctx_mut() {
        let square = egui::Rect::from_min_max(egui::pos2(90.0, 10.0), egui::pos2(110.0, 30.0));
        context.debug_painter().rect_filled(square, 0.0, egui::Color32::MAGENTA);
    }
}

#[test]
fn the_lens_keeps_to_its_own_picture_and_composes_with_the_games_effects() {
    let mut studio = Studio::new();
    let [whole, left, right] =
        [(0, 128), (0, 64), (64, 128)].map(|(from, to)| URect::new(from, 0, to, 64));
    let over = || Camera { order: 2, clear_color: ClearColorConfig::None, ..default() };

    studio.shot("plain", ());
    let (_, target) = studio.shot("hud", ());
    studio.spawn((Camera2d, over(), target));
    let (camera, target) = studio.shot("child hud", ());
    studio.spawn((Camera2d, Camera { order: 1, ..default() }, target, ChildOf(camera)));
    let shot = studio.shot("weapon", ());
    studio.weapon(shot, None);
    let shot = studio.shot("inset", ());
    studio.weapon(shot, viewport(URect::new(100, 5, 120, 25)));

    studio.shot("bloom", Bloom::NATURAL);
    let (camera, target) = studio.shot("bloom, weapon and hud", Bloom::NATURAL);
    studio.weapon((camera, target.clone()), None);
    studio.spawn((Camera2d, over(), target));

    let split = studio.target("split");
    for (order, half) in [(0, left), (1, right)] {
        let lens = Lens { chromatic_aberration: 0.08, ..default() };
        studio.body_cam(&split, (Camera { order, viewport: viewport(half), ..default() }, lens));
    }

    let shot = studio.shot("ui", PrimaryEguiContext);
    let node = Node { left: px(10), top: px(40), width: px(20), height: px(15), ..default() };
    studio.spawn((node, BackgroundColor(Color::WHITE), UiTargetCamera(shot.0)));
    studio.weapon(shot, None);
    studio.app.add_systems(EguiPrimaryContextPass, paint_square);

    let grey = || Lens { saturation: 0.0, ..default() };
    studio.shot("grey", (grey(), Tonemapping::None));
    let mut dark = ColorGrading::default();
    dark.global.exposure = -2.0;
    studio.shot("dark", (dark, grey()));
    studio.shot("vignette", Vignette { radius: 0.4, ..default() });
    let grainy = || (Lens { grain: 0.2, ..default() }, Msaa::Off);
    studio.shot("grain", grainy());
    studio.shot("grain and fxaa", (grainy(), Fxaa::default()));
    studio.shot("no lens", Comfort { lens: 0.0, ..Comfort::FULL });

    let pictures = studio.develop();
    let picture = |name: &str| &pictures[name];
    let (plain, brightness) = (picture("plain"), |color: Vec3| color.element_sum() / 3.0);
    assert!(
        plain.mean(whole, brightness) > 60.0 && plain.unlike(picture("no lens"), whole, 0) > 0.5
    );
    for name in ["hud", "child hud", "weapon"] {
        assert_near!(picture(name).unlike(plain, whole, 0), 0.0, 0.01, "{name}");
    }
    assert_near!(picture("inset").unlike(plain, URect::new(0, 0, 100, 64), 0), 0.0, 0.01);
    assert_near!(picture("bloom, weapon and hud").unlike(picture("bloom"), whole, 0), 0.0, 0.01);
    assert!(picture("split").mean(right, brightness) > 60.0);
    assert_near!(picture("split").unlike(picture("split"), left, 64), 0.0, 0.02);

    for (area, color) in [
        (URect::new(91, 11, 109, 29), vec3(255.0, 0.0, 255.0)),
        (URect::new(10, 40, 30, 55), Vec3::splat(255.0)),
    ] {
        assert_near!(picture("ui").mean(area, |own| own.distance(color)), 0.0, 2.0, "{color}");
    }
    assert_near!(picture("ui").unlike(plain, URect::new(31, 0, 89, 64), 0), 0.0, 0.01);

    for name in ["grey", "dark"] {
        let colourfulness = picture(name).mean(whole, |it| it.max_element() - it.min_element());
        assert_near!(colourfulness, 0.0, 1.0, "{name}");
    }
    assert!(picture("dark").mean(whole, brightness) < 0.75 * plain.mean(whole, brightness));
    let side = URect::new(0, 0, 20, 64);
    assert!(picture("vignette").mean(side, brightness) < 0.5 * plain.mean(side, brightness));
    let roughness = |name| {
        let steps = Picture::pixels(left)
            .map(|(x, y)| picture(name).at(x, y).distance(picture(name).at(x + 1, y)));
        steps.sum::<f32>()
    };
    assert_near!(roughness("grain and fxaa") / roughness("grain"), 1.0, 0.1);
}

#[test]
fn a_first_person_camera_sees_its_walkers_body_but_not_its_head() {
    let mut studio = Studio::new();
    let walker = studio.walker;
    let look = Look { yaw: std::f32::consts::PI, pitch: -1.3 };
    studio.app.world_mut().entity_mut(walker).insert((CharacterModel::new("hero.glb"), look));
    while !studio.app.world().get::<CharacterModelState>(walker).unwrap().is_ready() {
        studio.app.update();
    }
    // With both sides drawn, the inside of the head would fill the picture.
    for (_, material) in
        studio.app.world_mut().resource_mut::<Assets<StandardMaterial>>().iter_mut()
    {
        (material.unlit, material.cull_mode) = (true, None);
    }
    let black = || (Camera { clear_color: Color::BLACK.into(), ..default() }, Tonemapping::None);
    let (camera, _) = studio.shot("own", black());
    studio.app.world_mut().entity_mut(camera).remove::<Lens>();
    let (target, behind) = (studio.target("other"), Transform::from_xyz(0.0, 0.75, -0.6));
    studio.spawn((Camera3d::default(), black(), target, behind.looking_to(Vec3::Z, Vec3::Y)));
    let pictures = studio.develop();

    let share = |name: &str, area: URect, is_wanted: fn(Vec3) -> bool| {
        pictures[name].mean(area, |it| f32::from(is_wanted(it)))
    };
    let is_suit = |color: Vec3| color.x > 100.0 && color.x > 1.5 * color.z;
    assert!(share("own", URect::new(32, 32, 96, 64), is_suit) > 0.1);
    assert!(share("own", URect::new(32, 8, 96, 20), |color| color.length() < 40.0) > 0.95);
    assert!(share("other", URect::new(58, 26, 70, 38), |color| color.length() > 40.0) > 0.95);
}
