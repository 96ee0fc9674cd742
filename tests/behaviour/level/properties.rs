//! Levels from Blender without any add-on, which describe their physics in custom properties.

use super::support::*;
use crate::{
    support::{harness::*, scenes::*},
    tuning::files::Scratch,
};

#[test]
fn the_level_from_blender_has_a_start_a_ladder_a_moon_a_ramp_and_a_pool() {
    for mut sim in level_stages() {
        sim.stage.translation = vec3(30.0, 40.0, -20.0);
        let path =
            std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/levels/planet.glb");
        let level = sim.level_at(&path, Transform::IDENTITY);
        let moves = (Swim::default(), Climb::default(), WalkAction::default_input_map());
        let player = sim.spawn((Walker::default(), moves));
        assert_eq!(sim.await_level(level), Ok(Vec::new()));
        let [planet, tower, moon, ramp, pool, float] =
            ["Planet", "Tower", "Moon", "Ramp", "Pool", "Float"].map(|name| sim.node(level, name));
        let stands_on =
            |sim: &Sim, it| sim.motion(player).ground.is_some_and(|ground| ground.collider == it);
        sim.run(0.5);
        assert!(stands_on(&sim, planet) && sim.has::<BallSurface>(planet));
        assert_near!(sim.place(player).distance(Vec3::Y * (20.0 + STANDING)), 0.0, 0.05);

        sim.press(KeyCode::KeyW);
        sim.until(5.0, |sim| sim.is_in(player, Climb::MODE));
        sim.until(6.0, |sim| stands_on(sim, tower));
        sim.run(0.2);
        sim.release(KeyCode::KeyW);
        sim.run(0.4);
        sim.press(KeyCode::Space);
        sim.until(8.0, |sim| stands_on(sim, moon));
        sim.release(KeyCode::Space);

        let pose = |sim: &Sim, node| sim.get::<GlobalTransform>(node).compute_transform();
        let slope = pose(&sim, ramp);
        sim.edit::<WalkerState>(player).teleport(slope.translation + slope.up() * 1.5);
        sim.run(2.0);
        assert!(stands_on(&sim, ramp) && degrees_between(sim.up(player), *slope.up()) < 0.1);
        let water = pose(&sim, pool);
        sim.edit::<WalkerState>(player).teleport(water.translation + water.up() * 0.4);
        sim.run(3.0);
        assert!(sim.is_in(player, Swim::MODE));
        assert!((sim.position(float) - water.translation).dot(*water.up()) > 1.2);
        assert_eq!(take_warnings(), [""; 0]);
    }
}

#[test]
fn properties_are_understood_however_they_are_typed() {
    let mut sim = level_stage();
    let yeses = [json!(true), json!(1), json!(1.0), json!("True"), json!(" YES "), json!("1")];
    let names = ["one_way", "One Way", "ONEWAY", "one-way", "oneWay", "one_way "];
    let mut nodes: Vec<_> = (yeses.iter().zip(names).zip(0..))
        .map(|((yes, name), x)| json!({"mesh": CUBE, "translation": [3 * x, 0, 0], "extras": {name: yes, "Ladder": yes}}))
        .collect();
    nodes.extend([
        json!({"name": "Prop", "mesh": BALL, "translation": [0, 9, 9], "extras": {"Body": "Dynamic", "MASS": " 12.5", "collider": "Sphere"}}),
        json!({"mesh": CUBE, "translation": [0, 0, 20], "extras": {"collider": "False"}, "children": [8]}),
        json!({"mesh": CUBE, "translation": [5, 0, 0], "extras": {"ladder": 0, "hit_points": 3, "skein": []}}),
        json!({"name": "Zone", "translation": [10, 0, 20], "extras": {"trigger": "on"}}),
        json!({"name": "Court", "children": [11], "extras": {"surface": "Hard Court"}}),
        json!({"name": "Wall", "mesh": WEDGE, "translation": [20, 0, 20], "extras": {"hidden": 1, "collider": "box"}}),
    ]);
    let level = sim.load(&LevelFile::new(nodes.into()), Transform::IDENTITY);
    sim.run(0.1);
    assert_eq!(
        sim.ask(|all: Query<(&OneWayPlatform, &Collider), With<Climbable>>| all.iter().count()),
        6
    );
    let [prop, zone, wall] = ["Prop", "Zone", "Wall"].map(|name| sim.node(level, name));
    assert_eq!(sim.get::<ComputedMass>(prop).value(), 12.5);
    assert!(
        sim.place(prop).y < 9.0 && sim.get::<Collider>(prop).shape_scaled().as_ball().is_some()
    );
    assert_eq!([0.0, 5.0, 10.0].map(|x| sim.height_at(x, 20.0)), [None; 3]);
    assert!(sim.has::<Sensor>(zone) && sim.has::<Collider>(zone));
    assert_eq!(
        (*sim.get::<BallSurface>(wall), *sim.get::<Visibility>(wall)),
        (BallSurface::hard_court(), Visibility::Hidden)
    );
    assert_near!(sim.height_at(20.5, 20.0).unwrap(), 2.0, 0.01);
}

