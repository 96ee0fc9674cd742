//! Joints as exporters write them: wide ranges, springs, and Godot's solver parameters.

use std::f32::consts::{PI, TAU};

use super::{standards::*, support::*};
use crate::{
    support::{harness::*, scenes::*},
    tuning::files::Scratch,
};

const MASS: f32 = 2.0;

fn lock(kind: &str, axes: Value) -> Value {
    json!({kind: axes, "min": 0, "max": 0})
}

fn pinned() -> Value {
    lock("linearAxes", json!([0, 1, 2]))
}

fn soft(mut limit: Value, stiffness: f32, damping: f32) -> Value {
    (limit["stiffness"], limit["damping"]) = (json!(stiffness), json!(damping));
    limit
}

/// A file with a unit cube for each of the `joints`, at `arm` from a static pivot. The pivots are 10 m apart along Z.
/// With a `generator`, the joints are OMI's.
fn hung(joints: &[Value], arm: Vec3, motion: Value, generator: Option<&str>) -> LevelFile {
    let mut nodes = Vec::new();
    for case in 0..joints.len() {
        let pivot = Vec3::Z * 10.0 * case as f32;
        let end = json!({"connectedNode": nodes.len() + 2, "joint": case});
        nodes.push(match generator {
            Some(_) => json!({"translation": pivot, "extensions": {"OMI_physics_joint": end}}),
            None => khronos("", pivot.into(), json!({"joint": end})),
        });
        let body = json!({"motion": motion, "collider": shape(1)});
        let mut body = khronos(&format!("Body{case}"), (pivot + arm).into(), body);
        body["children"] = json!([nodes.len() + 1]);
        nodes.extend([body, json!({"translation": -arm})]);
    }
    let lists = json!({"physicsJoints": joints});
    let mut file = khronos_file(nodes, &[], lists.clone()).with("OMI_physics_joint", lists);
    file.json["asset"]["generator"] = json!(generator.unwrap_or_default());
    file
}

/// The poses of a body of [`hung`] in each frame, relative to its pivot and in the file's axes.
struct Path(Vec<(Vec3, Quat)>);

impl Path {
    /// Runs `file` at two frame rates, of which the second is mirrored, and returns the paths of each run.
    fn of_each(file: &LevelFile, seconds: f32) -> impl Iterator<Item = Vec<Self>> {
        let count = file.json["nodes"].as_array().unwrap().len() / 3;
        level_stages().zip([Vec3::ONE, vec3(1.0, 1.0, -1.0)]).map(move |(mut sim, mirror)| {
            sim.physics_time().pause();
            let level = sim.load(file, Transform::from_scale(mirror));
            sim.physics_time().unpause();
            let bodies = Vec::from_iter((0..count).map(|it| sim.node(level, &format!("Body{it}"))));
            let rotation =
                |sim: &Sim, body| sim.stage.rotation.inverse() * sim.get::<Rotation>(body).0;
            let starts = Vec::from_iter(bodies.iter().map(|body| rotation(&sim, *body)));
            let mut paths = Vec::from_iter(bodies.iter().map(|_| Self(Vec::new())));
            sim.watch(seconds, |sim| {
                for (case, path) in paths.iter_mut().enumerate() {
                    let turn = rotation(sim, bodies[case]) * starts[case].inverse();
                    let turn = Quat::from_vec4((turn.xyz() * mirror * mirror.z).extend(turn.w));
                    let place = sim.place(bodies[case]) * mirror - Vec3::Z * 10.0 * case as f32;
                    path.0.push((place, turn));
                }
            });
            paths
        })
    }

    fn end(&self) -> (Vec3, Quat) {
        self.0[self.0.len() - 1]
    }

    /// The angle about `axis` in each frame, with whole turns counted.
    fn angles(&self, axis: Vec3) -> Vec<f32> {
        let mut angle = 0.0;
        let add = |&(_, turn): &(Vec3, Quat)| {
            let wrapped = 2.0 * turn.xyz().dot(axis).atan2(turn.w);
            angle += (wrapped - angle + PI).rem_euclid(TAU) - PI;
            angle
        };
        self.0.iter().map(add).collect()
    }
}

