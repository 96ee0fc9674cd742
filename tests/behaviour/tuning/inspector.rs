//! The panel shows every setting, and every setting survives a save.

use bevy::reflect::{
    ReflectMut, ReflectRef, TypeRegistration,
    enums::{DynamicEnum, VariantInfo},
};
use bevy_egui::{
    EguiContext, EguiPrimaryContextPass, PrimaryEguiContext, egui,
    input::{EguiWantsInput, write_egui_wants_input_system},
};

use super::files::Scratch;
use crate::support::harness::*;

/// Reflected components that are state, input or markers. All others must be in the panel.
const NOT_SETTINGS: &[&str] = &[
    "ClipClock",
    "BallFlight",
    "Cameras",
    "ClimbState",
    "Climbable",
    "CursorCapture",
    "DropThrough",
    "FieldMotion",
    "Flooding",
    "NavArea",
    "SettledPoses",
    "FollowCurve",
    "Gait",
    "Gaze",
    "GazeFocus",
    "GltfSpawnPoint",
    "IgnoredBody",
    "Immersion",
    "JetpackState",
    "Launch",
    "Lean",
    "Limp",
    "LocalGravity",
    "Look",
    "MantleState",
    "NavigatorState",
    "OneWayPlatform",
    "OrbitClock",
    "PlatformContacts",
    "PullUp",
    "SlopeFit",
    "Suspended",
    "SwimState",
    "Thrown",
    "TrackedPose",
    "WalkIntent",
    "WalkPlan",
    "WalkerMotion",
    "WalkerState",
    "WallJumpState",
    "WallWalkState",
    "WaterMotion",
];

/// The texts that the panel draws in one frame, and where.
fn draw_panel(
    sim: &mut Sim,
    context: &egui::Context,
    events: Vec<egui::Event>,
) -> Vec<(String, egui::Rect)> {
    let screen = egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(900.0, 9000.0));
    let input = egui::RawInput { screen_rect: Some(screen), events, ..default() };
    let output = context.run_ui(input, |ui| inspector_ui(sim.world_mut(), ui));
    let text = |clipped: egui::epaint::ClippedShape| match clipped.shape {
        egui::Shape::Text(text) => {
            Some((text.galley.text().to_owned(), text.visual_bounding_rect()))
        }
        _ => None,
    };
    output.shapes.into_iter().filter_map(text).collect()
}

/// Every text in the panel, with all its parts open.
pub fn panel_text(sim: &mut Sim) -> Vec<String> {
    let context = egui::Context::default();
    context.memory_mut(|memory| memory.set_everything_is_visible(true));
    draw_panel(sim, &context, Vec::new());
    draw_panel(sim, &context, Vec::new()).into_iter().map(|(text, _)| text).collect()
}

/// Spawns one entity for each type of settings, all of one name, and returns them.
fn spawn_all_settings(sim: &mut Sim) -> Vec<(TypeRegistration, Entity)> {
    let types = sim.world().resource::<AppTypeRegistry>().clone();
    let types = types.read();
    let mut settings: Vec<_> = (types.iter())
        .filter(|own| own.type_info().type_path().starts_with("planetwalk_"))
        .filter(|own| own.contains::<ReflectComponent>() && own.contains::<ReflectDefault>())
        .filter(|own| !NOT_SETTINGS.contains(&own.type_info().type_path_table().short_path()))
        .cloned()
        .collect();
    settings.sort_by_key(|own| own.type_info().type_path());
    let spawn = |own: TypeRegistration| {
        if own.type_info().is::<Air>() {
            return (
                own,
                sim.world_mut().query_filtered::<Entity, With<Air>>().single(sim.world()).unwrap(),
            );
        }
        let mut entity = sim.world_mut().spawn(Name::new("thing"));
        entity
            .insert_reflect(own.data::<ReflectDefault>().unwrap().default().into_partial_reflect());
        (own, entity.id())
    };
    settings.into_iter().map(spawn).collect()
}

/// The path and the value of each setting in `value`.
fn leaves<'a>(path: &str, value: &'a dyn PartialReflect) -> Vec<(String, &'a dyn PartialReflect)> {
    match value.reflect_ref() {
        ReflectRef::Struct(fields) if !value.reflect_type_path().starts_with("glam") => (fields
            .iter_fields())
        .flat_map(|(name, field)| leaves(&format!("{path}.{name}"), field))
        .collect(),
        _ if value.represents::<Entity>() => Vec::new(),
        _ => vec![(path.to_owned(), value)],
    }
}

fn settings_on<'a>(
    sim: &'a Sim,
    kind: &TypeRegistration,
    entity: Entity,
) -> Vec<(String, &'a dyn PartialReflect)> {
    let value = sim.world().get_reflect(entity, kind.type_id()).unwrap();
    leaves(value.reflect_short_type_path(), value.as_partial_reflect())
}

