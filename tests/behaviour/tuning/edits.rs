//! Tuning loses nothing: not on Save, not on a reload, and not silently.

use std::fs;

use super::files::{Scratch, for_hero, hero};
use crate::support::harness::*;

fn set(sim: &mut Sim, name: &str, key: &str, value: f32) {
    Tuning::set(sim.world_mut(), name, key, &value).unwrap();
}

fn reset(sim: &mut Sim, name: &str, key: &str) {
    sim.world_mut().resource_mut::<Tuning>().reset(name, key);
}

fn saved(sim: &mut Sim, file: &Scratch) -> String {
    Tuning::save(sim.world_mut()).unwrap();
    assert!(sim.world().resource::<Tuning>().is_saved());
    fs::read_to_string(&**file).unwrap()
}

#[test]
fn save_changes_the_values_and_no_other_byte() {
    let before = "\u{feff}// Ünïcode notes
(
  settings: {
    \"zed\": (Grapple: (reach: [1, 2] /* m */), Walker: Walker(run_speed: 9.)), // last first
    \"hero\": (
      Walker: (
        // Tested on a pad.
        walk_speed: /* was 5 */ 6, // brisk
        braking: .5e2,
        height: /* tall */ 2,
        jump_height: 2
      ),
    ),
    \"world\": (Air: (wind: (3, // east
      0, 0))),
  },
  version: 1,
)
// The end";
    let after = "\u{feff}// Ünïcode notes
(
  settings: {
    \"zed\": (Grapple: (reach: [1, 2] /* m */), Walker: Walker(run_speed: 9., radius: 0.5)), // last first
    \"hero\": (
      Walker: (
        // Tested on a pad.
        walk_speed: /* was 5 */ 7.0, // brisk
        /* tall */ 
        jump_height: 2,
        coyote_time: 0.25,
      ),
      BodyCam: (run: (fov: 1.5)),
    ),
    \"new \\\"one\\\"\": (Walker: (height: 1.0)),
    \"world\": (Air: (wind: // east
    (1.0, 1.0, 1.0))),
  },
  version: 1,
)
// The end";
    // A new name goes last.
    let new_name = "    \"new \\\"one\\\"\": (Walker: (height: 1.0)),\n";
    let after = after.replace(new_name, "").replace("  },\n", &format!("{new_name}  }},\n"));
    for line_end in ["\n", "\r\n"] {
        let file = Scratch::new();
        file.write(before.replace('\n', line_end));
        let mut sim = file.game();
        assert!(matches!(&take_warnings()[..], [only] if only.contains("`Grapple`")));
        assert_eq!(saved(&mut sim, &file), before.replace('\n', line_end));
        set(&mut sim, "hero", "Walker.walk_speed", 7.0);
        set(&mut sim, "hero", "Walker.coyote_time", 0.25);
        set(&mut sim, "hero", "BodyCam.run.fov", 1.5);
        set(&mut sim, "zed", "Walker.radius", 0.5);
        set(&mut sim, "new \"one\"", "Walker.height", 1.0);
        Tuning::set(sim.world_mut(), "world", "Air.wind", &Vec3::ONE).unwrap();
        reset(&mut sim, "hero", "Walker.braking");
        reset(&mut sim, "hero", "Walker.height");
        assert_eq!(saved(&mut sim, &file), after.replace('\n', line_end));
        assert_eq!(take_warnings(), [""; 0]);
    }
}