#[test]
fn a_hinge_stops_at_a_limit_of_half_a_turn_or_more() {
    // The limits in degrees, the motor's direction, and where it ends. `None` is no end.
    let cases = [
        (json!([0, 180]), 1, Some(180.0)),
        (json!([-180, 0]), -1, Some(-180.0)),
        (json!([0, 180]), -1, Some(0.0)),
        (json!([-10, 270]), 1, Some(270.0)),
        (json!([-300, 20]), -1, Some(-300.0)),
        (json!([-170, 170]), 1, Some(170.0)),
        (json!([0, 360]), -1, Some(0.0)),
        (json!([0, null]), 1, Some(180.0)),
        (json!([-180, 180]), 1, None),
        (json!([-720, 720]), -1, None),
    ];
    let joints = cases.each_ref().map(|(range, direction, _)| {
        let [min, max] = [0, 1].map(|end| range[end].as_f64().map(f64::to_radians));
        let limit = json!({"angularAxes": [1], "min": min, "max": max});
        let motor = json!({"type": "angular", "mode": "force", "axis": 1, "velocityTarget": 3 * direction, "damping": 10});
        json!({"limits": [pinned(), lock("angularAxes", json!([0, 2])), limit], "drives": [motor]})
    });
    let file = hung(&joints, Vec3::X * 0.5, json!({"mass": MASS}), None);
    for paths in Path::of_each(&file, 3.0) {
        for (path, case) in paths.iter().zip(&cases) {
            let angles = path.angles(Vec3::Y);
            assert!(largest(angles.windows(2).map(|it| (it[1] - it[0]).abs())) < 0.15, "{case:?}");
            for angle in &angles[angles.len() - 10..] {
                match case.2 {
                    Some(end) => assert_near!(angle.to_degrees(), end, 0.5, "{case:?}"),
                    None => assert!(angle * case.1 as f32 > TAU, "{case:?}"),
                }
            }
        }
    }
}

#[test]
fn a_spring_softens_only_its_own_axes() {
    let [x, y, z] = [0, 1, 2].map(|axis| lock("linearAxes", json!([axis])));
    let [pitch, yaw, roll] = [0, 1, 2].map(|axis| lock("angularAxes", json!([axis])));
    let rigid = lock("angularAxes", json!([0, 1, 2]));
    let bumper = json!({"linearAxes": [1], "min": -0.5, "max": 0.5});
    let bent = json!({"angularAxes": [2], "min": 0.3, "max": 0.3});
    // The weight twists the body about both X and Z.
    let (arm, weight) = (vec3(1.0, 0.0, 1.0), MASS * G);
    let sag = (0..9).fold(0.0_f32, |angle, _| weight * angle.cos() / 100.0);
    let cases = [
        (json!([pinned(), pitch, yaw, soft(roll.clone(), 100.0, 20.0)]), 0.0, Vec3::NEG_Z * sag),
        (json!([pinned(), soft(pitch.clone(), 100.0, 20.0), yaw, roll]), 0.0, Vec3::X * sag),
        (json!([pinned(), pitch, soft(yaw.clone(), 5.0, 1.0), roll]), 0.0, Vec3::ZERO),
        (
            json!([
                pinned(),
                soft(pitch.clone(), 100.0, 20.0),
                soft(yaw.clone(), 900.0, 60.0),
                roll
            ]),
            0.0,
            Vec3::X * sag,
        ),
        (json!([x, soft(y.clone(), 50.0, 15.0), z, rigid]), weight / 50.0, Vec3::ZERO),
        (json!([soft(x.clone(), 5.0, 1.0), y, soft(z.clone(), 5.0, 1.0), rigid]), 0.0, Vec3::ZERO),
        (json!([x, soft(bumper, 100.0, 25.0), z, rigid]), 0.5 + weight / 100.0, Vec3::ZERO),
        (json!([soft(pinned(), 50.0, 15.0), rigid]), weight / 50.0, Vec3::ZERO),
        (json!([pinned(), pitch, yaw, soft(bent, 1e5, 500.0)]), 0.0, Vec3::Z * 0.3),
    ];
    let joints = cases.each_ref().map(|case| json!({"limits": case.0}));
    for paths in Path::of_each(&hung(&joints, arm, json!({"mass": MASS}), None), 4.0) {
        for (case, (path, (_, drop, turn))) in paths.iter().zip(&cases).enumerate() {
            let ((place, rotation), turn) = (path.end(), Quat::from_scaled_axis(*turn));
            assert_near!(degrees_apart(rotation, turn), 0.0, 1.0, "case {case}");
            assert_near!(place.distance(turn * arm - Vec3::Y * *drop), 0.0, 0.03, "case {case}");
        }
    }
}

