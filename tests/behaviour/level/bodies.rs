//! A level's rigid bodies and triggers: their mass, their sleep, their poses and their events.

use avian3d::physics_transform::PhysicsTransformConfig;

use super::{standards::*, support::*};
use crate::support::{harness::*, scenes::*};

fn omi(name: &str, translation: [f32; 3], body: Value) -> Value {
    json!({"name": name, "translation": translation, "extensions": {"OMI_physics_body": body}})
}

fn with_children(mut node: Value, children: impl Into<Value>) -> Value {
    node["children"] = children.into();
    node
}

#[test]
fn an_inertia_of_zero_is_infinite_for_khronos_and_computed_for_omi() {
    let tilt = Quat::from_rotation_z(0.7);
    let motion = |frame: Quat| json!({"mass": 6, "gravityFactor": 0, "inertiaDiagonal": [0, 2, 0], "inertiaOrientation": frame});
    let nodes = vec![
        khronos(
            "Upright",
            [0.0; 3],
            json!({"motion": motion(Quat::IDENTITY), "collider": shape(1)}),
        ),
        khronos("Tilted", [5.0, 0.0, 0.0], json!({"motion": motion(tilt), "collider": shape(1)})),
        omi(
            "Computed",
            [10.0, 0.0, 0.0],
            json!({"motion": motion(Quat::IDENTITY), "collider": {"shape": 0}}),
        ),
    ];
    let file = khronos_file(nodes, &[], json!({}))
        .with("OMI_physics_shape", json!({"shapes": [{"type": "box"}]}));
    for (mut sim, mirror) in level_stages().zip([Vec3::ONE, vec3(-1.0, 1.0, 1.0)]) {
        let level = sim.load(&file, Transform::from_scale(mirror));
        sim.run(0.1);
        let (axis, blow) = (tilt * Vec3::Y * mirror, vec3(0.2, 2.0, 0.3));
        for (name, spin, seconds) in [
            ("Upright", Vec3::Y, 1.0),
            ("Tilted", axis * axis.dot(blow) / 2.0, 1.0),
            ("Computed", vec3(0.2, 1.0, 0.3), 0.03),
        ] {
            let (body, blow) = (sim.node(level, name), sim.staged(blow));
            sim.ask(move |mut all: Query<Forces>| {
                all.get_mut(body).unwrap().apply_angular_impulse(blow)
            });
            sim.run(seconds);
            assert_near!(sim.spin(body).distance(spin), 0.0, 0.03, "{name}");
        }
    }
}

#[test]
fn a_bodys_mass_is_that_of_the_whole_with_its_parts() {
    let part = |x| khronos("", [x, 0.0, 0.0], json!({"collider": shape(1)}));
    let nodes = vec![
        with_children(khronos("Pair", [0.0; 3], json!({"motion": {"mass": 120}})), vec![1, 2]),
        part(1.0),
        part(3.0),
        json!({"name": "Group", "extras": {"mass": 5}, "translation": [0, 0, 9], "children": [4]}),
        json!({"mesh": CUBE}),
    ];
    let mut sim = level_stage();
    let level = sim.load(&khronos_file(nodes, &[], json!({})), Transform::IDENTITY);
    sim.run(0.1);
    let [pair, group] = ["Pair", "Group"].map(|name| sim.node(level, name));
    assert_near!(sim.get::<ComputedMass>(pair).value(), 120.0, 1e-3);
    assert_near!(sim.get::<ComputedCenterOfMass>(pair).distance(Vec3::X * 2.0), 0.0, 1e-3);
    let inertia = sim.get::<ComputedAngularInertia>(pair).value().diagonal();
    assert_near!(inertia.distance(vec3(20.0, 140.0, 140.0)), 0.0, 0.1);
    assert_near!(sim.get::<ComputedMass>(group).value(), 5.0, 1e-3);
}

#[test]
fn a_slow_mill_or_barge_keeps_going_and_a_crate_still_sleeps() {
    let body = |name, z, motion| {
        khronos(name, [0.0, 3.0, z], json!({"motion": motion, "collider": shape(1)}))
    };
    let nodes = vec![
        body("Driven", 0.0, json!({})),
        khronos("", [0.0, 3.0, 0.0], json!({"joint": {"connectedNode": 0, "joint": 0}})),
        body("Mill", 5.0, json!({"isKinematic": true, "angularVelocity": [0.1, 0, 0]})),
        body("Barge", 10.0, json!({"isKinematic": true, "linearVelocity": [0.1, 0, 0]})),
        body("Adrift", 15.0, json!({"gravityFactor": 0, "linearVelocity": [0.1, 0, 0]})),
        body("Crate", 20.0, json!({"linearVelocity": [0.1, 0, 0]})),
        khronos("", [0.0, -0.5, 0.0], json!({"collider": shape(0)})),
        khronos("Load", [0.0, 4.0, 10.0], json!({"motion": {}, "collider": shape(1)})),
    ];
    let joint = json!({
        "limits": [{"linearAxes": [0, 1, 2], "angularAxes": [1, 2], "min": 0, "max": 0}],
        "drives": [{"type": "angular", "mode": "acceleration", "axis": 0, "velocityTarget": 0.1, "damping": 1}],
    });
    let file = khronos_file(nodes, &[], json!({"physicsJoints": [joint]}));
    for mut sim in level_stages() {
        let level = sim.load(&file, Transform::IDENTITY);
        sim.run(4.0);
        let [driven, mill, barge, adrift, cargo, load] =
            ["Driven", "Mill", "Barge", "Adrift", "Crate", "Load"]
                .map(|name| sim.node(level, name));
        for body in [driven, mill] {
            let turned = degrees_apart(sim.get::<Rotation>(body).0, sim.stage.rotation);
            assert_near!(turned.to_radians(), 0.4, 0.03);
        }
        [barge, adrift, load]
            .into_iter()
            .for_each(|body| assert_near!(sim.place(body).x, 0.4, 0.02));
        assert!(sim.has::<Sleeping>(cargo));
    }
}

