//! Tuning files: loading, following edits, and saving.

use std::{fs, path::PathBuf};

use crate::support::harness::*;

/// A tuning file in a folder of its own, which is removed afterwards.
#[derive(Deref)]
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> Self {
        let folder = std::env::temp_dir().join(format!("planetwalk-{}", fastrand::u64(..)));
        fs::create_dir(&folder).unwrap();
        Self(folder.join("tuning.ron"))
    }

    /// The inspector comes first, to show that the path that was asked for wins.
    pub fn game(&self) -> Sim {
        let ours = (PlanetWalkPlugins::default(), InspectorPlugin, TuningPlugin::new(&self.0));
        Sim::with(64.0, (PhysicsPlugins::default(), ours))
    }

    pub fn write(&self, text: impl AsRef<[u8]>) {
        fs::write(&self.0, text).unwrap();
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.0.parent().unwrap());
    }
}

pub fn for_hero(walker: &str) -> String {
    format!(
        "(\n  version: 1,\n  settings: {{\n    \"hero\": (\n      Walker: ({walker}),\n    ),\n  }},\n)\n"
    )
}

pub fn hero(sim: &mut Sim) -> Entity {
    sim.spawn((Name::new("hero"), Walker { run_speed: 11.0, ..default() }))
}

#[test]
fn a_file_of_version_one_tunes_a_game_without_the_inspector() {
    let file = Scratch::new();
    file.write(include_str!("../../files/tuning_v1.ron"));
    let plugins =
        (PhysicsPlugins::default(), PlanetWalkPlugins::default(), TuningPlugin::new(&*file));
    let mut sim = Sim::with(64.0, plugins).tilted(odd_tilt());
    sim.floor();
    let [player, other] = [0.0, 3.0].map(|x| sim.player(x, 0.0, 0.0));
    sim.insert(player, Name::new("player"));
    let camera = sim.spawn((Name::new("camera"), BodyCam::default()));
    let model = sim.spawn((SlopeAlign::default(), ChildOf(player)));
    let ball = sim.spawn((Name::new("ball"), Ball::golf(), Transform::from_xyz(9.0, 9.0, 9.0)));
    let planet = sim.spawn((
        Name::new("moon"),
        GravityField::planet(5.0, G),
        Transform::from_xyz(90.0, 0.0, 0.0),
    ));
    sim.press(KeyCode::KeyW);
    sim.run(0.5);
    assert_eq!(take_warnings(), [""; 0]);
    assert_near!(sim.motion(player).velocity.length(), 3.0, 1e-3);
    assert_near!(sim.motion(other).velocity.length(), 5.0, 1e-3);
    let mut expected = BodyCam { max_trail: None, ..default() };
    expected.run.fov = 1.6;
    assert_eq!(*sim.get::<BodyCam>(camera), expected);
    let probes = ProbeLayout::Points(vec![vec2(0.0, 1.0), vec2(0.5, -1.0)]);
    assert_eq!(
        *sim.get::<SlopeAlign>(model),
        SlopeAlign { probes, feet_depth: Some(0.5), layers: LayerMask(3), ..default() }
    );
    assert_eq!(
        *sim.get::<Ball>(ball),
        Ball { model: FlightModel::Arcade { force: 2.0 }, ..Ball::golf() }
    );
    assert_eq!(
        *sim.get::<GravityField>(planet),
        GravityField { strength: 1.6, ..GravityField::planet(5.0, G) }
    );
    assert_eq!(sim.world().resource::<Air>().wind, vec3(3.0, 0.0, -1.5));
}

