//! Loading levels: positioning them, waiting for them, reloading them, and damaged files.

use std::f32::consts::FRAC_1_SQRT_2;

use super::support::*;
use crate::{
    app::bad_input::assert_all_finite,
    support::{harness::*, scenes::*},
    tuning::files::Scratch,
};

/// A level with flat ground and a dynamic crate.
fn yard() -> LevelFile {
    let cargo =
        json!({"name": "Crate", "mesh": CUBE, "translation": [5, 1, 0], "extras": {"mass": 30}});
    LevelFile::new(json!([ground(), {"name": "Props", "children": [2]}, cargo]))
}

/// Runs ticks without frames, in which no level can finish loading.
fn wait(sim: &mut Sim, ticks: u32) {
    TickSnapshot::capture(sim.world(), []).replay(sim.world_mut(), ticks);
}

#[test]
fn what_waits_for_a_level_stays_on_its_orbiting_planet() {
    let (mut sim, folder) = (level_stage(), Scratch::new());
    sim.insert_resource(Gravity::ZERO);
    let sun = sim.globe(RigidBody::Static, 50.0, 20.0, Vec3::ZERO);
    let orbit = KeplerOrbit { spin: Vec3::Z * 0.05, ..KeplerOrbit::new(sun, 400.0) };
    let planet = sim.orbiting(orbit, 30.0, G);
    let level = sim.level_at(&yard().write(&folder), at(5000.0, 0.0, 0.0));
    let riders = [sim.player_on(planet, 30.0, Vec3::Y), sim.crate_on(planet, 30.0, Vec3::X)];
    let before = riders.map(|it| sim.position_on(planet, it));
    wait(&mut sim, 320);
    sim.await_level(level).unwrap();
    sim.run(1.0);
    for (rider, before) in riders.into_iter().zip(before) {
        assert_near!(sim.position_on(planet, rider).distance(before), 0.0, 0.02);
    }
}

#[test]
fn only_a_new_walker_goes_to_a_spawn_point_wherever_the_origin_is() {
    let (mut sim, folder) = (level_stage(), Scratch::new());
    sim.floor();
    let old = sim.walker(0.0, 0.0, 0.0);
    sim.run(0.5);
    let start = json!({"name": "Start", "translation": [0, 0, 0], "extras": {"spawn": true}});
    let level =
        sim.level_at(&LevelFile::new(json!([ground(), start])).write(&folder), at(820.0, 0.0, 0.0));
    let new = sim.spawn((Walker::default(), Sensor));
    wait(&mut sim, 2);
    let place = sim.position(old).as_dvec3();
    WorldOrigin::shift(sim.world_mut(), -place);
    assert_eq!(sim.position(old), Vec3::ZERO);
    sim.await_level(level).unwrap();
    sim.run(0.2);
    assert!(sim.position(old).length() < 0.01 && sim.position(new).length() > 800.0);
}

#[test]
fn a_save_waits_for_its_level() {
    let folder = Scratch::new();
    let start = || {
        let mut sim = level_stage();
        let level = sim.level_at(&yard().write(&folder), Transform::IDENTITY);
        let player = sim.player(0.0, 0.0, 0.0);
        (sim, level, player)
    };
    let (mut sim, level, player) = start();
    sim.await_level(level).unwrap();
    let cargo = sim.node(level, "Crate");
    sim.set_velocity(cargo, Vec3::X * 6.0);
    sim.press(KeyCode::KeyW);
    sim.run(1.0);
    sim.release(KeyCode::KeyW);
    sim.run(1.0);
    let (mut other, other_level, other_player) = start();
    SimulationSave::capture(sim.world()).unwrap().restore(other.world_mut()).unwrap();
    other.await_level(other_level).unwrap();
    other.run(0.5);
    let other_cargo = other.node(other_level, "Crate");
    assert_near!(other.position(other_cargo).distance(sim.position(cargo)), 0.0, 0.01);
    assert_near!(other.position(other_player).distance(sim.position(player)), 0.0, 0.01);
}