#[test]
fn a_surface_on_a_parent_makes_its_meshes_slippery() {
    let mut sim = level_stage();
    let nodes = json!([
        {"name": "Lake", "children": [1], "extras": {"surface": "Ice"}},
        {"name": "Floe", "mesh": CUBE},
        {"name": "Shore", "mesh": CUBE, "translation": [5, 0, 0]},
    ]);
    let level = sim.load(&LevelFile::new(nodes), Transform::IDENTITY);
    sim.run(0.1);
    let [floe, shore] = ["Floe", "Shore"].map(|name| sim.node(level, name));
    assert_eq!(*sim.get::<WalkSurface>(floe), WalkSurface::ice());
    assert!(!sim.has::<WalkSurface>(shore));
}

#[test]
fn a_typo_names_its_node_and_the_nearest_word() {
    let mistakes = [
        (json!({"colider": "box"}), "`colider` is unknown. Did you mean `collider`?"),
        (json!({"Gravtiy": 1}), "Did you mean `gravity`?"),
        (json!({"collider": "spehre"}), "Did you mean `sphere`?"),
        (json!({"surface": "cley"}), "Did you mean `clay`?"),
        (json!({"ladder": "ys"}), "Did you mean `yes`?"),
        (json!({"gravity": "9,81"}), "comma"),
        (json!({"mass": "NaN"}), "no finite number"),
        (json!({"mass": 0}), "not above zero"),
    ];
    let nodes = mistakes
        .iter()
        .enumerate()
        .map(|(it, mistake)| json!({"name": format!("N{it}"), "mesh": CUBE, "extras": mistake.0}));
    let (mut sim, folder) = (level_stage(), Scratch::new());
    let level = sim.level_at(&LevelFile::new(nodes.collect()).write(&folder), Transform::IDENTITY);
    let mut warnings = sim.await_level(level).unwrap();
    warnings.sort();
    assert_eq!(
        (warnings.len(), take_warnings().len()),
        (mistakes.len(), mistakes.len()),
        "{warnings:?}"
    );
    for (node, (warning, (_, message))) in warnings.iter().zip(mistakes).enumerate() {
        assert!(warning.contains(&format!("`N{node}`")) && warning.contains(message), "{warning}");
    }
}

