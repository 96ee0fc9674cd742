//! Levels with the physics extensions of OMI and Khronos.

use std::f32::consts::FRAC_1_SQRT_2;

use super::support::*;
use crate::support::{harness::*, scenes::*};

/// A node with a `KHR_physics_rigid_bodies` extension.
pub fn khronos(name: &str, translation: [f32; 3], body: Value) -> Value {
    json!({"name": name, "translation": translation, "extensions": {"KHR_physics_rigid_bodies": body}})
}

pub fn shape(index: usize) -> Value {
    json!({"geometry": {"shape": index}})
}

/// A file with the Khronos extensions. Shape 0 is a floor whose top is at 0.5, shape 1 is a unit cube, and
/// `more_shapes` follow.
pub fn khronos_file(nodes: Vec<Value>, more_shapes: &[Value], lists: Value) -> LevelFile {
    let shapes = [json!({"type": "box", "box": {"size": [300, 1, 300]}}), json!({"type": "box"})];
    let shapes: Vec<_> = shapes.iter().chain(more_shapes).collect();
    let file = LevelFile::new(nodes.into()).with("KHR_implicit_shapes", json!({"shapes": shapes}));
    file.with("KHR_physics_rigid_bodies", lists)
}

#[test]
fn every_shape_has_the_size_that_its_standard_gives_it() {
    let omi = [
        (json!({"type": "box"}), 0.5),
        (json!({"type": "sphere", "sphere": {"radius": 2}}), 2.0),
        (json!({"type": "capsule"}), 1.0),
        (json!({"type": "capsule", "capsule": {"radius": 0.5, "height": 3}}), 1.5),
        (
            json!({"type": "capsule", "capsule": {"radiusTop": 0.5, "radiusBottom": 0.5, "height": 3}}),
            2.0,
        ),
        (json!({"type": "cylinder"}), 1.0),
        (json!({"type": "box", "size": [1, 5, 1]}), 2.5),
        (json!({"type": "convex", "convex": {"mesh": CUBE}}), 1.0),
    ];
    let khronos_shapes = [
        (json!({"type": "capsule", "capsule": {}}), 0.5),
        (
            json!({"type": "capsule", "capsule": {"height": 2, "radiusTop": 0.5, "radiusBottom": 1}}),
            1.5,
        ),
        (
            json!({"type": "cylinder", "cylinder": {"height": 2, "radiusTop": 0.5, "radiusBottom": 0}}),
            1.0,
        ),
        (
            json!({"type": "cylinder", "cylinder": {"height": 4, "radiusTop": 0, "radiusBottom": 3}}),
            2.0,
        ),
        (json!({"type": "plane", "plane": {"sizeX": 2, "sizeZ": 2}}), 0.0),
    ];
    let mut nodes: Vec<_> = (0..omi.len())
        .map(|it| json!({"translation": [10 * it, 0, 0], "scale": [2, 2, 2], "extensions": {"OMI_physics_body": {"collider": {"shape": it}}}}))
        .collect();
    let at_lane = |lane: usize| [10.0 * lane as f32, 0.0, 10.0];
    nodes.extend((0..5).map(|it| khronos("", at_lane(it), json!({"collider": shape(it + 2)}))));
    nodes.push(khronos("", [0.0, -9.0, 0.0], json!({"collider": shape(7)})));
    nodes.push(khronos(
        "",
        at_lane(5),
        json!({"collider": {"geometry": {"mesh": BALL, "convexHull": true}}}),
    ));
    nodes.push(khronos(
        "",
        at_lane(6),
        json!({"collider": {"geometry": {"node": nodes.len() + 1}}}),
    ));
    nodes.push(json!({"children": [nodes.len() + 1]}));
    nodes.push(json!({"mesh": CUBE, "translation": [0, 2, 0]}));
    let mut shapes: Vec<_> = khronos_shapes.iter().map(|it| it.0.clone()).collect();
    shapes.push(json!({"type": "plane"}));
    let omi_shapes: Vec<_> = omi.iter().map(|it| &it.0).collect();
    let file = khronos_file(nodes, &shapes, json!({}))
        .with("OMI_physics_shape", json!({"shapes": omi_shapes}));
    let mut sim = level_stage();
    sim.load(&file, Transform::IDENTITY);
    sim.run(0.1);
    let omi = omi.iter().enumerate().map(|(lane, it)| (10.0 * lane as f32, 0.0, 2.0 * it.1));
    let tops = khronos_shapes.iter().map(|it| it.1).chain([1.0, 3.0, -9.0]);
    for (x, z, top) in
        omi.chain(tops.enumerate().map(|(lane, top)| (10.0 * lane as f32, 10.0, top)))
    {
        assert_near!(sim.height_at(x + 0.004, z + 0.003).unwrap(), top, 0.02, "{x} {z}");
    }
}