#[test]
fn a_walker_and_a_prop_that_are_spawned_with_a_level_wait_for_it() {
    for mut sim in level_stages() {
        let older = sim.walker(300.0, 0.0, 0.0);
        sim.run(0.1);
        let folder = Scratch::new();
        let level = sim.level_at(&yard().write(&folder), Transform::IDENTITY);
        let (player, prop) =
            (sim.player(0.0, 0.0, 0.0), sim.prop(Collider::sphere(0.5), 5.0, at(-3.0, 0.5, 0.0)));
        // Two seconds pass before the file is even asked for.
        sim.world_mut().resource_mut::<Time>().advance_by(std::time::Duration::from_secs_f32(TICK));
        (0..128).for_each(|_| sim.world_mut().run_schedule(bevy::app::FixedMain));
        assert!(sim.place(older).y < -10.0);
        assert_eq!(sim.await_level(level), Ok(Vec::new()));
        sim.press(KeyCode::KeyW);
        sim.watch(1.0, |sim| assert_near!(sim.feet(player), 0.0, 0.02));
        assert!(sim.place(player).z < -2.0 && sim.grounded(player));
        assert_near!(sim.place(prop).y, 0.5, 0.02);
        assert_eq!(
            (*sim.get::<GltfLevelStatus>(level), take_warnings()),
            (GltfLevelStatus::Ready, vec![])
        );

        // Replace the level under the player's feet with another.
        let other = Scratch::new();
        sim.despawn(level);
        let next = sim.level_at(&yard().write(&other), Transform::IDENTITY);
        (0..64).for_each(|_| sim.world_mut().run_schedule(bevy::app::FixedMain));
        sim.await_level(next).unwrap();
        sim.watch(0.5, |sim| assert_near!(sim.feet(player), 0.0, 0.02));
    }
}

#[test]
fn levels_are_placed_scaled_mirrored_spawned_twice_and_despawned() {
    let file = LevelFile::new(json!([
        {"mesh": WEDGE},
        {"name": "Mirrored", "mesh": WEDGE, "scale": [-1, 1, 1], "translation": [0, 0, 5], "children": [2]},
        {"mesh": WEDGE, "rotation": [0, FRAC_1_SQRT_2, 0, FRAC_1_SQRT_2], "translation": [0, 0, 10]},
        {"scale": [1, 3, 1], "translation": [0, 0, 20], "children": [4]},
        {"mesh": CUBE, "rotation": [0, 0, 0.382_683_4, 0.923_879_5], "extras": {"collider": "box"}},
        {"name": "Prop", "mesh": WEDGE, "scale": [1, 1, -1], "translation": [0, 0.01, -5], "extras": {"body": 1}},
        {"mesh": CUBE, "scale": [9, 1, 2], "translation": [0, -1, -5]},
    ]));
    for mut sim in level_stages() {
        let count = |sim: &mut Sim| sim.world_mut().query::<&Transform>().iter(sim.world()).count();
        let folder = Scratch::new();
        let (before, path) = (count(&mut sim), file.write(&folder));
        let poses = [
            at(0.0, 0.0, 0.0),
            at(100.0, 2.0, 0.0)
                .with_rotation(Quat::from_rotation_y(1.0))
                .with_scale(Vec3::splat(2.0)),
            at(-100.0, 0.0, 0.0).with_scale(vec3(1.0, 1.0, -1.0)),
        ];
        let levels = poses.map(|pose| sim.level_at(&path, pose));
        levels.iter().for_each(|level| assert_eq!(sim.await_level(*level), Ok(Vec::new())));
        sim.run(1.0);
        for (case, (pose, level)) in poses.into_iter().zip(levels).enumerate() {
            let sheared = 3.0 * (2.0_f32.sqrt() - 0.5);
            let surface = [
                (3.0, 1.5, 0.0),
                (-3.0, 1.5, 5.0),
                (0.3, 1.5, 12.0),
                (0.5, sheared, 20.0),
                (3.0, 1.5, -5.0),
            ];
            for point in surface.map(|point| pose * Vec3::from(point)) {
                assert_near!(
                    sim.height_at(point.x, point.z).unwrap_or(f32::NAN),
                    point.y,
                    0.02,
                    "{case} {point}"
                );
            }
            // The rendered meshes are where the file has them.
            for (name, corner) in
                [("Mirrored", vec3(-4.0, 2.0, 6.0)), ("Prop", vec3(4.0, 2.0, -6.0))]
            {
                let node = sim.node(level, name);
                let rendered = *sim
                    .get::<Children>(node)
                    .iter()
                    .find(|it| sim.has::<Mesh3d>(*it))
                    .as_ref()
                    .unwrap();
                let rendered =
                    sim.get::<GlobalTransform>(rendered).transform_point(vec3(4.0, 2.0, 1.0));
                assert_near!(
                    sim.on_stage(rendered).distance(pose * corner),
                    0.0,
                    0.03,
                    "{case} {name}"
                );
            }
        }
        sim.despawn(levels[0]);
        sim.despawn(levels[1]);
        sim.remove::<GltfLevel>(levels[2]);
        sim.run(0.1);
        assert_eq!(
            (count(&mut sim), sim.height_at(3.0, 0.0), take_warnings()),
            (before + 1, None, vec![])
        );
    }
}