#[test]
fn gravity_and_water_of_every_shape_are_fitted_to_their_objects() {
    let object = |mesh: usize, x: f32, scale: [f32; 3], extras: Value| json!({"mesh": mesh, "translation": [x, 0, 0], "scale": scale, "extras": extras});
    let mut file = LevelFile::new(json!([
        object(BALL, 0.0, [10.0; 3], json!({"gravity": "3.7"})),
        object(CUBE, 100.0, [5.0, 5.0, 8.0], json!({"gravity": true})),
        object(3, 200.0, [2.0; 3], json!({"gravity": "ring", "strength": 4})),
        object(CUBE, 300.0, [10.0, 1.0, 10.0], json!({"gravity": "disc"})),
        object(CUBE, 400.0, [2.0, 2.0, 12.0], json!({"gravity": "line", "strength": "-2"})),
        {"translation": [500, 0, 0], "scale": [2, 3, 4], "rotation": [1, 0, 0, 0], "extras": {"gravity": "yes"}},
        object(4, 600.0, [1.0; 3], json!({"gravity": "planet", "reach": 1})),
        object(CUBE, 700.0, [2.0; 3], json!({"gravity": "mesh", "collider": 0})),
        object(BALL, 0.0, [12.0; 3], json!({"water": true})),
        object(5, 800.0, [5.0; 3], json!({"water": "pool", "reach": 2})),
    ]));
    file.add_mesh(&Torus::new(4.0, 6.0).into());
    file.add_mesh(&Mesh::from(Sphere::new(2.0)).translated_by(Vec3::Y * 9.0));
    file.add_mesh(&Plane3d::new(Vec3::Y, Vec2::ONE).into());
    let mut sim = level_stage();
    sim.insert_resource(Gravity::ZERO);
    sim.load(&file, Transform::IDENTITY);
    sim.run(0.1);
    for (place, pull) in [
        (vec3(0.0, 0.0, 24.0), Vec3::NEG_Z * 3.7),
        (vec3(0.0, 0.0, 26.0), Vec3::ZERO),
        (vec3(103.0, 14.0, 7.0), Vec3::NEG_Y * G),
        (vec3(103.0, 16.0, 7.0), Vec3::ZERO),
        (vec3(206.0, 0.0, 0.0), Vec3::X * 4.0),
        (vec3(210.0, 5.0, 0.0), Vec3::NEG_Y * 4.0),
        (vec3(306.0, -4.0, 3.0), Vec3::Y * G),
        (vec3(400.0, 1.0, 9.0), Vec3::Y * 2.0),
        (vec3(501.5, 2.5, 3.5), Vec3::Y * G),
        (vec3(502.5, 2.5, 3.5), Vec3::ZERO),
        (vec3(602.5, 9.0, 0.0), Vec3::NEG_X * G),
        (vec3(603.5, 9.0, 0.0), Vec3::ZERO),
        (vec3(701.0, 1.0, 9.0), Vec3::NEG_Z * G),
    ] {
        assert_near!(sim.pull_at(place).distance(pull), 0.0, 0.02, "{place}");
    }
    let places = [vec3(11.0, 0.0, 0.0), vec3(804.0, -1.5, 4.0), vec3(804.0, -2.5, 4.0)]
        .map(|it| sim.stage * it);
    let depths = sim.ask(move |waters: WaterSampler| {
        places.map(|it| Some((waters.sample(it)?.depth * 10.0).round()))
    });
    assert_eq!(depths, [Some(10.0), Some(15.0), None]);
    assert_eq!([700.0, 800.0].map(|x| sim.height_at(x, 0.5)), [None; 2]);
    assert_near!(sim.height_at(0.0, 0.0).unwrap(), 10.0, 0.05);
}

#[test]
fn components_that_another_plugin_puts_on_nodes_stand_beside_ours() {
    let mut sim = level_stage();
    // Insert components from an observer of `GltfExtras`, as bevy_skein does.
    sim.add_observer(
        |added: On<Add, GltfExtras>, extras: Query<&GltfExtras>, mut commands: Commands| {
            if extras.get(added.entity).unwrap().value.contains("skein") {
                commands.entity(added.entity).insert((
                    RigidBody::Dynamic,
                    Collider::sphere(0.25),
                    Friction::new(0.9),
                ));
            }
        },
    );
    let extras =
        json!({"skein": [{"avian3d::RigidBody": "Dynamic"}], "surface": "clay", "ladder": "no"});
    let file = LevelFile::new(
        json!([ground(), {"name": "Ball", "mesh": CUBE, "translation": [0, 2, 0], "extras": extras}]),
    );
    let level = sim.load(&file, at(0.0, 1.0, 0.0));
    sim.run(2.0);
    let ball = sim.node(level, "Ball");
    assert_near!(sim.place(ball).y, 1.25, 0.02);
    assert_eq!(*sim.get::<BallSurface>(ball), BallSurface::clay());
}