#[test]
fn a_compound_trigger_is_entered_and_left_once_under_its_own_name() {
    let part =
        |x, geometry| khronos("Part", [x, 0.0, 0.0], json!({"trigger": {"geometry": geometry}}));
    let mut turned = part(1.0, json!({"shape": 1}));
    turned["rotation"] = json!(Quat::from_rotation_z(90_f32.to_radians()));
    let zone = |name, parts| khronos(name, [0.0; 3], json!({"trigger": {"nodes": parts}}));
    let nodes = vec![
        with_children(zone("Zone", json!([1, 2, 3])), vec![1, 2, 3, 5]),
        part(0.0, json!({"shape": 1})),
        turned,
        with_children(zone("Inner", json!([4])), vec![4]),
        part(2.5, json!({"mesh": CUBE})),
        khronos("Apart", [7.0, 0.0, 0.0], json!({"trigger": shape(1)})),
    ];
    for (mut sim, scale) in level_stages().zip([Vec3::ONE, vec3(2.0, 1.0, 1.0)]) {
        let mut file = khronos_file(nodes.clone(), &[], json!({}));
        file.json["nodes"][0]["scale"] = json!(scale);
        let level = sim.load(&file, Transform::IDENTITY);
        let [zone, apart] = ["Zone", "Apart"].map(|name| sim.node(level, name));
        sim.record::<CollisionStart>();
        sim.record::<CollisionEnd>();
        // It is tall enough to touch the mesh, which is hollow, all the way through.
        let probe = sim.prop(Collider::cuboid(0.2, 3.0, 0.2), 1.0, at(-2.0, 0.0, 0.0));
        sim.insert(probe, GravityScale(0.0));
        sim.set_velocity(probe, Vec3::X * 5.0);
        sim.until(3.0, |sim| !sim.recorded::<CollisionStart>().is_empty());
        assert_near!(sim.place(probe).x, -0.5 * scale.x, 0.25);
        sim.until(3.0, |sim| !sim.recorded::<CollisionEnd>().is_empty());
        assert_near!(sim.place(probe).x, 3.5 * scale.x + 0.2, 0.25);
        sim.run(2.0);
        let started =
            Vec::from_iter(sim.recorded::<CollisionStart>().iter().map(|it| it.collider1));
        let ended = Vec::from_iter(sim.recorded::<CollisionEnd>().iter().map(|it| it.collider1));
        assert_eq!((started, ended), (vec![zone, apart], vec![zone, apart]));
    }
}

#[test]
fn bodies_are_in_place_without_transform_to_position() {
    let file = LevelFile::new(json!([
        ground(),
        {"name": "Crate", "mesh": CUBE, "translation": [5, 3, 0], "extras": {"body": 1}},
        {"name": "Lift", "mesh": CUBE, "translation": [-5, 3, 0], "extras": {"body": "kinematic"}},
        {"mesh": WEDGE, "translation": [0, 0, 9]},
        {"translation": [0, 0, -9], "extras": {"spawn": 1}},
    ]));
    for mut sim in level_stages() {
        sim.world_mut().resource_mut::<PhysicsTransformConfig>().transform_to_position = false;
        let walker = sim.spawn(Walker::default());
        let level = sim.load(&file, at(20.0, 2.0, 0.0));
        sim.run(2.0);
        assert_near!(sim.place(walker).distance(vec3(20.0, 2.0 + STANDING, -9.0)), 0.0, 0.05);
        for (name, place) in [("Crate", vec3(25.0, 3.0, 0.0)), ("Lift", vec3(15.0, 5.0, 0.0))] {
            let body = sim.node(level, name);
            assert_near!(sim.place(body).distance(place), 0.0, 0.05, "{name}");
            assert_near!(sim.drawn(body).translation.distance(place), 0.0, 0.05, "{name}");
        }
        assert_near!(sim.height_at(23.0, 9.0).unwrap(), 3.5, 0.01);
        assert!(!sim.world().resource::<PhysicsTransformConfig>().transform_to_position);
    }
}