#[test]
fn a_level_on_a_moving_body_carries_its_walkers_and_its_props() {
    for (mut sim, is_parented_later) in level_stages().zip([false, true]) {
        let ship = sim.platform([1.0; 3], at(0.0, -5.0, 0.0), vec3(20.0, 0.0, 3.0));
        let (folder, spin) = (Scratch::new(), AngularVelocity(sim.staged(Vec3::Y * 0.1)));
        sim.insert(ship, spin);
        let level = sim.spawn((GltfLevel::new(yard().write(&folder)), at(0.0, 5.0, 0.0)));
        if is_parented_later {
            sim.await_level(level).unwrap();
            sim.record::<GltfLevelReady>();
        }
        sim.insert(level, ChildOf(ship));
        let walker = sim.spawn((Walker::default(), at(0.0, 5.0 + STANDING, 0.0), ChildOf(ship)));
        sim.await_level(level).unwrap();
        sim.run(4.0);
        let cargo = sim.node(level, "Crate");
        assert_near!(sim.position_on(ship, cargo).distance(vec3(5.0, 6.0, 0.0)), 0.0, 0.1);
        assert_near!(sim.position_on(ship, walker).distance(Vec3::Y * (5.0 + STANDING)), 0.0, 0.1);
        assert_eq!(sim.motion(walker).ground.unwrap().body, ship);
    }
}

#[test]
fn a_changed_file_is_reloaded_and_a_broken_one_leaves_the_old_scene() {
    let (mut sim, folder, mut file) = (level_stage(), Scratch::new(), yard());
    let path = file.write(&folder);
    let (level, walker) = (sim.level_at(&path, Transform::IDENTITY), sim.walker(0.0, 0.0, 0.0));
    sim.await_level(level).unwrap();
    let reload = |sim: &mut Sim| {
        sim.record::<GltfLevelReady>();
        sim.record::<GltfLevelFailed>();
        sim.world().resource::<AssetServer>().reload(path.clone());
        let outcome = sim.await_level(level);
        sim.run(1.0);
        outcome
    };
    std::fs::write(&path, "{").unwrap();
    assert!(reload(&mut sim).unwrap_err().to_string().contains("cut off"));
    assert_near!(sim.feet(walker), 0.0, 0.01);
    file.json["nodes"][0]["translation"][1] = json!(-2);
    file.write(&folder);
    assert_eq!(reload(&mut sim), Ok(Vec::new()));
    assert_near!(sim.feet(walker), -1.0, 0.01);
    assert_eq!(sim.get::<Children>(level).len(), 1);
}