#[test]
fn a_joint_that_avian_lacks_holds_all_the_same() {
    let slide = json!({"linearAxes": [1], "min": -1.5, "max": 1});
    let motor = json!({"type": "angular", "mode": "acceleration", "axis": 1, "velocityTarget": 2, "damping": 1});
    let cone = json!({"angularAxes": [0, 1, 2], "max": 0.5});
    let tilt = json!({"angularAxes": [2], "min": -0.4, "max": 0.1});
    let joints = [
        // A screw, a puck on a plane, a ball with a limit on its whole angle, and one with a lopsided limit.
        json!({"limits": [lock("linearAxes", json!([0, 2])), slide, lock("angularAxes", json!([0, 2]))], "drives": [motor]}),
        json!({"limits": [lock("linearAxes", json!([1])), lock("angularAxes", json!([0, 2]))]}),
        json!({"limits": [pinned(), cone]}),
        json!({"limits": [pinned(), tilt, {"angularAxes": [0], "min": -0.1, "max": 0.3}]}),
    ];
    for paths in Path::of_each(&hung(&joints, Vec3::X * 0.3, json!({"mass": MASS}), None), 4.0) {
        let (place, rotation) = paths[0].end();
        assert_near!(place.distance(rotation * Vec3::X * 0.3 - Vec3::Y * 1.5), 0.0, 0.03);
        assert_near!(largest(paths[0].angles(Vec3::Y)), 8.0, 0.3);
        assert_near!(paths[1].end().0.y, 0.0, 0.01);
        assert_near!(smallest(paths[2].angles(Vec3::Z)), -0.5, 0.02);
        assert_near!(smallest(paths[3].angles(Vec3::Z)), -0.4, 0.02);
    }
}

#[test]
fn godots_joints_are_as_firm_as_in_godot() {
    let hinge = soft(lock("angularAxes", json!([0, 1])), 0.3, 1.0);
    let rail = json!({"linearAxes": [1], "min": -1, "max": 0.25});
    let joints = [
        json!({"limits": [soft(pinned(), 0.3, 1.0)]}),
        json!({"limits": [soft(pinned(), 0.3, 0.0), hinge, soft(json!({"angularAxes": [2], "min": -0.5, "max": 0.5}), 0.9, 1.0)]}),
        json!({"limits": [soft(rail, 0.7, 1.0), soft(lock("linearAxes", json!([0, 2])), 0.7, 1.0), hinge]}),
        json!({"limits": [soft(pinned(), 0.3, 0.0), hinge], "drives": [{"type": "linear", "mode": "force", "axis": 2, "maxForce": 1, "velocityTarget": 2}]}),
        // No softness is this high, so this is a spring.
        json!({"limits": [soft(pinned(), 50.0, 15.0), lock("angularAxes", json!([0, 1, 2]))]}),
    ];
    for generator in ["Godot Engine v4.4.stable.official", "glTF-Transform v4"] {
        let file = hung(&joints, Vec3::X, json!({"mass": MASS}), Some(generator));
        for paths in Path::of_each(&file, 3.0) {
            assert_near!(largest(paths[0].0.iter().map(|it| it.0.length())), 1.0, 0.02);
            assert_near!(smallest(paths[1].angles(Vec3::Z)), -0.5, 0.02);
            assert_near!(smallest(paths[2].0.iter().map(|it| it.0.y)), -2.0, 0.05);
            assert_near!(largest(paths[3].angles(Vec3::Z)), 6.0, 0.4);
            assert_near!(paths[4].end().0.y, -MASS * G / 50.0, 0.02);
        }
    }
}

