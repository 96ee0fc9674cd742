//! Each cause of a level's failure has its own variant of `GltfLevelError`.

use std::{fs, path::Path};

use bevy::reflect::TypeRegistration;
use planetwalk_level::GltfLevelError;

use super::support::*;
use crate::{support::harness::*, tuning::files::Scratch};

fn ground_file() -> LevelFile {
    LevelFile::new(json!([ground()]))
}

/// Writes `file`, lets `change_on_disk` tamper with it, and returns the error that loading it gives.
#[track_caller]
fn load_error(sim: &mut Sim, file: &LevelFile, change_on_disk: fn(&Path)) -> GltfLevelError {
    let folder = Scratch::new();
    let path = file.write(&folder);
    change_on_disk(&path);
    let level = sim.level_at(&path, Transform::IDENTITY);
    let error = sim.await_level(level).unwrap_err();
    assert_eq!(*sim.get::<GltfLevelStatus>(level), GltfLevelStatus::Failed);
    error
}

/// The error that a valid file gives after `edit` has changed its JSON.
#[track_caller]
fn error_after_edit(sim: &mut Sim, edit: impl FnOnce(&mut Value)) -> GltfLevelError {
    let mut file = ground_file();
    edit(&mut file.json);
    load_error(sim, &file, |_| {})
}

/// Checks an error's variant, and that its message contains `text`.
macro_rules! assert_error {
    ($error:expr, $variant:pat $(if $guard:expr)?, $text:expr) => {{
        let error = $error;
        assert!(matches!(&error, $variant $(if $guard)?), "{error:?}");
        assert!(error.to_string().contains($text), "{error}");
    }};
}

#[test]
fn a_missing_file_an_unreadable_one_and_a_damaged_one_are_told_apart() {
    let (sim, file) = (&mut level_stage(), &ground_file());
    assert_error!(
        load_error(sim, file, |path| fs::remove_file(path).unwrap()),
        GltfLevelError::NotFound { path, .. } if path.ends_with("level.gltf"),
        "not found"
    );
    assert_error!(
        load_error(sim, file, |path| fs::remove_file(path.with_extension("bin")).unwrap()),
        GltfLevelError::NotFound { path, .. } if path.ends_with("level.bin"),
        "level.bin"
    );
    let replace_with_folder = |path: &Path| {
        fs::remove_file(path).unwrap();
        fs::create_dir(path).unwrap();
    };
    assert_error!(
        load_error(sim, file, replace_with_folder),
        GltfLevelError::Unreadable { .. },
        "os error"
    );
    assert_error!(
        load_error(sim, file, |path| fs::write(path, "{").unwrap()),
        GltfLevelError::Damaged { .. },
        "it is cut off"
    );
    assert_error!(
        load_error(sim, file, |path| fs::write(path.with_extension("bin"), [0; 100]).unwrap()),
        GltfLevelError::Damaged { .. },
        "buffer 0 is cut off"
    );
    let bad_mass = json!({"KHR_physics_rigid_bodies": {"motion": {"mass": "heavy"}}});
    assert_error!(
        error_after_edit(sim, |json| json["nodes"][0]["extensions"] = bad_mass),
        GltfLevelError::Damaged { .. },
        "node `Ground`: `KHR_physics_rigid_bodies` is malformed"
    );
}

#[test]
fn an_unsupported_file_and_one_past_a_limit_do_not_count_as_damaged() {
    let sim = &mut level_stage();
    const DRACO: &str = "KHR_draco_mesh_compression";
    assert_error!(
        error_after_edit(sim, |json| json["extensionsRequired"] = json!([DRACO])),
        GltfLevelError::UnsupportedExtension { name, .. } if name == DRACO,
        "export it without that"
    );
    const TRIANGLE_FAN: u8 = 6;
    assert_error!(
        error_after_edit(sim, |json| json["meshes"][0]["primitives"][0]["mode"] =
            json!(TRIANGLE_FAN)),
        GltfLevelError::UnsupportedFeature { .. },
        "primitive mode"
    );
    assert_error!(
        error_after_edit(sim, |json| json["accessors"][1]["count"] = json!(1_000_000_000)),
        GltfLevelError::LimitExceeded { .. },
        "limit of 20000000 triangles"
    );

    // A chain of nodes that is too long and a cycle have the same message, but only the cycle is damage.
    let chain = (1..=150).map(|child| json!({"children": [child]})).chain([json!({})]);
    assert_error!(
        error_after_edit(sim, |json| json["nodes"] = chain.collect()),
        GltfLevelError::LimitExceeded { .. },
        "deeper than the limit"
    );
    assert_error!(
        error_after_edit(sim, |json| json["nodes"] =
            json!([{"children": [1]}, {"children": [0]}, {}])),
        GltfLevelError::Damaged { .. },
        "own ancestor"
    );
}

#[test]
fn mistakes_in_the_game_are_not_blamed_on_the_file() {
    let (mut sim, folder) = (level_stage(), Scratch::new());
    let path = ground_file().write(&folder);
    let level = sim.spawn(GltfLevel::new(format!("{}#Scene7", path.display())));
    assert_error!(
        sim.await_level(level).unwrap_err(),
        GltfLevelError::UnknownScene { label, scene_count: 1, .. } if label == "Scene7",
        "it has no scene `Scene7`"
    );
    let level = sim.level_at(&path, Transform::from_scale(vec3(1.0, 0.0, 1.0)));
    assert_error!(
        sim.await_level(level).unwrap_err(),
        GltfLevelError::InvalidTransform,
        "scale of zero"
    );

    // A bare registration lacks the `ReflectComponent` that copying a scene needs.
    let bare = TypeRegistration::of::<GltfExtras>();
    sim.world().resource::<AppTypeRegistry>().write().overwrite_registration(bare);
    assert_error!(
        error_after_edit(&mut sim, |json| json["nodes"][0]["extras"] = json!({"score": 1})),
        GltfLevelError::UnregisteredType { .. },
        "GltfExtras"
    );
}

#[test]
fn an_app_without_bevys_gltf_plugin_is_told_so() {
    let plugins = (PhysicsPlugins::default(), PlanetWalkPlugins::default(), GltfLevelPlugin);
    let mut sim = Sim::with(64.0, plugins);
    sim.record::<GltfLevelReady>();
    sim.record::<GltfLevelFailed>();
    assert_error!(
        load_error(&mut sim, &ground_file(), |_| {}),
        GltfLevelError::MissingPlugins,
        "`GltfPlugin`"
    );
}