#[test]
fn a_damaged_file_fails_with_its_cause_and_frees_the_walker() {
    type Damage = fn(&mut LevelFile);
    type DiskDamage = fn(&std::path::Path);
    let khronos = |file: &mut LevelFile, body: Value| {
        file.json["nodes"][0]["extensions"] = json!({"KHR_physics_rigid_bodies": body});
    };
    let damages: [(Damage, &str); 10] = [
        (|it| it.json["nodes"][0]["mesh"] = json!(9), "out of bounds"),
        (
            |it| it.json["meshes"][0]["primitives"][0]["attributes"]["POSITION"] = json!(99),
            "out of range",
        ),
        (|it| it.bin[24 * 12] = 200, "index 200 out of range"),
        (|it| it.bin[..4].copy_from_slice(&f32::NAN.to_le_bytes()), "NaN"),
        (|it| it.json["accessors"][0]["count"] = json!(5000), "accessor 0"),
        (|it| it.json["accessors"][1]["count"] = json!(1_000_000_000), "limit"),
        (|it| it.json["nodes"][2]["children"] = json!([1]), "own ancestor"),
        (|it| it.json["nodes"][0]["scale"] = json!([1e39, 1, 1]), "`Ground`"),
        (|it| it.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]), "draco"),
        (|it| it.json["nodes"] = json!(vec![json!({}); 200_001]), "limit is 200000"),
    ];
    let disk_damages: [(DiskDamage, &str); 5] = [
        (|path| std::fs::remove_file(path).unwrap(), "not found"),
        (|path| std::fs::remove_file(path.with_extension("bin")).unwrap(), "level.bin"),
        (|path| std::fs::write(path.with_extension("bin"), [0; 100]).unwrap(), "cut off"),
        (|path| std::fs::write(path, &std::fs::read(path).unwrap()[..200]).unwrap(), "cut off"),
        (
            |path| {
                std::fs::write(path, &include_bytes!("../../../assets/levels/planet.glb")[..9000])
                    .unwrap()
            },
            "cut off",
        ),
    ];
    let mut sim = level_stage();
    let mut assert_fails = |file: &LevelFile, damage_on_disk: DiskDamage, cause: &str| {
        let folder = Scratch::new();
        let path = file.write(&folder);
        damage_on_disk(&path);
        let (level, walker) = (sim.level_at(&path, Transform::IDENTITY), sim.walker(0.0, 0.0, 0.0));
        let reason = sim.await_level(level).unwrap_err().to_string();
        assert!(reason.contains(cause) && !reason.contains("panic"), "{reason} lacks {cause}");
        sim.run(0.3);
        assert!(sim.feet(walker) < -0.1 && !sim.has::<Children>(level));
        sim.despawn(walker);
    };
    for (damage, cause) in damages {
        let mut file = yard();
        damage(&mut file);
        assert_fails(&file, |_| {}, cause);
    }
    disk_damages
        .into_iter()
        .for_each(|(damage_on_disk, cause)| assert_fails(&yard(), damage_on_disk, cause));
    for (body, cause) in [
        (
            json!({"collider": {"geometry": {"shape": 3}}}),
            "`Ground`: its shape index 3 is out of range",
        ),
        (json!({"collider": {"geometry": {"node": 0}, "physicsMaterial": 0}}), "material index 0"),
        (json!({"joint": {"connectedNode": 70, "joint": 0}}), "node index 70"),
        (json!({"motion": {"mass": -1}}), "negative mass"),
        (json!({"motion": {"mass": "heavy"}}), "malformed"),
    ] {
        let mut file = yard();
        khronos(&mut file, body);
        assert_fails(&file, |_| {}, cause);
    }
}