#[test]
fn a_saved_file_of_version_one_opens_whole() {
    let (file, text) = (Scratch::new(), include_str!("../../files/tuning_v1_saved.ron"));
    file.write(text);
    let sim = file.game();
    assert_eq!(take_warnings(), [""; 0]);
    let (mut path, mut count) = (Vec::new(), 0);
    for line in text.lines().filter_map(|line| line.strip_prefix("        ")) {
        path.truncate((line.len() - line.trim_start().len()) / 4);
        let Some((field, written)) = line.trim().split_once(": ") else {
            continue;
        };
        path.push(field.trim_matches('"'));
        let Some(written) = written.strip_suffix(',') else {
            continue;
        };
        let value = sim.world().resource::<Tuning>().get(path[0], &path[1..].join("."));
        let value = value.unwrap_or_else(|| panic!("{path:?} is lost"));
        if let Some(number) = value.try_downcast_ref::<f32>() {
            assert_eq!(written.parse(), Ok(*number), "{path:?}");
        } else if let Ok(choice) = value.reflect_ref().as_enum() {
            assert_eq!(written.split('(').next(), Some(choice.variant_name()), "{path:?}");
        }
        count += 1;
    }
    assert_eq!(
        count,
        text.lines().filter(|line| line.contains(": ") && line.ends_with(',')).count() - 1
    );
}

#[test]
fn the_ways_that_people_save_a_file_load_the_same() {
    let plain = for_hero("walk_speed: 6.0");
    for text in [
        format!("\u{feff}{plain}"),
        plain.replace('\n', "\r\n"),
        format!(
            "// Mine.\n{}// No line break after this.",
            plain.replace("6.0", "/* was 5 */ 6.0")
        ),
        format!("// Mine.\n{plain}").replace('\n', "\r"),
        plain.replace("6.0", "6"),
        plain.replace("6.0", "6."),
        plain.replace("6.0", ".6e1"),
        plain.replace("Walker: (", "Walker: Walker("),
        format!("#![enable(implicit_some)]\nTuning{plain}"),
        plain.replace("version: 1,", ""),
    ] {
        let file = Scratch::new();
        file.write(&text);
        let mut sim = file.game();
        let hero = hero(&mut sim);
        assert_eq!((sim.get::<Walker>(hero).walk_speed, take_warnings()), (6.0, vec![]), "{text}");
    }
}

#[test]
fn edits_are_followed_and_leave_the_games_own_values_alone() {
    let file = Scratch::new();
    let mut sim = file.game();
    let hero = hero(&mut sim);
    let after = |sim: &mut Sim, walker: &str| {
        file.write(for_hero(walker));
        sim.run(0.3);
        let walker = sim.get::<Walker>(hero);
        [walker.walk_speed, walker.run_speed, walker.jump_height]
    };
    assert_eq!(after(&mut sim, "walk_speed: 2, run_speed: 3"), [2.0, 3.0, 1.2]);
    sim.edit::<Walker>(hero).jump_height = 4.0;
    assert_eq!(after(&mut sim, "walk_speed: 2.5"), [2.5, 11.0, 4.0]);
    sim.insert(hero, Walker { walk_speed: 1.0, ..default() });
    assert_eq!(sim.get::<Walker>(hero).walk_speed, 2.5);
    assert_eq!(after(&mut sim, ""), [1.0, 8.0, 1.2]);
}