#[test]
fn any_run_of_changes_to_any_layout_loads_back_the_same_with_its_comments() {
    let keys =
        ["Walker.height", "Walker.radius", "BodyCam.lag", "BodyCam.run.fov", "BodyCam.run.bob"];
    let layouts = [
        "",
        "// note",
        "() // note",
        "(settings:{/* note */})",
        "(settings:{\"a\":(Walker:(height:1,radius:1/* note */),BodyCam:(run:()))})",
        "(\n\tsettings: {\n\t\t\"a\": (Walker: (\n\t\t\theight: 1 // note\n\t\t\t, radius: 1\n\t\t))\n\t}\n)",
    ];
    let (file, mut random) = (Scratch::new(), fastrand::Rng::with_seed(1));
    for layout in layouts {
        file.write(layout);
        let mut sim = file.game();
        let all = |sim: &Sim| {
            let tuning = sim.world().resource::<Tuning>();
            let value = |name, key| tuning.get(name, key)?.try_downcast_ref::<f32>().copied();
            ["a", "b"].map(|name| keys.map(|key| value(name, key)))
        };
        for _ in 0..25 {
            for _ in 0..random.usize(1..5) {
                let (name, key) = (["a", "b"][random.usize(..2)], keys[random.usize(..keys.len())]);
                if random.bool() {
                    set(&mut sim, name, key, 0.1 + random.f32());
                } else {
                    reset(&mut sim, name, key);
                }
            }
            let (wanted, text) = (all(&sim), saved(&mut sim, &file));
            assert_eq!(all(&sim), wanted, "{text}");
            assert!(ron::from_str::<ron::Value>(&text).is_ok(), "{text}");
            assert_eq!(text.contains("note"), layout.contains("note"), "{text}");
        }
    }
}

#[test]
fn an_edit_to_the_file_is_merged_with_unsaved_changes_by_setting() {
    let file = Scratch::new();
    file.write(for_hero("walk_speed: 6, run_speed: 9, jump_height: 2"));
    let mut sim = file.game();
    let hero = hero(&mut sim);
    set(&mut sim, "hero", "Walker.walk_speed", 7.0);
    set(&mut sim, "hero", "Walker.jump_height", 3.0);
    reset(&mut sim, "hero", "Walker.run_speed");
    let mut after = |text: &str| {
        file.write(text);
        sim.run(0.3);
        let walker = sim.get::<Walker>(hero);
        [walker.walk_speed, walker.run_speed, walker.jump_height, walker.height]
    };
    let same = for_hero("walk_speed: 6, run_speed: 9, jump_height: 2");
    for text in [&same, "", "(oops", &same] {
        assert_eq!(after(text), [7.0, 11.0, 3.0, 1.8]);
    }
    assert_eq!(
        after(&for_hero("walk_speed: 6, run_speed: 9, jump_height: 4, height: 2")),
        [7.0, 11.0, 4.0, 2.0]
    );
    // An edit that Save is the first to see.
    file.write(for_hero("walk_speed: 6, run_speed: 9, jump_height: 5"));
    assert_eq!(saved(&mut sim, &file), for_hero("walk_speed: 7.0, jump_height: 5"));
}

#[test]
fn the_games_own_value_returns_in_any_spawn_order() {
    let file = Scratch::new();
    file.write(for_hero("run_speed: 3"));
    let mut sim = file.game();
    let (name, own) = (Name::new("hero"), Walker { run_speed: 11.0, ..default() });
    let [named, bare, renamed] =
        [sim.spawn(name.clone()), sim.spawn(own.clone()), sim.spawn((Name::new("x"), own.clone()))];
    let mut walkers = vec![
        sim.spawn((name.clone(), own.clone())),
        sim.spawn((own.clone(), name.clone())),
        sim.spawn((ChildOf(named), own.clone())),
        sim.insert(named, own.clone()),
        sim.insert(bare, name),
        renamed,
    ];
    sim.update();
    sim.edit::<Name>(renamed).set("hero");
    let changed = Walker { height: 2.0, ..sim.get::<Walker>(named).clone() };
    sim.insert(named, changed);
    let left = walkers.swap_remove(2);
    sim.update();
    assert!(walkers.iter().chain([&left]).all(|it| sim.get::<Walker>(*it).run_speed == 3.0));
    sim.remove::<ChildOf>(left);
    sim.update();
    assert_eq!(sim.get::<Walker>(left).run_speed, 11.0);
    reset(&mut sim, "hero", "Walker");
    sim.update();
    assert!(walkers.iter().all(|it| sim.get::<Walker>(*it).run_speed == 11.0));
}