#[test]
fn odd_but_usable_files_load_and_name_what_they_leave_out() {
    let shape = |index: u8, x: f32| json!({"name": format!("N{index}"), "translation": [x, 0, 0], "extensions": {"OMI_physics_body": {"collider": {"shape": index}}}});
    let mut nodes: Vec<_> = (0..7).map(|index| shape(index, 10.0 * f32::from(index))).collect();
    nodes.push(json!({"name": "Flat", "scale": [1, 0, 1], "extensions": nodes[0]["extensions"]}));
    let mut file = LevelFile::new(nodes.into());
    let bare = file.add_mesh(&Mesh::from(Cuboid::from_length(2.0)).with_duplicated_vertices());
    let sheet = file.add_mesh(&Plane3d::new(Vec3::Y, Vec2::ONE).into());
    let mut file = file.with(
        "OMI_physics_shape",
        json!({"shapes": [
            {"type": "box", "box": {"size": [4, 0, 4]}},
            {"type": "trimesh", "trimesh": {"mesh": bare}},
            {"type": "convex", "convex": {"mesh": sheet}},
            {"type": "sphere", "sphere": {"radius": 0}},
            {"type": "box", "box": {"size": [1e39, 1, 1]}},
            {"type": "cylinder", "cylinder": {"height": -1}},
            {"type": "teapot"},
        ]}),
    );
    file.json["images"] = json!([{"bufferView": 0, "mimeType": "image/png"}]);
    file.json["textures"] = json!([{"source": 0}]);
    file.json["materials"] = json!([{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]);
    let (mut sim, folder) = (level_stage(), Scratch::new());
    let path = file.write(&folder);
    std::fs::write(&path, format!("\u{feff}{}", std::fs::read_to_string(&path).unwrap())).unwrap();
    let (stage, labelled) = (sim.stage, format!("{}#Scene0", path.display()));
    let level = sim.spawn((GltfLevel::new(labelled), stage));
    let mut warnings = sim.await_level(level).unwrap();
    warnings.sort();
    let causes = ["textures", "`Flat`", "`N3`", "`N4`", "`N5`", "`teapot`"];
    assert!(
        warnings.len() == 6 && warnings.iter().zip(causes).all(|it| it.0.contains(it.1)),
        "{warnings:?}"
    );
    sim.run(0.2);
    for (x, height) in [(1.0, 0.0), (10.3, 1.0), (20.3, 0.0)] {
        assert_near!(sim.height_at(x, 0.1).unwrap(), height, 0.01, "{x}");
    }
    assert_all_finite(&mut sim);
}

#[test]
fn a_field_on_a_scenes_root_pulls_toward_the_colliders_below_it() {
    for mut sim in spaces() {
        let (field, stage) = (GravityField::around(GravityShape::Collider, 0.0, G, 5.0), sim.stage);
        let root = sim.spawn((RigidBody::Static, field, stage.with_scale(Vec3::splat(2.0))));
        sim.run(0.1);
        // The colliders are added after the field, as those of a `ColliderConstructorHierarchy` are.
        let group = sim.spawn((at(0.0, 1.0, 0.0), ChildOf(root)));
        sim.spawn((
            ColliderConstructor::Cuboid { x_length: 4.0, y_length: 4.0, z_length: 4.0 },
            at(0.0, -1.0, 0.0),
            ChildOf(group),
        ));
        let far = sim.spawn((Collider::sphere(2.0), at(15.0, -1.0, 0.0), ChildOf(group)));
        sim.spawn((Collider::sphere(1.0), Sensor, at(0.0, 5.0, 0.0), ChildOf(group)));
        sim.spawn((Collider::sphere(0.2), RigidBody::Kinematic, at(1.0, 3.0, 0.0), ChildOf(group)));
        sim.run(0.2);
        for (place, pull) in [
            (vec3(1.0, 9.0, 1.0), Vec3::NEG_Y),
            (vec3(30.0, 0.0, -8.0), Vec3::Z),
            (Vec3::X * 15.0, Vec3::ZERO),
        ] {
            assert_near!(sim.pull_at(place).distance(pull * G), 0.0, 0.01, "{place}");
        }
        sim.edit::<Transform>(far).translation.x = 12.0;
        sim.run(0.2);
        assert_near!(sim.pull_at(Vec3::X * 15.0).distance(Vec3::X * G), 0.0, 0.01);
        sim.despawn(far);
        sim.run(0.2);
        assert_eq!(sim.pull_at(Vec3::X * 15.0), Vec3::ZERO);
    }
}
