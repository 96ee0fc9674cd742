//! Tuning files, saves and levels that are nested too deeply, or damaged at random.

use planetwalk_level::GltfLevelError;

use crate::{
    level::{standards::*, support::*},
    support::{harness::*, mutator::mutants, scenes::*},
    tuning::files::{Scratch, for_hero},
};

/// Has `sim` read `text` as its tuning file, and returns the error.
fn tuning_error(sim: &mut Sim, file: &Scratch, text: impl AsRef<[u8]>) -> Option<String> {
    file.write(text);
    sim.frames(3);
    sim.world().resource::<Tuning>().error().map(ToString::to_string)
}

/// A game in which each frame is long enough for the tuning file to be read again, and has no tick.
fn tuned_game(file: &Scratch) -> Sim {
    let mut sim = file.game();
    sim.set_tick_rate(1e-6);
    sim.set_fps(3.0);
    sim.spawn((Name::new("player"), Walker::default()));
    sim
}

#[test]
fn a_tuning_file_that_nests_too_deeply_is_refused() {
    let file = Scratch::new();
    let mut sim = tuned_game(&file);
    let unknown = |value: String| format!("(settings: {{\"hero\": (Other: {value})}})");
    let nested = |depth| unknown("[".repeat(depth) + &"]".repeat(depth));
    let brackets = "[({".repeat(99);
    for (text, cause) in [
        (nested(61), None),
        (nested(62), Some("limit of 64")),
        (
            unknown(format!("(\"\\\"{brackets}\", r#\"\"{brackets}\"#, '[', /* {brackets} */)")),
            None,
        ),
        (for_hero(&format!("walk_speed: {}", "[".repeat(500_000))), Some("limit of 64")),
        (for_hero(&format!("walk_speed: {}", "Some(".repeat(100_000))), Some("limit of 64")),
        // The parser doesn't take these as closed, although their brackets are.
        (unknown("(a:),b:".repeat(120) + &"[".repeat(50)), Some("Expected value")),
        (unknown("[)".repeat(100_000)), Some("Unexpected char")),
        (unknown(format!("[(a = 1, {brackets}")), Some("write `:`")),
    ] {
        let error = tuning_error(&mut sim, &file, text);
        assert_eq!(error.is_some(), cause.is_some(), "{error:?}");
        assert!(error.iter().zip(cause).all(|(it, cause)| it.contains(cause)), "{error:?}");
    }
}

#[test]
fn a_damaged_tuning_file_is_read_or_refused() {
    let file = Scratch::new();
    let mut sim = tuned_game(&file);
    let errors = mutants(include_bytes!("../../files/tuning_v1.ron"), 100)
        .map(|text| tuning_error(&mut sim, &file, text).is_some());
    let errors = Vec::from_iter(errors);
    assert!(errors.contains(&true) && errors.contains(&false));
}

#[derive(Component, Reflect)]
#[reflect(no_field_bounds)]
struct Tree(Vec<Tree>);

impl SavedMove for Tree {
    const NAME: &str = "tree";
}

#[test]
fn a_save_that_nests_too_deeply_is_neither_written_nor_read() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    sim.save_with_walkers::<Tree>();
    let walker = sim.walker(0.0, 0.0, 0.0);
    sim.insert(walker, Name::new("hero"));
    sim.run(0.1);
    // Each tree is a struct and a list.
    let tree = |depth| (1..depth).fold(Tree(vec![]), |inner, _| Tree(vec![inner]));
    sim.insert(walker, tree(33));
    let error = WalkerSave::capture(sim.world(), walker).unwrap_err().to_string();
    assert!(error.contains("limit of 64"), "{error}");

    sim.insert(walker, tree(32));
    let one = postcard::to_allocvec(&WalkerSave::capture(sim.world(), walker).unwrap()).unwrap();
    let all = postcard::to_allocvec(&SimulationSave::capture(sim.world()).unwrap()).unwrap();
    let deepened = |bytes: &[u8]| {
        let start = bytes.windows(4).position(|it| it == b"tree").unwrap() + 4;
        // The index of the variant for a list, and a length of one.
        [&bytes[..start], &[10, 1].repeat(500_000), &bytes[start..]].concat()
    };
    assert!(postcard::from_bytes::<WalkerSave>(&deepened(&one)).is_err());
    assert!(postcard::from_bytes::<SimulationSave>(&deepened(&all)).is_err());
    assert!(postcard::from_bytes::<WalkerSave>(&one).is_ok());
    assert!(postcard::from_bytes::<SimulationSave>(&all).is_ok());
}

/// Deserializes damaged copies of `save`, as RON and as postcard, and returns those that still parse.
fn damaged_saves<T: serde::Serialize + serde::de::DeserializeOwned>(save: &T) -> Vec<T> {
    let (text, bytes) = (ron::to_string(save).unwrap(), postcard::to_allocvec(save).unwrap());
    let from_text = mutants(text.as_bytes(), 100).filter_map(|it| ron::de::from_bytes(&it).ok());
    let from_bytes = mutants(&bytes, 200).filter_map(|it| postcard::from_bytes(&it).ok());
    from_text.chain(from_bytes).collect()
}