#[test]
fn bodies_have_their_motion_mass_materials_filters_and_triggers() {
    let cube = |more: Value| json!({"geometry": {"shape": 1}, "physicsMaterial": more["material"], "collisionFilter": more["filter"]});
    let falling =
        |name, x, more| khronos(name, [x, 3.0, 0.0], json!({"motion": {}, "collider": cube(more)}));
    let mut drifter = khronos(
        "Drifter",
        [0.0, 9.0, 20.0],
        json!({"collider": shape(1), "motion": {
            "mass": 7, "gravityFactor": 0, "linearVelocity": [0, 0, 1], "angularVelocity": [0, 0, 0.5], "inertiaDiagonal": [1, 1, 3],
        }}),
    );
    drifter["rotation"] = json!([0, FRAC_1_SQRT_2, 0, FRAC_1_SQRT_2]);
    let mut compound =
        khronos("Compound", [20.0, 3.0, 0.0], json!({"motion": {"centerOfMass": [0, -1, 0]}}));
    compound["children"] = json!([8]);
    let nodes = vec![
        khronos(
            "Floor",
            [0.0, -0.5, 0.0],
            json!({"collider": {"geometry": {"shape": 0}, "collisionFilter": 0}}),
        ),
        falling("Stopped", 0.0, json!({"filter": 1})),
        falling("Passing", 3.0, json!({"filter": 2})),
        falling("Excused", 6.0, json!({"filter": 3})),
        falling("Bouncing", 9.0, json!({"material": 0})),
        drifter,
        khronos(
            "Lift",
            [0.0, 9.0, 40.0],
            json!({"collider": shape(1), "trigger": shape(1), "motion": {"isKinematic": true, "linearVelocity": [0, 1, 0]}}),
        ),
        compound,
        khronos("", [0.0, -1.0, 0.0], json!({"collider": shape(1)})),
        khronos("Zone", [0.0, 1.5, 0.0], json!({"trigger": shape(1)})),
        json!({"mesh": CUBE, "translation": [0, 1, -9]}),
    ];
    let file = khronos_file(
        nodes,
        &[],
        json!({
            "physicsMaterials": [{"restitution": 1, "restitutionCombine": "maximum", "staticFriction": 0.1}],
            "collisionFilters": [
                {"collisionSystems": ["ground"], "collideWithSystems": ["props"]},
                {"collisionSystems": ["props"], "collideWithSystems": ["ground"]},
                {"collisionSystems": ["props"], "collideWithSystems": ["props"]},
                {"collisionSystems": ["props"], "notCollideWithSystems": ["ground"]},
            ],
        }),
    );
    for mut sim in level_stages() {
        sim.record::<CollisionStart>();
        let level = sim.load(&file, Transform::IDENTITY);
        let walker = sim.walker(0.0, 0.0, -9.0);
        let [stopped, passing, excused, bouncing, drifter, lift, compound, zone] =
            ["Stopped", "Passing", "Excused", "Bouncing", "Drifter", "Lift", "Compound", "Zone"]
                .map(|it| sim.node(level, it));
        sim.run(1.0);
        assert!(largest(sim.watch(1.0, |sim| sim.place(bouncing).y)) > 2.0);
        for (body, height) in [(stopped, 0.5), (compound, 1.5), (lift, 11.0), (walker, STANDING)] {
            assert_near!(sim.place(body).y, height, 0.06);
        }
        assert!(sim.place(passing).y < -5.0 && sim.place(excused).y < -5.0);
        assert_near!(sim.place(drifter).distance(vec3(2.0, 9.0, 20.0)), 0.0, 0.06);
        assert_near!(sim.spin(drifter).distance(Vec3::X * 0.5), 0.0, 0.01);
        assert_near!(sim.get::<ComputedMass>(drifter).value(), 7.0, 1e-4);
        assert_near!(sim.get::<ComputedAngularInertia>(drifter).value().m22, 3.0, 1e-4);
        assert!(
            sim.recorded::<CollisionStart>()
                .iter()
                .any(|it| (it.collider1, it.collider2) == (zone, stopped))
        );
    }
}