#[test]
fn godots_free_axis_and_its_joint_to_the_world_are_understood() {
    let free = json!({"angularAxes": [2], "min": 1, "max": -1, "stiffness": 4});
    let joint = json!({"limits": [soft(pinned(), 4.0, 1.0), free]});
    let mut file = hung(&[joint], Vec3::X, json!({"mass": MASS}), Some("Godot Engine v4.5"));
    file.json["nodes"][0] = json!({});
    file.json["nodes"][2]["extensions"] = json!({"OMI_physics_joint": {"joint": 0}});
    for paths in Path::of_each(&file, 1.5) {
        assert_near!(largest(paths[0].0.iter().map(|it| it.0.length())), 1.0, 0.02);
        assert!(smallest(paths[0].angles(Vec3::Z)) < -2.5);
    }
}

#[test]
fn a_body_that_is_jointed_to_a_level_on_a_ship_passes_only_through_its_post() {
    let rope = json!({"limits": [{"linearAxes": [0, 1, 2], "max": 9}]});
    let plank = |name, x| khronos(name, [x, 3.0, 0.0], json!({"motion": {}, "collider": shape(1)}));
    let end = |node| json!({"connectedNode": node, "joint": 0});
    let nodes = vec![
        khronos("Floor", [0.0, -0.5, 0.0], json!({"collider": shape(0)})),
        plank("Roped", 0.0),
        khronos("Hook", [0.0, 5.0, 0.0], json!({"joint": end(1)})),
        plank("Tied", 5.0),
        khronos("Post", [5.0, 0.5, 0.0], json!({"collider": shape(1), "joint": end(3)})),
    ];
    let file = khronos_file(nodes, &[], json!({"physicsJoints": [rope]}));
    for (mut sim, is_parent) in level_stages().zip([true, false]) {
        let folder = Scratch::new();
        let ship = sim.platform([1.0; 3], at(0.0, 0.0, 0.0), vec3(2.0, 0.0, 1.0));
        sim.remove::<Collider>(ship);
        let level = GltfLevel::new(file.write(&folder));
        let level =
            if is_parent { sim.spawn((level, ChildOf(ship))) } else { sim.insert(ship, level) };
        sim.await_level(level).unwrap();
        sim.run(2.0);
        for (name, x) in [("Roped", 0.0), ("Tied", 5.0)] {
            let body = sim.node(level, name);
            assert_near!(
                sim.position_on(ship, body).distance(vec3(x, 0.5, 0.0)),
                0.0,
                0.1,
                "{name}"
            );
        }
    }
}

#[test]
fn a_joint_between_two_static_ends_gets_one_warning() {
    let mut file = hung(&[json!({"limits": [pinned()]})], Vec3::X, Value::Null, None);
    file.json["nodes"][0]["name"] = json!("Hook");
    let (mut sim, folder) = (level_stage(), Scratch::new());
    let level = sim.level_at(&file.write(&folder), Transform::IDENTITY);
    assert!(matches!(&sim.await_level(level).unwrap()[..], [only] if only.contains("`Hook`")));
    sim.run(0.1);
}

#[test]
fn the_gltf_feature_brings_avians_joint_solver() {
    let manifest = include_str!("../../../crates/planetwalk_level/Cargo.toml");
    assert!(
        manifest.lines().any(|line| line.starts_with("avian3d") && line.contains("xpbd_joints"))
    );
}