#[test]
fn a_name_that_looks_the_same_works_and_one_that_is_nearly_right_gets_a_message() {
    let speed = "Walker: (walk_speed: 6)";
    for (name, settings, tunes, message) in [
        ("caf\u{e9} ", speed, true, None),
        ("cafe\u{301}", speed, true, None),
        ("Caf\u{e9}", speed, false, Some("Did you mean \"caf\u{e9}\"?")),
        ("cfa\u{e9}", speed, false, Some("Did you mean \"caf\u{e9}\"?")),
        ("World", "Air: (density: 2)", false, Some("Did you mean \"world\"?")),
        ("air", "Air: (density: 2)", false, Some("under \"world\"")),
        ("caf\u{e9}", "BodyCam: (lag: 0.5)", false, Some("under \"camera 1\"")),
        ("caf\u{e9}", "Walkr: ()", false, Some("Did you mean `Walker`?")),
        ("camera 1", "BodyCam: (max_trail: 12)", false, Some("for 12°, write 0.2094")),
        ("camera 2", "BodyCam: (lag: 0.5)", false, None),
        ("boss", speed, false, None),
    ] {
        let file = Scratch::new();
        file.write(format!("(settings: {{\"{name}\": ({settings})}})"));
        let mut sim = file.game();
        sim.run(0.1);
        let walker = sim.spawn((Name::new("caf\u{e9}"), Walker::default()));
        sim.spawn((Name::new("camera 1"), BodyCam::default(), CameraOf(walker)));
        sim.run(0.6);
        assert_eq!(sim.get::<Walker>(walker).walk_speed == 6.0, tunes, "{name}");
        let logged = take_warnings();
        assert_eq!(logged.len(), usize::from(message.is_some()), "{name}: {logged:?}");
        if let Some(message) = message {
            assert!(logged[0].contains(message), "{logged:?}");
            assert!(crate::tuning::inspector::panel_text(&mut sim).concat().contains(message));
        } else if tunes {
            set(&mut sim, "caf\u{e9}", "Walker.walk_speed", 7.0);
            assert_eq!(saved(&mut sim, &file).matches("caf").count(), 1);
        }
    }
}

#[test]
fn one_value_among_a_thousand_named_walkers_is_saved_beside_the_users_own_draft() {
    let file = Scratch::new();
    let mut sim = file.game();
    for number in 0..1000 {
        sim.spawn((Name::new(format!("walker {number}")), Walker::default()));
    }
    let draft = file.with_added_extension("draft");
    fs::write(&draft, "mine").unwrap();
    set(&mut sim, "walker 999", "Walker.walk_speed", 7.0);
    assert!(saved(&mut sim, &file).len() < 100_000);
    assert_eq!(fs::read_to_string(&draft).unwrap(), "mine");
    assert_eq!(fs::read_dir(file.parent().unwrap()).unwrap().count(), 2);
    assert_eq!(
        fs::metadata(&*file).unwrap().permissions(),
        fs::metadata(draft).unwrap().permissions()
    );
    assert!(
        file.game().world().resource::<Tuning>().get("walker 999", "Walker.walk_speed").is_some()
    );
}

#[test]
fn a_file_that_could_not_be_read_is_tried_again_whatever_its_time_says() {
    let file = Scratch::new();
    let good = for_hero("walk_speed: 6");
    file.write(vec![0xff; good.len()]);
    let time = fs::metadata(&*file).unwrap().modified().unwrap();
    let mut sim = file.game();
    let hero = hero(&mut sim);
    sim.run(1.0);
    assert_eq!(take_warnings().len(), 1);
    file.write(good);
    fs::File::options().write(true).open(&*file).unwrap().set_modified(time).unwrap();
    sim.run(0.3);
    assert_eq!(sim.get::<Walker>(hero).walk_speed, 6.0);
}