#[test]
fn a_bad_file_is_reported_with_place_and_cause_and_the_last_good_values_stay() {
    let file = Scratch::new();
    file.write(for_hero("walk_speed: 6"));
    let mut sim = file.game();
    let hero = hero(&mut sim);
    let utf16: Vec<u8> = "\u{feff}()".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (text, place, cause) in [
        (for_hero("walk_speed: 7 run_speed: 9").into_bytes(), ":5:", "comma"),
        (for_hero("walk_speed: 7, wlak: 9").into(), ":5:", "unknown field `Walker.wlak`"),
        (for_hero("walk_speed: -7").into(), ":5:", "`Walker.walk_speed` has the value -7"),
        (for_hero("walk_speed: NaN,").into(), ":5:", "`Walker.walk_speed` has the value NaN"),
        (for_hero("walk_speed: \"fast\"").into(), ":5:", "float"),
        (for_hero("facing: Sideways").into(), ":5:", "Sideways"),
        (for_hero("height: 2, height: 3").into(), ":5:", "`height` is given twice"),
        (for_hero("height: 2").replace("Walker", "Wlaker").into(), ":5:", "mean `Walker`?"),
        (for_hero("").replace("Walker: ", "Walker: Lens").into(), ":5:", "not a `Lens`"),
        (for_hero("max_slope: 45").into(), ":5:27", "in radians: for 45°, write 0.7854"),
        (for_hero("max_slope: 45°").into(), ":5:", "in radians"),
        (for_hero("height: 0,5").into(), ":5:", "`0.5`, in `Walker: (height: 0,5),`"),
        (for_hero("height: \"2\"").into(), ":5:", "without quotes"),
        (for_hero("height = 2").into(), ":5:", "write `:`"),
        (for_hero("height: 2, # tall\n").into(), ":5:", "write `//`"),
        (format!("# Mine\n{}", for_hero("")).into(), ":1:1", "write `//`"),
        (for_hero("height:\u{a0}2").into(), ":5:", "no-break space"),
        (for_hero("\u{3000}height: 2").into(), ":5:", "full-width space"),
        (for_hero("height: 2\u{a0}, radius: 1").into(), ":5:", "no-break space"),
        (for_hero("").replace('"', "“").into(), ":4:", "plain quote"),
        (for_hero("), BodyCam: (max_trail: none").into(), ":5:", "`none` is written `None`"),
        (for_hero("), Air: (wind: (0,5, 0, 0)").into(), ":5:", "decimal comma"),
        ("(a:".repeat(9000).into(), ":1:", "ecursion"),
        (for_hero("").replace("Walker: ()", "Ball: (model: Arcade())").into(), ":5:", "Ball.model"),
        (for_hero("new: 1").replace("version: 1", "version: 2").into(), ":2:", "version 2"),
        (utf16, ": ", "UTF-8"),
        ((for_hero("walk_speed: 7") + &" ".repeat(1 << 20)).into(), ": ", "1 MiB"),
    ] {
        file.write(&text);
        sim.run(0.6);
        let shown = sim.world().resource::<Tuning>().error().unwrap().to_string();
        assert!(shown.contains(&format!("tuning.ron{place}")) && shown.contains(cause), "{shown}");
        assert!(matches!(&take_warnings()[..], [logged] if logged.contains(&shown)));
        assert!(crate::tuning::inspector::panel_text(&mut sim).contains(&shown));
        assert_eq!(sim.get::<Walker>(hero).walk_speed, 6.0);
        assert!(Tuning::save(sim.world_mut()).is_err() && fs::read(&*file).unwrap() == text);
    }
    file.write(for_hero("walk_speed: 7"));
    sim.run(0.3);
    assert_eq!(
        (sim.get::<Walker>(hero).walk_speed, sim.world().resource::<Tuning>().error()),
        (7.0, None)
    );
}

#[test]
fn saving_keeps_what_is_not_spawned_and_a_failure_leaves_the_old_file_whole() {
    let file = Scratch::new();
    file.write(for_hero("walk_speed: 6"));
    let mut sim = file.game();
    Tuning::set(sim.world_mut(), "world", "Air.density", &2.0_f32).unwrap();
    for (key, value) in [
        ("Air.density", &-1.0_f32 as &dyn PartialReflect),
        ("Air.density", &true),
        ("Air.smell", &1.0_f32),
    ] {
        assert!(Tuning::set(sim.world_mut(), "world", key, value).unwrap_err().cause.contains(key));
    }

    let writable = fs::metadata(&*file).unwrap().permissions();
    let mut read_only = writable.clone();
    read_only.set_readonly(true);
    fs::set_permissions(&*file, read_only).unwrap();
    assert!(Tuning::save(sim.world_mut()).is_err());
    assert_eq!(fs::read_to_string(&*file).unwrap(), for_hero("walk_speed: 6"));
    fs::set_permissions(&*file, writable).unwrap();
    Tuning::save(sim.world_mut()).unwrap();

    let mut sim = file.game();
    let hero = hero(&mut sim);
    assert_eq!(
        (sim.get::<Walker>(hero).walk_speed, sim.world().resource::<Air>().density),
        (6.0, 2.0)
    );
}