#[test]
fn a_damaged_save_is_restored_or_refused() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let walker = sim.player_with([0.0; 3], (all_moves(), Name::new("hero")));
    let prop = sim.prop(Collider::sphere(0.5), 1.0, at(3.0, 1.0, 0.0));
    sim.insert(prop, Name::new("prop"));
    sim.spawn((Name::new("ball"), Ball::golf(), sim.stage * at(6.0, 1.0, 0.0)));
    sim.run(0.2);
    let whole = SimulationSave::capture(sim.world()).unwrap();
    let mut restored = 0;
    for save in damaged_saves(&WalkerSave::capture(sim.world(), walker).unwrap()) {
        restored += usize::from(save.restore(sim.world_mut(), walker).is_ok());
        sim.update();
        whole.restore(sim.world_mut()).unwrap();
    }
    for save in damaged_saves(&whole) {
        restored += usize::from(save.restore(sim.world_mut()).is_ok());
        sim.update();
    }
    assert!(restored > 10);
    let old: WalkerSave =
        ron::from_str(include_str!("../../files/walker_saves_v1_moves.ron")).unwrap();
    for save in damaged_saves(&old) {
        _ = save.restore(sim.world_mut(), walker);
    }
}

#[test]
fn a_level_that_nests_too_deeply_is_refused() {
    let mut sim = level_stage();
    // The root, its nodes, the node and its extras are four levels.
    for (depth, is_binary) in [(60, false), (61, false), (500_000, false), (60, true), (61, true)] {
        let extras = json!({"text": "\"[".repeat(99), "deep": "here"});
        let folder = Scratch::new();
        let path = LevelFile::new(json!([{"extras": extras}])).write(&folder);
        let nested = "[".repeat(depth) + &"]".repeat(depth);
        let text = std::fs::read_to_string(&path).unwrap().replace("\"here\"", &nested);
        let text = format!("{text:0$}", text.len().next_multiple_of(4).min(65_000));
        let length = |more: usize| ((text.len() + more) as u32).to_le_bytes();
        let header = [*b"glTF", 2_u32.to_le_bytes(), length(20), length(0), *b"JSON"];
        let header = if is_binary { header.as_flattened() } else { &[] };
        std::fs::write(&path, [header, text.as_bytes()].concat()).unwrap();
        let level = sim.level_at(&path, Transform::IDENTITY);
        match sim.await_level(level) {
            Ok(_) => assert_eq!(depth, 60),
            Err(error) => {
                assert!(matches!(error, GltfLevelError::LimitExceeded { .. }), "{error}");
                assert!(depth > 60 && error.to_string().contains("limit of 64"), "{error}");
            }
        }
    }
}

#[test]
fn a_damaged_level_is_simulated_or_refused() {
    let motion = json!({"mass": 2, "inertiaDiagonal": [0, 1, 0], "linearVelocity": [0, 0, 1]});
    let mut nodes = vec![
        khronos(
            "Post",
            [0.0; 3],
            json!({"collider": shape(0), "joint": {"connectedNode": 2, "joint": 0}}),
        ),
        json!({"scale": [1, 2, 1], "children": [2]}),
        khronos("Gate", [0.0, 1.0, 0.0], json!({"motion": motion, "collider": shape(1)})),
        khronos("Zone", [0.0; 3], json!({"trigger": {"nodes": [4]}})),
        khronos("Part", [1.0; 3], json!({"trigger": shape(1)})),
        json!({"mesh": WEDGE, "rotation": [0, 0.6, 0, 0.8], "extras": {"mass": 3, "gravity": 2}}),
    ];
    nodes[3]["children"] = json!([4, 5]);
    let joint = json!({
        "limits": [{"linearAxes": [0, 1, 2], "max": 0}, {"angularAxes": [1], "min": 0, "max": 2, "stiffness": 9}],
        "drives": [{"type": "angular", "mode": "force", "axis": 1, "velocityTarget": 1, "damping": 5}],
    });
    let (file, sample) =
        (khronos_file(nodes, &[], json!({"physicsJoints": [joint]})), Scratch::new());
    let sample = std::fs::read(file.write(&sample)).unwrap();
    let (mut sim, mut loaded) = (level_stage(), 0);
    for text in mutants(&sample, 60) {
        let folder = Scratch::new();
        let path = file.write(&folder);
        std::fs::write(&path, &text).unwrap();
        // Shown if the case panics.
        println!("{}", String::from_utf8_lossy(&text[..text.len().min(3000)]));
        let level = sim.level_at(&path, Transform::IDENTITY);
        match sim.await_level(level) {
            Ok(_) => loaded += 1,
            Err(error) => assert!(!error.to_string().contains("panic"), "{error}"),
        }
        sim.frames(2);
        sim.despawn(level);
    }
    assert!(loaded > 0);
}