/// The working folder and the base folder belong to the whole process, so this runs in one of its own.
#[test]
fn a_game_that_is_started_from_elsewhere_finds_its_file_beside_its_assets() {
    const EXPECTED: &str = "PLANETWALK_TEST_SPEED";
    if let Ok(expected) = std::env::var(EXPECTED) {
        let plugins =
            (PhysicsPlugins::default(), WalkerPlugin, TuningPlugin::new("assets/tuning.ron"));
        let mut sim = Sim::with(64.0, plugins);
        let hero = hero(&mut sim);
        assert_eq!(sim.get::<Walker>(hero).walk_speed.to_string(), expected);
        return;
    }
    let folders = [Scratch::new(), Scratch::new()];
    let [base, elsewhere] = folders.each_ref().map(|file| file.parent().unwrap());
    for (folder, speed) in [(base, "6"), (elsewhere, "7")] {
        fs::create_dir(folder.join("assets")).unwrap();
        fs::write(folder.join("assets/tuning.ron"), for_hero(&format!("walk_speed: {speed}")))
            .unwrap();
        let game = std::process::Command::new(std::env::current_exe().unwrap())
            .arg("started_from_elsewhere")
            .current_dir(elsewhere)
            .env("BEVY_ASSET_ROOT", base)
            .env(EXPECTED, speed)
            .output();
        let told = String::from_utf8(game.unwrap().stdout).unwrap();
        assert!(told.contains("1 passed"), "{told}");
    }
}

#[test]
fn tuning_and_the_inspector_bring_no_plugin_and_keep_what_they_lack() {
    let file = Scratch::new();
    file.write(include_str!("../../files/tuning_v1.ron"));
    let plugins = (InspectorPlugin, TuningPlugin::new(&*file), PlanetGravityPlugin);
    let mut sim = Sim::with(64.0, (PhysicsPlugins::default(), plugins));
    let moon = sim.spawn((Name::new("moon"), GravityField::planet(5.0, G)));
    sim.press(KeyCode::F1);
    sim.run(0.3);
    assert!(
        !sim.is_plugin_added::<WalkerPlugin>() && !sim.is_plugin_added::<MagnusProjectilePlugin>()
    );
    assert!(
        sim.world().resource::<Inspector>().open && sim.get::<GravityField>(moon).strength == 1.6
    );
    let shown = crate::tuning::inspector::panel_text(&mut sim);
    assert!(shown.contains(&"Gravity".to_owned()) && !shown.contains(&"Balls".to_owned()));
    set(&mut sim, "moon", "GravityField.strength", 2.5);
    let expected =
        include_str!("../../files/tuning_v1.ron").replace("strength: 1.6", "strength: 2.5");
    assert_eq!((saved(&mut sim, &file), take_warnings()), (expected, vec![]));
}

#[test]
fn any_name_and_any_text_are_saved_and_found_again() {
    let odd = [
        "",
        "1.",
        ".5",
        "a\\b\"c'",
        "// /* ), }",
        "line\r\nbreak\t\0\u{1b}",
        "東京\u{a0}🌍",
        "\u{feff}\u{2028}x",
    ];
    let file = Scratch::new();
    let mut sim = file.game();
    for round in ["", "!"] {
        for text in odd {
            sim.spawn((Name::new(text), RecordingOverlay::default()));
            Tuning::set(sim.world_mut(), text, "RecordingOverlay.label", &[text, round].concat())
                .unwrap();
        }
        saved(&mut sim, &file);
    }
    let sim = file.game();
    for text in odd {
        let label = sim.world().resource::<Tuning>().get(text, "RecordingOverlay.label").unwrap();
        assert_eq!(label.try_downcast_ref(), Some(&[text, "!"].concat()));
    }
}