/// Makes any value another one that is still in range.
fn alter(value: &mut dyn PartialReflect) {
    macro_rules! change {
        ($($kind:ty => $new:expr),*) => {$(
            if let Some(value) = value.try_downcast_mut::<$kind>() {
                let new: fn(&$kind) -> $kind = $new;
                return *value = new(value);
            }
        )*};
    }
    change!(
        f32 => |old| 0.7 * old + 0.001, bool => |old| !old, i32 => |old| old - 2, u32 => |old| old / 2,
        String => |_| "a \"quoted\"\n// line".into(), Option<f32> => |old| old.xor(Some(0.3)), Option<u32> => |_| Some(7),
        GravityShape => |_| GravityShape::Polyline(vec![Vec3::X, Vec3::Y]),
        GravityRegion => |_| GravityRegion::Cuboid { size: Vec3::ONE },
        WaterShape => |_| WaterShape::Ocean { radius: 3.0 },
        GravityFalloff => |_| GravityFalloff::InverseSquare { radius: 3.0 },
        FlightModel => |_| FlightModel::ArcadeLocked { force: 0.5 },
        AeroCoefficients => |_| AeroCoefficients::Curves { drag: vec![Vec2::ONE], spin_drag: vec![], lift: vec![Vec2::X] },
        ProbeLayout => |_| ProbeLayout::Triangle { length: 2.0, width: 1.0 }
    );
    match value.reflect_mut() {
        ReflectMut::Struct(fields) => alter(fields.field_at_mut(0).unwrap()),
        ReflectMut::TupleStruct(fields) => alter(fields.field_mut(0).unwrap()),
        ReflectMut::Enum(choice) => {
            let mut variants =
                choice.get_represented_enum_info().unwrap().iter().map(VariantInfo::name);
            let other = variants.find(|name| *name != choice.variant_name()).unwrap();
            choice.apply(&DynamicEnum::new(other, ()));
        }
        _ => panic!("say here how to alter a {}", value.reflect_type_path()),
    }
}

#[test]
fn every_reflected_setting_is_in_the_panel_with_a_tooltip() {
    let file = Scratch::new();
    let mut sim = file.game();
    let all = spawn_all_settings(&mut sim);
    assert!(all.len() >= 16);
    // The panel shows one name of a section at a time, and `Air` goes by this one.
    for (_, entity) in &all {
        sim.insert(*entity, Name::new("world"));
    }
    let texts = panel_text(&mut sim);
    for (kind, entity) in all {
        let name = kind.type_info().type_path_table().short_path();
        let start =
            texts.iter().rposition(|text| text == name).unwrap_or_else(|| panic!("no {name}"));
        let mut below = texts[start..].iter();
        for (key, _) in settings_on(&sim, &kind, entity) {
            let label = key[name.len() + 1..].replace(['_', '.'], " ");
            assert!(below.any(|text| *text == label), "{key} is missing");
        }
        for field in kind.type_info().as_struct().unwrap().iter() {
            assert!(field.docs().is_some_and(|docs| docs.len() > 10), "{name}.{}", field.name());
        }
    }
    for shown in ["max slope45.0°", "walk speed5.0 m/s", "up turn rate270°/s"] {
        assert!(texts.concat().contains(shown), "{shown}");
    }
    assert!(sim.world().resource::<Tuning>().is_saved());
}

#[test]
fn every_reflected_setting_survives_save_and_load() {
    let file = Scratch::new();
    let mut sim = file.game();
    let all = spawn_all_settings(&mut sim);
    // With nothing tuned, every line is a comment, and has to parse as one and also uncommented.
    Tuning::save(sim.world_mut()).unwrap();
    let comments = std::fs::read_to_string(&*file).unwrap();
    let uncommented = Scratch::new();
    std::fs::write(&*uncommented, comments.replace("    // ", "    ")).unwrap();
    assert!(
        uncommented.game().world().resource::<Tuning>().get("thing", "Walker.height").is_some()
    );
    file.game();

    let mut altered = Vec::new();
    for (kind, entity) in &all {
        for (key, value) in settings_on(&sim, kind, *entity) {
            let mut new = value.reflect_clone().unwrap().into_partial_reflect();
            alter(&mut *new);
            assert_eq!(new.reflect_partial_eq(value), Some(false), "{key}");
            altered.push((key, new));
        }
    }
    for (key, value) in &altered {
        let name = if key.starts_with("Air.") { "world" } else { "thing" };
        Tuning::set(sim.world_mut(), name, key, &**value).unwrap();
    }
    Tuning::save(sim.world_mut()).unwrap();

    let mut sim = file.game();
    let all = spawn_all_settings(&mut sim);
    sim.world_mut().flush();
    let loaded: Vec<_> =
        all.iter().flat_map(|(kind, entity)| settings_on(&sim, kind, *entity)).collect();
    assert_eq!(loaded.len(), altered.len());
    for ((key, loaded), (_, saved)) in loaded.into_iter().zip(altered) {
        assert_eq!(loaded.reflect_partial_eq(&*saved), Some(true), "{key}: {loaded:?} {saved:?}");
    }
    assert_eq!(take_warnings(), [""; 0]);
}