#[test]
fn walkers_without_a_place_start_at_the_spawn_points_even_if_no_tick_had_to_wait() {
    let point = |name: &str, x: i8| json!({"name": name, "translation": [x, 0, 0], "rotation": [0, 1, 0, 0], "extras": {"spawn": 1}});
    let file = LevelFile::new(json!([ground(), point("B", 7), point("A", 3)]));
    let (mut sim, folder) = (level_stage(), Scratch::new());
    let path = file.write(&folder);
    let first = sim.level_at(&path, at(0.0, -50.0, 0.0));
    sim.await_level(first).unwrap();
    let level = sim.level_at(&path, Transform::IDENTITY);
    let walkers =
        [sim.spawn(Walker::default()), sim.spawn(Walker::default()), sim.walker(-5.0, 0.0, 0.0)];
    sim.await_level(level).unwrap();
    sim.run(0.3);
    let mut places = walkers.map(|walker| sim.place(walker).round());
    places.sort_by(|a, b| a.x.total_cmp(&b.x));
    assert_eq!(places, [-5.0, 3.0, 7.0].map(|x| vec3(x, 1.0, 0.0)));
    assert!(degrees_between(*sim.drawn(walkers[0]).forward(), Vec3::Z) < 1.0);
}

#[test]
fn watertight_makes_a_boat_a_dry_dock_and_a_dry_cave() {
    let mut sim = level_stage();
    let nodes = json!([
        {"mesh": CUBE, "translation": [0, -20, 0], "scale": [50, 20, 50], "extras": {"water": "pool"}},
        {"name": "Boat", "children": [2], "extras": {"watertight": 1, "mass": 7000}},
        {"mesh": 3},
        {"name": "Dock", "mesh": 3, "translation": [10, -0.5, 0], "extras": {"Watertight": "yes"}},
        {"mesh": CUBE, "translation": [20, -5, 0], "extras": {"watertight": true, "trigger": "box"}},
    ]);
    let mut file = LevelFile::new(nodes);
    let planks = [
        (vec3(4.0, 0.1, 6.0), vec3(0.0, 0.05, 0.0)),
        (vec3(0.1, 1.1, 6.0), vec3(1.95, 0.65, 0.0)),
        (vec3(0.1, 1.1, 6.0), vec3(-1.95, 0.65, 0.0)),
        (vec3(3.8, 1.1, 0.1), vec3(0.0, 0.65, 2.95)),
        (vec3(3.8, 1.1, 0.1), vec3(0.0, 0.65, -2.95)),
    ];
    let planks = planks.map(|(size, at)| Mesh::from(Cuboid::from_size(size)).translated_by(at));
    let hull = planks.into_iter().reduce(|mut hull, plank| {
        hull.merge(&plank).unwrap();
        hull
    });
    file.add_mesh(&hull.unwrap());
    let level = sim.load(&file, Transform::IDENTITY);
    sim.run(5.0);
    let [boat, dock] = ["Boat", "Dock"].map(|name| sim.node(level, name));
    assert_near!(sim.place(boat).y, -7.0 / 24.0, 0.02);
    assert_near!(sim.height_at(0.0, 0.0).unwrap(), 0.1 - 7.0 / 24.0, 0.02);
    for point in [vec3(0.0, -0.1, 0.0), vec3(10.0, -0.2, 0.0), vec3(20.0, -5.0, 0.0)] {
        let point = sim.stage * point;
        assert!(sim.ask(move |waters: WaterSampler| waters.sample(point).is_none()));
    }

    let save = SimulationSave::capture(sim.world()).unwrap();
    sim.edit::<Transform>(dock).translation.y -= 2.0;
    sim.run(1.0);
    assert!(sim.get::<Flooding>(dock).fraction() > 0.5);
    save.restore(sim.world_mut()).unwrap();
    assert_eq!(sim.get::<Flooding>(dock).fraction(), 0.0);
}