#[test]
fn joints_hold_what_their_limits_say() {
    let lock = |kind: &str, axes: Value| json!({kind: axes, "min": 0, "max": 0});
    let (pinned, rigid) =
        (lock("linearAxes", json!([0, 1, 2])), lock("angularAxes", json!([0, 1, 2])));
    let hinge = lock("angularAxes", json!([0, 1]));
    let slider = [
        lock("linearAxes", json!([0, 2])),
        rigid.clone(),
        json!({"linearAxes": [1], "min": -1.5, "max": 1}),
    ];
    let lifting = json!({"type": "linear", "mode": "acceleration", "axis": 1, "positionTarget": 0.8, "stiffness": 400, "damping": 40});
    let turning = json!({"type": "angular", "mode": "acceleration", "axis": 0, "velocityTarget": 2, "damping": 20});
    let pushing = json!({"type": "linear", "mode": "force", "axis": 1, "positionTarget": 0.8, "stiffness": 20, "damping": 10});
    // Each body starts 2 m along +X from its pivot. A case is a joint's settings, and where its body comes to rest, if
    // it does.
    let (sine, cosine) = 0.5_f32.sin_cos();
    let cases = [
        (json!({"limits": [pinned, rigid]}), Some(vec2(2.0, 0.0))),
        (
            json!({"limits": [pinned, hinge, {"angularAxes": [2], "min": -0.5, "max": 0.1}]}),
            Some(2.0 * vec2(cosine, -sine)),
        ),
        (
            json!({"limits": [pinned, {"angularAxes": [1, 2], "min": 0, "max": 0.5}]}),
            Some(2.0 * vec2(cosine, -sine)),
        ),
        (json!({"limits": slider}), Some(vec2(2.0, -1.5))),
        (json!({"limits": slider, "drives": [lifting]}), Some(vec2(2.0, 0.8 - G / 400.0))),
        (
            json!({"limits": [pinned, lock("angularAxes", json!([1, 2]))], "drives": [turning]}),
            Some(vec2(2.0, 0.0)),
        ),
        (json!({"limits": [{"linearAxes": [0, 1, 2], "min": 0, "max": 1}]}), None),
        (json!({"limits": slider, "drives": [pushing]}), Some(vec2(2.0, 0.8 - 2.0 * G / 20.0))),
    ];
    let mut nodes = Vec::new();
    for case in 0..cases.len() {
        let (z, end) = (5.0 * case as f32, nodes.len() + 2);
        nodes.push(khronos(
            "",
            [0.0, 0.0, z],
            json!({"joint": {"connectedNode": end, "joint": case}}),
        ));
        // The body is rotated and scaled, and the child node that is its end of the joint undoes that.
        let mut body = khronos(
            &format!("Body{case}"),
            [2.0, 0.0, z],
            json!({"motion": {"mass": 2}, "collider": shape(1)}),
        );
        (body["children"], body["scale"]) = (json!([end]), json!([0.5, 0.5, 0.5]));
        body["rotation"] = json!([0, FRAC_1_SQRT_2, 0, FRAC_1_SQRT_2]);
        nodes.extend([
            body,
            json!({"translation": [0, 0, -4], "rotation": [0, -FRAC_1_SQRT_2, 0, FRAC_1_SQRT_2]}),
        ]);
    }
    let joints: Vec<_> = cases.iter().map(|case| &case.0).collect();
    let file = khronos_file(nodes, &[], json!({"physicsJoints": joints}));
    for mut sim in level_stages() {
        let level = sim.load(&file, Transform::IDENTITY);
        let bodies: Vec<_> =
            (0..cases.len()).map(|case| sim.node(level, &format!("Body{case}"))).collect();
        let positions =
            sim.watch(4.0, |sim| Vec::from_iter(bodies.iter().map(|body| sim.place(*body))));
        assert_near!(largest(positions.iter().map(|it| it[6].distance(Vec3::Z * 30.0))), 3.0, 0.1);
        for (case, (_, rest)) in cases.iter().enumerate() {
            // A body can rebound from a limit, so use its lowest position in the last second.
            let last_second = positions[positions.len() * 3 / 4..].iter().map(|it| it[case]);
            let lowest = last_second.min_by(|a, b| a.y.total_cmp(&b.y)).unwrap();
            let miss = rest.map(|rest| lowest.distance(rest.extend(5.0 * case as f32)));
            assert_near!(miss.unwrap_or(0.0), 0.0, 0.12, "case {case} at {lowest}");
        }
        assert_near!(sim.spin(bodies[5]).x, 2.0, 0.1);
    }
}