/// The corners of the cube that `node` draws, on the stage.
fn drawn_corners(sim: &Sim, node: Entity) -> Vec<Vec3> {
    let mesh = sim.get::<Children>(node).iter().find(|it| sim.has::<Mesh3d>(*it)).unwrap();
    cube_corners()
        .map(|it| sim.on_stage(sim.get::<GlobalTransform>(mesh).transform_point(it)))
        .collect()
}

fn cube_corners() -> impl Iterator<Item = Vec3> {
    (0..8).map(|bits| Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 })))
}

#[test]
fn a_prop_under_an_uneven_scale_keeps_its_shape_and_lands() {
    let (tilt, stretch) = (Quat::from_euler(EulerRot::XYZ, 0.3, 0.5, 0.6), vec3(3.0, 0.5, 1.0));
    let plain = Transform::IDENTITY;
    // The transforms from the top down to the prop.
    let cases = [
        [plain, plain.with_scale(stretch), plain.with_scale(stretch.recip())],
        [plain, plain.with_scale(stretch).with_rotation(tilt), plain],
        [plain, plain.with_scale(stretch), plain.with_rotation(tilt)],
        [
            plain.with_scale(stretch),
            at(0.5, 1.0, 0.0).with_rotation(tilt).with_scale(vec3(0.5, 1.0, -1.0)),
            at(1.0, 0.0, 0.0).with_rotation(tilt),
        ],
    ];
    let cases = Vec::from_iter(lanes(20.0, cases).into_iter().map(|(x, mut chain)| {
        chain[0].translation = vec3(x + 10.0, 5.0, 0.0);
        chain
    }));
    let mut nodes = vec![ground()];
    for (case, chain) in cases.iter().enumerate() {
        for (depth, it) in chain.iter().enumerate() {
            let mut node =
                json!({"translation": it.translation, "rotation": it.rotation, "scale": it.scale});
            if depth < 2 {
                node["children"] = json!([nodes.len() + 1]);
            } else {
                (node["name"], node["mesh"]) = (json!(format!("Prop{case}")), json!(CUBE));
                node["extras"] = json!({"body": 1});
            }
            nodes.push(node);
        }
    }
    let file = LevelFile::new(nodes.into());
    for (mut sim, level_scale) in level_stages().zip([Vec3::ONE, vec3(1.0, 1.0, 1.5)]) {
        sim.physics_time().pause();
        let level = sim.load(&file, Transform::from_scale(level_scale));
        sim.frames(2);
        let props = [0, 1, 2, 3].map(|case| sim.node(level, &format!("Prop{case}")));
        let starts = props.map(|prop| drawn_corners(&sim, prop));
        for (case, chain) in cases.iter().enumerate() {
            let in_file =
                cube_corners().map(|it| level_scale * (chain[0] * (chain[1] * (chain[2] * it))));
            let miss = largest(in_file.zip(&starts[case]).map(|(a, b)| a.distance(*b)));
            assert_near!(miss, 0.0, 0.01, "case {case}");
        }
        sim.physics_time().unpause();
        props.iter().for_each(|prop| _ = sim.insert(*prop, AngularVelocity(vec3(1.0, 2.0, 1.0))));
        sim.watch(6.0, |sim| {
            for (prop, start) in props.iter().zip(&starts) {
                let now = drawn_corners(sim, *prop);
                let stretched = pairs(0..8, 0..8).into_iter().map(|(a, b): (usize, usize)| {
                    now[a].distance(now[b]) - start[a].distance(start[b])
                });
                assert_near!(largest(stretched.map(f32::abs)), 0.0, 0.01);
            }
        });
        for (case, prop) in props.into_iter().enumerate() {
            let lowest = smallest(drawn_corners(&sim, prop).iter().map(|it| it.y));
            assert_near!(lowest, 0.0, 0.03, "case {case}");
        }
    }
}

#[test]
fn under_an_uneven_scale_a_ball_stays_round_and_a_lift_keeps_its_transform() {
    let scale = vec3(41.0, 0.7, 1.3);
    let mut ball = khronos("Ball", [0.0; 3], json!({"motion": {}, "collider": shape(2)}));
    ball["scale"] = json!(scale.recip());
    let lift = json!({"motion": {"isKinematic": true}, "collider": shape(1)});
    let nodes = vec![
        json!({"scale": scale, "children": [1, 2]}),
        ball,
        khronos("Lift", [1.0, 2.0, 3.0], lift),
    ];
    let mut sim = level_stage();
    let level = sim
        .load(&khronos_file(nodes, &[json!({"type": "sphere"})], json!({})), Transform::IDENTITY);
    sim.run(0.2);
    let [ball, lift] = ["Ball", "Lift"].map(|name| sim.node(level, name));
    assert!(sim.get::<Collider>(ball).shape_scaled().as_ball().is_some());
    assert_near!(sim.get::<Transform>(lift).translation.distance(vec3(1.0, 2.0, 3.0)), 0.0, 1e-3);
    assert_near!(sim.place(lift).distance(scale * vec3(1.0, 2.0, 3.0)), 0.0, 1e-2);
}
