//! Properties that the game gives to nodes by their names.

use super::support::*;
use crate::{
    support::{harness::*, scenes::*},
    tuning::files::Scratch,
};

const NONE: f32 = f32::NAN;

fn cube(name: &str, x: i8) -> Value {
    json!({"name": name, "mesh": CUBE, "translation": [x, 1, 0]})
}

#[test]
fn rules_set_properties_for_one_level_and_can_be_changed() {
    let mut nodes = json!([
        cube("Waterfall", 0),
        cube("waterfall.001", 5),
        cube("Old Waterfall", 10),
        cube("Lake", 15),
        cube("Barrel", 20),
        ground()
    ]);
    nodes[1]["extras"] = json!({"collider": "box"});
    nodes[4]["translation"][1] = json!(3);
    for mut sim in level_stages() {
        let (folder, stage) = (Scratch::new(), sim.stage);
        let path = LevelFile::new(nodes.clone()).write(&folder);
        let valley = GltfLevel::new(path.clone())
            .rule("Waterfall*", "collider", false)
            .rule("L?ke", "water", "pool")
            .rule("*r*l", "hidden", true)
            .rule("Waterfall", "Hidden", "no")
            .rule("barrel", "mass", 40.0);
        let (level, plain) = (sim.spawn((valley, stage)), sim.level_at(&path, at(200.0, 0.0, 0.0)));
        [level, plain].into_iter().for_each(|it| assert_eq!(sim.await_level(it), Ok(Vec::new())));
        sim.run(1.5);
        sim.assert_heights(&[(0.0, 0.0), (5.0, 0.0), (10.0, 2.0), (15.0, 0.0), (20.0, 2.0)]);
        sim.assert_heights(&[(200.0, 2.0), (205.0, 2.0), (215.0, 2.0), (220.0, 4.0)]);
        let lake = sim.node(level, "Lake");
        assert!(sim.has::<WaterVolume>(lake));
        assert_eq!((sim.drawn_meshes(level).len(), sim.drawn_meshes(plain).len()), (4, 6));

        sim.record::<GltfLevelReady>();
        sim.insert(
            level,
            GltfLevel::new(path).rule("*", "collider", false).rule("Lake", "collider", "sphere"),
        );
        assert_eq!(sim.await_level(level), Ok(Vec::new()));
        sim.run(0.1);
        sim.assert_heights(&[(0.0, NONE), (10.0, NONE), (15.0, 2.0)]);
    }
}

#[test]
fn rules_win_over_physics_extensions_and_suffixes() {
    let solid = |name: &str, x: i8| json!({"name": name, "translation": [x, 0, 0], "extensions": {"OMI_physics_body": {"collider": {"shape": 0}}}});
    let mut nodes = json!([
        {"name": "Waterfall", "children": [1, 2, 3]}, solid("Shape", 0), cube("Spray-colonly", 5), solid("Rock", 10),
        solid("Crate", 15), cube("Fence-colonly", 20), cube("Decal", 25),
    ]);
    nodes[4]["extensions"]["OMI_physics_body"]["motion"] = json!({"type": "dynamic"});
    let file =
        LevelFile::new(nodes).with("OMI_physics_shape", json!({"shapes": [{"type": "box"}]}));
    let (mut sim, folder) = (level_stage(), Scratch::new());
    let level = GltfLevel::new(file.write(&folder))
        .rule("Waterfall", "collider", false)
        .rule("Rock", "collider", true)
        .rule("Crate", "body", "static")
        .rule("Fence*", "hidden", false)
        .rule("Decal", "collider", true);
    let stage = sim.stage;
    let level = sim.spawn((level, stage));
    assert_eq!(sim.await_level(level), Ok(Vec::new()));
    sim.run(0.5);
    sim.assert_heights(&[
        (0.0, NONE),
        (5.0, NONE),
        (10.0, 0.5),
        (15.0, 0.5),
        (20.0, 2.0),
        (25.0, 2.0),
    ]);
    assert_eq!(sim.drawn_meshes(level).len(), 2);
}

#[test]
fn a_rule_that_does_nothing_says_why() {
    let (mut sim, folder) = (level_stage(), Scratch::new());
    let level = GltfLevel::new(LevelFile::new(json!([cube("Waterfall", 0)])).write(&folder))
        .rule("Waterfal", "collider", false)
        .rule("*", "colider", false)
        .rule("*", "collider", "bocks")
        .rule("*a".repeat(50), "mass", 1);
    let level = sim.spawn(level);
    let warnings = sim.await_level(level).unwrap();
    let causes = ["mean `Waterfall`", "mean `collider`", "is none of", "no node's name"];
    assert!(
        warnings.len() == 4 && warnings.iter().zip(causes).all(|it| it.0.contains(it.1)),
        "{warnings:?}"
    );
}

#[test]
fn a_rule_for_a_group_reaches_its_meshes_and_keeps_a_prop_in_one_piece() {
    let group = |name: &str, children: &[u8]| json!({"name": name, "children": children});
    let file = LevelFile::new(json!([
        group("Lake", &[1]),
        cube("Lake_Water_0", 0),
        group("Cafe\u{301}", &[3]),
        cube("Object_3", 5),
        group("Barrels", &[5, 8]),
        group("Barrel.001", &[6, 7]),
        cube("Barrel.001_Wood_0", 10),
        cube("Barrel.001_Iron_0", 11),
        cube("Barrel.002", 15),
        ground()
    ]));
    let (mut sim, folder) = (level_stage(), Scratch::new());
    let level = GltfLevel::new(file.write(&folder))
        .rule("Lake", "water", "pool")
        .rule("Caf\u{e9}", "trigger", true)
        .rule("Barrel.*", "mass", 40.0);
    let level = sim.spawn((level, sim.stage));
    assert_eq!(sim.await_level(level), Ok(Vec::new()));
    sim.run(1.0);
    sim.assert_heights(&[(0.0, 0.0), (5.0, 0.0), (9.5, 2.0), (11.5, 2.0), (15.0, 2.0)]);
    let [lake, water] = ["Lake", "Lake_Water_0"].map(|name| sim.node(level, name));
    assert!(sim.has::<WaterVolume>(water) && !sim.has::<WaterVolume>(lake));
    assert_eq!(
        sim.ask(|all: Query<&RigidBody>| all.iter().filter(|it| it.is_dynamic()).count()),
        2
    );
}