#[test]
fn clicks_on_a_slider_a_preset_and_reset_apply_at_once() {
    let file = Scratch::new();
    let mut sim = file.game();
    let walker = sim.spawn(Walker { walk_speed: 4.0, ..default() });
    let context = egui::Context::default();
    let mut click = |text: &str, at_x: Option<f32>| {
        draw_panel(&mut sim, &context, Vec::new());
        let texts = draw_panel(&mut sim, &context, Vec::new());
        let mut pos = texts.iter().find(|(own, _)| own == text).unwrap().1.center();
        pos.x = at_x.unwrap_or(pos.x);
        draw_panel(&mut sim, &context, vec![egui::Event::PointerMoved(pos)]);
        for pressed in [true, false] {
            let button = egui::PointerButton::Primary;
            draw_panel(
                &mut sim,
                &context,
                vec![egui::Event::PointerButton { pos, button, pressed, modifiers: default() }],
            );
        }
        sim.update();
        sim.get::<Walker>(walker).walk_speed
    };
    assert!((8.0..15.0).contains(&click("walk speed", Some(240.0))));
    assert_eq!(click("Nimble", None), 7.0);
    assert_eq!(click("Reset", None), 4.0);
}

#[test]
fn the_pointer_over_the_open_panel_stops_the_player_and_beside_it_does_not() {
    let file = Scratch::new();
    let mut sim = file.game();
    let player = sim.player(0.0, 0.0, 0.0);
    let screen = sim.spawn(PrimaryEguiContext);
    let context = sim.edit::<EguiContext>(screen).get_mut().clone();
    sim.init_resource::<EguiWantsInput>();
    sim.press(KeyCode::KeyW);
    let walks_with_pointer_at = |sim: &mut Sim, x: f32| {
        let screen_rect = Some(egui::Rect::from_min_size(default(), egui::vec2(1600.0, 900.0)));
        for _ in 0..3 {
            let events = vec![egui::Event::PointerMoved(egui::pos2(x, 300.0))];
            let input = egui::RawInput { screen_rect, events, ..default() };
            _ = context.run_ui(input, |_| sim.world_mut().run_schedule(EguiPrimaryContextPass));
            sim.world_mut().run_system_cached(write_egui_wants_input_system).unwrap();
            sim.update();
        }
        sim.intent(player).movement != Vec2::ZERO
    };
    assert!(walks_with_pointer_at(&mut sim, 100.0));
    sim.press(KeyCode::F1);
    assert!(!walks_with_pointer_at(&mut sim, 100.0));
    assert!(walks_with_pointer_at(&mut sim, 800.0));
}

#[test]
fn egui_moves_on_when_its_camera_is_replaced_or_switched_off() {
    use bevy_egui::{EguiGlobalSettings, PrimaryEguiContext};
    let mut sim = Sim::with(60.0, (PhysicsPlugins::default(), InspectorPlugin));
    sim.init_resource::<EguiGlobalSettings>();
    let menu = sim.spawn((Camera2d, PrimaryEguiContext));
    sim.update();
    sim.despawn(menu);
    let game = sim.spawn(Camera3d::default());
    sim.update();
    assert!(sim.has::<PrimaryEguiContext>(game));
    let map = sim.spawn((Camera2d, Camera { order: 1, ..default() }));
    sim.update();
    assert!(!sim.has::<PrimaryEguiContext>(map));
    sim.edit::<Camera>(game).is_active = false;
    sim.update();
    assert!(sim.has::<PrimaryEguiContext>(map) && !sim.has::<PrimaryEguiContext>(game));
}

#[test]
fn the_panel_tells_a_missing_file_and_a_broken_one_from_a_loaded_one() {
    let file = Scratch::new();
    let mut sim = file.game();
    for (content, label) in [
        (None, "tuning.ron (no such file)"),
        (Some("(version: 1, settings: {"), "tuning.ron (not loaded)"),
        (Some("(version: 1, settings: {})"), "tuning.ron"),
    ] {
        if let Some(content) = content {
            file.write(content);
        }
        sim.run(0.5);
        assert!(panel_text(&mut sim).iter().any(|text| text == label), "{label}");
    }
}

#[test]
fn the_panel_and_the_plots_open_apart_on_a_screen_of_any_width() {
    for size in [[960.0, 540.0], [730.0, 540.0], [700.0, 540.0], [590.0, 400.0], [400.0, 640.0]] {
        let file = Scratch::new();
        let mut sim = file.game();
        sim.player(0.0, 0.0, 0.0);
        let screen = sim.spawn(PrimaryEguiContext);
        let context = sim.edit::<EguiContext>(screen).get_mut().clone();
        sim.press(KeyCode::F1);
        let screen_rect = Some(egui::Rect::from_min_size(default(), size.into()));
        for _ in 0..4 {
            sim.update();
            let input = egui::RawInput { screen_rect, ..default() };
            _ = context.run_ui(input, |_| sim.world_mut().run_schedule(EguiPrimaryContextPass));
        }
        let [panel, plots] = ["Inspector", "Plots"]
            .map(|title| context.memory(|memory| memory.area_rect(egui::Id::new(title))).unwrap());
        assert!(!panel.intersects(plots), "{size:?}: {panel:?} and {plots:?}");
    }
}