#[test]
fn fields_of_every_type_combine_as_omi_says() {
    let field = |x: f32, gravity: Value| json!({"translation": [x, 0, 0], "extensions": {"OMI_physics_body": {"trigger": {"shape": 0}}, "OMI_physics_gravity": gravity}});
    let wind = |x, direction: [u8; 3], priority: i8, flag: &str| {
        field(
            x,
            json!({"type": "directional", "gravity": 1, "directional": {"direction": direction}, "priority": priority, flag: true}),
        )
    };
    let mut scaled =
        field(900.0, json!({"type": "point", "gravity": 8, "point": {"unitDistance": 2}}));
    scaled["scale"] = json!([3, 3, 3]);
    let mut compound = field(1000.0, json!({"type": "directional", "gravity": -5}));
    (compound["extensions"]["OMI_physics_body"]["trigger"], compound["children"]) =
        (json!({"nodes": [2]}), json!([2, 3]));
    let part = |z: i8| json!({"translation": [0, 0, z], "scale": [1, 0.5, 1], "extensions": {"OMI_physics_body": {"trigger": {"shape": 1}}}});
    let mut nodes = vec![
        scaled,
        compound,
        part(30),
        part(-30),
        field(0.0, json!({"type": "point", "gravity": 8, "point": {"unitDistance": 4}})),
        field(100.0, json!({"type": "disc", "gravity": 3, "disc": {"radius": 5}})),
        field(200.0, json!({"type": "torus", "gravity": 3, "torus": {"radius": 5}})),
        field(
            300.0,
            json!({"type": "line", "gravity": 3, "line": {"points": [0, 0, -5, 0, 0, 5]}}),
        ),
        field(400.0, json!({"type": "shaped", "gravity": -3, "shaped": {"shape": 1}})),
    ];
    for (x, flag) in [(500.0, "none"), (600.0, "stop"), (700.0, "replace")] {
        nodes.extend([
            wind(x, [1, 0, 0], 2, "none"),
            wind(x, [0, 0, 1], 1, flag),
            wind(x, [0, 1, 0], -1, "none"),
        ]);
    }
    let shapes = json!([{"type": "sphere", "sphere": {"radius": 10}}, {"type": "box", "box": {"size": [8, 8, 8]}}]);
    let file = LevelFile::new(nodes.into()).with("OMI_physics_shape", json!({"shapes": shapes}));
    let file = file.with("OMI_physics_gravity", json!({"gravity": 0.5, "direction": [-1, 0, 0]}));
    let mut sim = level_stage();
    let level = sim.load(&file, Transform::IDENTITY);
    sim.run(0.1);
    let world = Vec3::NEG_X * 0.5;
    for (place, pull) in [
        (vec3(0.0, 8.0, 0.0), Vec3::NEG_Y * 2.0),
        (vec3(0.0, 2.0, 0.0), Vec3::NEG_Y * 32.0),
        (vec3(0.0, 11.0, 0.0), Vec3::ZERO),
        (vec3(103.0, 2.0, 1.0), Vec3::NEG_Y * 3.0),
        (vec3(200.0, 0.0, 2.0), Vec3::Z * 3.0),
        (vec3(300.0, -2.0, 4.0), Vec3::Y * 3.0),
        (vec3(403.0, 6.0, 3.0), Vec3::Y * 3.0),
        (vec3(500.0, 0.0, 0.0), Vec3::ONE),
        (vec3(600.0, 0.0, 0.0), vec3(1.0, 0.0, 1.0) - world),
        (vec3(700.0, 0.0, 0.0), vec3(0.0, 1.0, 1.0)),
        (vec3(900.0, 0.0, 24.0), Vec3::NEG_Z * 0.5),
        (vec3(1003.0, 1.5, 33.0), Vec3::Y * 5.0),
        (vec3(1003.0, 2.5, 33.0), Vec3::ZERO),
        (vec3(1000.0, 0.0, -30.0), Vec3::ZERO),
    ] {
        assert_near!(sim.pull_at(place).distance(pull + world), 0.0, 0.01, "{place}");
    }
    sim.despawn(level);
    sim.run(0.1);
    assert_near!(sim.pull_at(Vec3::Y).distance(Vec3::NEG_Y * G), 0.0, 1e-4);
}
