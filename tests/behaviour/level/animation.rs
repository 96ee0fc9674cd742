//! Nodes that clips move: played by the `autoplay` property, or by the game's own `AnimationPlayer`.

use std::f32::consts::{FRAC_PI_2, PI};

use avian3d::physics_transform::PhysicsTransformConfig;
use bevy::{
    animation::AnimationPlugin, gltf::GltfPlugin, image::CompressedImageFormatSupport,
    mesh::morph::MorphWeights, world_serialization::WorldSerializationPlugin,
};

use super::support::*;
use crate::{
    support::{harness::*, scenes::*},
    tuning::files::Scratch,
};

impl LevelFile {
    fn add_floats<const N: usize>(&mut self, items: &[[f32; N]]) -> usize {
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"][N - 1];
        let bytes = items.as_flattened().iter().flat_map(|it| it.to_le_bytes()).collect();
        self.add_accessor(bytes, json!({"componentType": 5126, "type": kind, "count": items.len()}))
    }

    /// Adds a channel to the clip with this name. Its `target` is a node's index and a path.
    fn key<const N: usize>(
        mut self,
        clip: &str,
        target: (usize, &str),
        interpolation: &str,
        times: &[f32],
        values: &[[f32; N]],
    ) -> Self {
        let input = self.add_floats(&Vec::from_iter(times.iter().map(|it| [*it])));
        let output = self.add_floats(values);
        let mut clips = self.json["animations"].as_array().cloned().unwrap_or_default();
        let index = clips.iter().position(|it| it["name"] == clip).unwrap_or_else(|| {
            clips.push(json!({"name": clip, "channels": [], "samplers": []}));
            clips.len() - 1
        });
        let samplers = clips[index]["samplers"].as_array_mut().unwrap();
        samplers.push(json!({"input": input, "output": output, "interpolation": interpolation}));
        let channel =
            json!({"sampler": samplers.len() - 1, "target": {"node": target.0, "path": target.1}});
        clips[index]["channels"].as_array_mut().unwrap().push(channel);
        self.json["animations"] = clips.into();
        self
    }

    fn slide(self, clip: &str, node: usize, times: &[f32], places: &[[f32; 3]]) -> Self {
        self.key(clip, (node, "translation"), "LINEAR", times, places)
    }

    /// Turns a node about Y.
    fn turn(self, clip: &str, node: usize, times: &[f32], angles: &[f32]) -> Self {
        let turns = Vec::from_iter(angles.iter().map(|it| Quat::from_rotation_y(*it).to_array()));
        self.key(clip, (node, "rotation"), "LINEAR", times, &turns)
    }
}

/// A lift whose top starts 1 m up, goes 6 m along X and 9 m up in 3 s, and comes back.
fn lift() -> LevelFile {
    let deck = json!({"name": "Deck", "mesh": CUBE, "scale": [2, 0.2, 2]});
    let lift = json!({"name": "Lift", "translation": [0, 0.8, 0], "children": [2]});
    let (low, high) = ([0.0, 0.8, 0.0], [6.0, 9.8, 0.0]);
    let field = json!({"extras": {"gravity": "down"}, "scale": [40, 40, 40]});
    LevelFile::new(json!([ground(), lift, deck, field])).slide(
        "Ride",
        1,
        &[0.0, 1.0, 4.0, 5.0, 8.0],
        &[low, low, high, high, low],
    )
}

fn autoplaying(mut file: LevelFile, node: usize) -> LevelFile {
    file.json["nodes"][node]["extras"]["autoplay"] = true.into();
    file
}

/// An app with Bevy's `AnimationPlugin`, which `level_stages` lack.
fn client(fps: f64) -> Sim {
    let formats = |app: &mut App| _ = app.insert_resource(CompressedImageFormatSupport(default()));
    let bevy = (formats, ImagePlugin::default(), WorldSerializationPlugin, GltfPlugin::default());
    let game = (PhysicsPlugins::default(), PlanetWalkPlugins::default(), GltfLevelPlugin);
    let mut sim = Sim::with(fps, (bevy, AnimationPlugin, game)).tilted(odd_tilt());
    sim.record::<GltfLevelReady>();
    sim.record::<GltfLevelFailed>();
    sim
}

/// Loads a level, and starts its first clip on each of its players.
fn load_and_play(sim: &mut Sim, file: &LevelFile, pose: Transform) -> Entity {
    let folder = Scratch::new();
    let path = file.write(&folder);
    let level = sim.level_at(&path, pose);
    assert_eq!(sim.await_level(level), Ok(Vec::new()));
    let server = sim.world().resource::<AssetServer>().clone();
    let clip: Handle<AnimationClip> = server.load(GltfAssetLabel::Animation(0).from_asset(path));
    for _ in 0..10_000 {
        if server.is_loaded(&clip) {
            break;
        }
        std::thread::sleep(std::time::Duration::from_millis(2));
        sim.update();
    }
    let (graph, index) = AnimationGraph::from_clip(clip);
    let graph = AnimationGraphHandle(server.add(graph));
    sim.frames(3);
    sim.ask(move |mut players: Query<(Entity, &mut AnimationPlayer)>, mut commands: Commands| {
        for (entity, mut player) in &mut players {
            player.play(index);
            commands.entity(entity).insert(graph.clone());
        }
    });
    level
}

/// Runs for `seconds`, and returns how far a walker strays from where it stood on `body`.
fn stray(sim: &mut Sim, body: Entity, walker: Entity, seconds: f32) -> f32 {
    let start = sim.position_on(body, walker);
    largest(sim.watch(seconds, |sim| sim.position_on(body, walker).distance(start)))
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3, tolerance: f32) {
    assert!(found.distance(expected) < tolerance, "{found} is not {expected}");
}

/// Runs the ticks of `seconds`, and draws no frame.
fn ticks(sim: &mut Sim, seconds: f32) {
    let world = sim.world_mut();
    TickSnapshot::capture(world, []).replay(world, (seconds * 64.0).round() as u32);
}

/// Loads a level while physics is paused, so that its loops are at their start.
fn load_paused(sim: &mut Sim, file: &LevelFile, pose: Transform) -> Entity {
    sim.physics_time().pause();
    sim.run(0.1);
    let level = sim.load(file, pose);
    sim.physics_time().unpause();
    level
}

#[test]
fn a_looping_lift_carries_its_rider_and_a_crate_on_a_server() {
    for (mut sim, reads_transforms) in level_stages().zip([true, false]) {
        sim.world_mut().resource_mut::<PhysicsTransformConfig>().transform_to_position =
            reads_transforms;
        let mut file = autoplaying(lift(), 1);
        let prop = json!({"name": "Crate", "mesh": CUBE, "translation": [-1, 1.2, 1], "scale": [0.4, 0.2, 0.4], "extras": {"mass": 9}});
        file.json["nodes"]
            .as_array_mut()
            .unwrap()
            .extend([prop, json!({"translation": [0, 1.01, -1], "extras": {"spawn": 1}})]);
        let walker = sim.spawn(Walker::default());
        let level = sim.load(&file, Transform::IDENTITY);
        let [lift, prop] = ["Lift", "Crate"].map(|it| sim.node(level, it));
        assert_eq!(*sim.get::<RigidBody>(lift), RigidBody::Kinematic);
        sim.run(0.7);
        let on_the_way = stray(&mut sim, lift, walker, 3.2);
        assert!(on_the_way < 0.05, "{on_the_way}");
        sim.run(1.0);
        assert_near(sim.place(lift), vec3(6.0, 9.8, 0.0), 1e-3);
        assert!(sim.grounded(walker) && sim.feet(walker) > 9.9 && sim.place(prop).y > 10.0);
        sim.run(3.6);
        assert_near(sim.place(lift), vec3(0.0, 0.8, 0.0), 1e-3);
    }
}

#[test]
fn a_lift_that_the_game_plays_carries_its_rider_at_a_steady_speed() {
    for fps in [24.0, 41.0, 144.0] {
        let mut sim = client(fps);
        let level = load_and_play(&mut sim, &lift(), Transform::IDENTITY);
        let (lift, walker) = (sim.node(level, "Lift"), sim.walker(0.0, 1.05, 0.0));
        sim.run(0.7);
        let mut on_the_way = stray(&mut sim, lift, walker, 1.0);
        let speeds = sim.watch(1.0, |sim| sim.get::<LinearVelocity>(lift).length());
        assert!(speeds.iter().all(|it| (it - 3.606).abs() < 0.05), "{fps}: {speeds:?}");
        on_the_way += stray(&mut sim, lift, walker, 1.2);
        assert!(on_the_way < 0.05, "{fps}: {on_the_way}");
        sim.run(1.0);
        assert_near(sim.place(lift), vec3(6.0, 9.8, 0.0), 1e-3);
        assert!(sim.grounded(walker) && sim.feet(walker) > 9.9);
    }
}

#[test]
fn clips_move_nodes_where_the_file_says_however_they_are_mirrored_and_scaled() {
    let cases = [
        (vec3(-1.0, 1.0, 1.0), Vec3::ONE, Vec3::ONE),
        (Vec3::ONE, vec3(1.0, 1.0, -1.0), Vec3::ONE),
        (vec3(2.0, 1.0, 0.5), Vec3::ONE, Vec3::ONE),
        (vec3(1.0, 1.5, -2.0), vec3(-1.0, 1.0, 1.0), Vec3::ONE),
        (Vec3::ONE, Vec3::ONE, vec3(1.0, 1.0, -2.0)),
    ];
    for (by_game, (house_scale, door_scale, level_scale)) in pairs([true, false], cases) {
        let house =
            at(3.0, 0.0, 1.0).with_rotation(Quat::from_rotation_y(PI)).with_scale(house_scale);
        let (shut, open, lamp) = ([5.5, 1.0, 0.0], [5.5, 2.0, 1.0], [2.0, 3.0, 1.0]);
        let times = [0.0, 1.0, 9.0];
        let file = LevelFile::new(json!([
            {"name": "House", "translation": house.translation, "rotation": house.rotation, "scale": house_scale, "children": [1, 4], "extras": {"autoplay": !by_game}},
            {"name": "Door", "translation": shut, "scale": door_scale, "children": [2]},
            {"name": "Hatch", "translation": [1, 0, 0], "children": [3]},
            {"name": "Knob", "mesh": BALL, "translation": [0.5, 0.2, 0.3], "scale": [0.2, 0.2, 0.2]},
            {"name": "Lamp", "translation": [1, 3, 0]},
        ]))
        .slide("Open", 1, &times, &[shut, open, open])
        .turn("Open", 1, &times, &[0.0, FRAC_PI_2, FRAC_PI_2])
        .turn("Open", 2, &times, &[0.0, -FRAC_PI_2, -FRAC_PI_2])
        .slide("Open", 4, &times, &[[1.0, 3.0, 0.0], lamp, lamp]);
        let (mut sim, pose) = (client(50.0), Transform::from_scale(level_scale));
        let level =
            if by_game { load_and_play(&mut sim, &file, pose) } else { sim.load(&file, pose) };
        sim.run(1.5);

        println!("{by_game} {house_scale} {door_scale} {level_scale}");
        let house = pose.compute_affine() * house.compute_affine();
        let door = Transform::from_translation(open.into()).with_scale(door_scale);
        let door = house * door.with_rotation(Quat::from_rotation_y(FRAC_PI_2)).compute_affine();
        let hatch = at(1.0, 0.0, 0.0).with_rotation(Quat::from_rotation_y(-FRAC_PI_2));
        let knob = (door * hatch.compute_affine()).transform_point3(vec3(0.5, 0.2, 0.3));
        let [knob_node, lamp_node] = ["Knob", "Lamp"].map(|it| sim.node(level, it));
        assert_near(sim.drawn_meshes(level)[0], knob, 0.01);
        assert_near(sim.place(knob_node), knob, 0.01);
        let drawn = sim.on_stage(sim.get::<GlobalTransform>(lamp_node).translation());
        assert_near(drawn, house.transform_point3(lamp.into()), 0.01);
        assert!(!sim.has::<RigidBody>(lamp_node));
    }
}

#[test]
fn all_three_interpolations_play_and_follow_physics_time() {
    let node = |name: &str| json!({"name": name, "mesh": CUBE, "extras": {"autoplay": "all"}});
    let (ends, times) = ([[0.0; 3], [4.0, 0.0, 0.0], [0.0; 3]], [0.0, 2.0, 4.0]);
    let spline = [[9.0; 3], [0.0; 3], [0.0, 2.0, 0.0], [0.0, 0.0, 2.0], [4.0, 0.0, 0.0], [9.0; 3]];
    let file = LevelFile::new(json!(["Linear", "Step", "Cubic", "Growing"].map(node)))
        .slide("All", 0, &times, &ends)
        .key("All", (1, "translation"), "STEP", &times, &ends)
        .key("All", (2, "translation"), "CUBICSPLINE", &times[..2], &spline)
        .key("All", (3, "scale"), "LINEAR", &times, &[[0.0; 3], [4.0; 3], [0.0; 3]]);
    let mut sim = level_stage();
    let level = load_paused(&mut sim, &file, Transform::IDENTITY);
    let [linear, step, cubic, growing] =
        ["Linear", "Step", "Cubic", "Growing"].map(|it| sim.node(level, it));
    ticks(&mut sim, 0.5);
    assert_near(sim.place(linear), Vec3::X, 1e-3);
    assert_near(sim.place(step), Vec3::ZERO, 1e-3);
    assert_near(sim.place(cubic), vec3(0.625, 0.5625, -0.1875), 1e-3);
    sim.physics_time().set_relative_speed(2.0);
    ticks(&mut sim, 1.0);
    assert_near(sim.place(linear), Vec3::X * 3.0, 1e-3);
    assert_near(sim.place(step), Vec3::X * 4.0, 1e-3);
    assert_near(sim.get::<Collider>(growing).scale(), Vec3::splat(3.0), 1e-3);
    ticks(&mut sim, 1.0);
    assert_near(sim.place(linear), Vec3::X, 1e-3);
    sim.physics_time().pause();
    sim.run(0.1);
    let paused = sim.place(linear);
    sim.run(0.5);
    assert_eq!(sim.place(linear), paused);
}

#[test]
fn a_clip_that_jumps_throws_nobody() {
    for (by_game, interpolation) in pairs([false, true], ["STEP", "LINEAR"]) {
        let mut file = lift();
        file.json["animations"] = json!([]);
        let places = [[0.0, 0.8, 0.0], [0.5, 1.1, 0.0], [0.5, 1.1, 0.0]];
        let file = file.key("Hop", (1, "translation"), interpolation, &[0.0, 1.0, 1.5], &places);
        let mut sim = client(60.0);
        match by_game {
            true => load_and_play(&mut sim, &file, Transform::IDENTITY),
            false => sim.load(&autoplaying(file, 1), Transform::IDENTITY),
        };
        sim.ask(|mut players: Query<&mut AnimationPlayer>| {
            for mut player in &mut players {
                player.playing_animations_mut().for_each(|(_, it)| _ = it.repeat());
            }
        });
        let walker = sim.walker(0.0, 1.2, 0.0);
        let feet = sim.watch(4.0, |sim| sim.feet(walker));
        let (low, high) = (smallest(feet.clone()), largest(feet));
        assert!(low > 0.95 && high < 1.4, "{by_game} {interpolation}: {low} to {high}");
        assert!(sim.place(walker).xz().length() < 1.6, "{}", sim.place(walker));
    }
}

#[test]
fn a_loop_is_rolled_back_and_saved() {
    let mut file = autoplaying(lift(), 1);
    file.json["nodes"]
        .as_array_mut()
        .unwrap()
        .push(json!({"name": "Weight", "extras": {"autoplay": 1}}));
    let file = file.slide("Ride", 4, &[0.0, 8.0], &[[0.0; 3], [0.0, 8.0, 0.0]]);
    let start = || {
        let mut sim = level_stage();
        let level = load_paused(&mut sim, &file, Transform::IDENTITY);
        let nodes = ["Lift", "Weight"].map(|it| sim.node(level, it));
        let walker = sim.walker(0.0, 1.05, 0.0);
        (sim, nodes, walker)
    };
    let (mut sim, [lift, weight], walker) = start();
    ticks(&mut sim, 2.0);
    let save = SimulationSave::capture(sim.world()).unwrap();
    let snapshot = TickSnapshot::capture(sim.world(), [lift, walker]);
    ticks(&mut sim, 1.0);
    let later = [lift, walker].map(|it| sim.place(it));
    snapshot.replay(sim.world_mut(), 64);
    assert_eq!([lift, walker].map(|it| sim.place(it)), later);
    assert_near(sim.get::<Transform>(weight).translation, Vec3::Y * 3.0, 1e-3);

    let (mut sim, [lift, weight], walker) = start();
    ticks(&mut sim, 0.25);
    save.restore(sim.world_mut()).unwrap();
    ticks(&mut sim, 1.0);
    assert_near(sim.place(lift), later[0], 1e-3);
    assert_near(sim.place(walker), later[1], 0.01);
    assert_near(sim.get::<Transform>(weight).translation, Vec3::Y * 3.0, 1e-3);
}

#[test]
fn lifts_keep_their_places_in_a_level_on_a_body_that_moves_and_spins() {
    for (mut sim, kind) in level_stages().zip([RigidBody::Kinematic, RigidBody::Dynamic]) {
        let mut file = autoplaying(lift(), 1);
        let idle = json!({"name": "Gate", "mesh": CUBE, "translation": [20, 0.5, 0]});
        file.json["nodes"].as_array_mut().unwrap().push(idle);
        let file = file.turn("Swing", 4, &[0.0, 1.0], &[0.0, 1.0]);
        let (velocity, spin) = (vec3(20.0, 3.0, -9.0), sim.stage.up() * 0.1);
        let motion = (LinearVelocity(velocity), AngularVelocity(spin), GravityScale(0.0));
        let mass = (
            Mass(1e7),
            AngularInertia::new(Vec3::splat(1e10)),
            CenterOfMass::ZERO,
            NoAutoCenterOfMass,
        );
        let stage = sim.stage;
        let ship = sim.spawn((kind, stage, motion, mass));
        let (folder, walker) = (Scratch::new(), sim.spawn(Walker::default()));
        let mut file = file;
        file.json["nodes"]
            .as_array_mut()
            .unwrap()
            .push(json!({"translation": [0, 1.01, 0], "extras": {"spawn": 1}}));
        let level = sim.spawn((GltfLevel::new(file.write(&folder)), ChildOf(ship)));
        assert_eq!(sim.await_level(level), Ok(Vec::new()));
        let [lift, gate] = ["Lift", "Gate"].map(|it| sim.node(level, it));
        sim.run(0.7);
        let on_the_way = stray(&mut sim, lift, walker, 3.2);
        assert!(on_the_way < 0.1, "{kind:?}: {on_the_way}");
        sim.run(0.8);
        assert_near(sim.position_on(ship, lift), vec3(6.0, 9.8, 0.0), 0.01);
        assert_near(sim.position_on(ship, gate), vec3(20.0, 0.5, 0.0), 0.01);
        assert_near(sim.get::<LinearVelocity>(ship).0, velocity, 0.05);
    }
}

#[test]
fn only_what_clips_really_move_is_kinematic_and_autoplay_chooses_among_clips() {
    let nodes = json!([
        {"name": "Wall", "mesh": CUBE},
        {"name": "Cart", "children": [2, 3, 4]},
        {"name": "Load", "mesh": CUBE, "translation": [0, 9, 0], "extras": {"body": "static"}},
        {"name": "Tank", "mesh": CUBE, "extras": {"water": "pool"}},
        {"name": "Magnet", "translation": [0, 30, 0], "extras": {"gravity": "planet"}},
        {"name": "Chest", "mesh": CUBE, "translation": [0, 0, 20], "children": [6], "extras": {"mass": 5}},
        {"name": "Lid", "mesh": CUBE},
    ]);
    let (times, still) = ([0.0, 1.0, 9.0], [[0.0; 3]; 3]);
    let to = |x: f32| [[0.0; 3], [x, 0.0, 0.0], [x, 0.0, 0.0]];
    let file = LevelFile::new(nodes)
        .slide("Reset", 0, &times, &still)
        .slide("Reset", 1, &times, &still)
        .slide("East", 1, &times, &to(8.0))
        .slide("West", 1, &times, &to(-8.0))
        .slide("Lid", 5, &times, &to(1.0))
        .slide("Lid", 6, &times, &to(1.0));
    let (mut sim, folder) = (level_stage(), Scratch::new());
    let path = file.write(&folder);
    let cases = [
        ("Cart", "yes", 8.0, None),
        ("Cart", "west", -8.0, None),
        ("Cart", "no", 0.0, None),
        ("*", "Wets", 0.0, Some("no clip `Wets`. Did you mean `West`?")),
        ("*", "yes", 8.0, Some("`Chest`: It doesn't play `Lid`: it is a dynamic body")),
    ];
    for (pattern, value, x, warning) in cases {
        let stage = sim.stage;
        let level =
            sim.spawn((GltfLevel::new(path.clone()).rule(pattern, "autoplay", value), stage));
        let warnings = sim.await_level(level).unwrap();
        assert_eq!(warnings.len(), warning.iter().len(), "{warnings:?}");
        assert!(warning.is_none_or(|it| warnings[0].contains(it)), "{warnings:?}");
        sim.run(1.2);
        let [wall, load, lid] = ["Wall", "Load", "Lid"].map(|it| sim.node(level, it));
        assert!(!sim.has::<RigidBody>(wall) && !sim.has::<RigidBody>(lid));
        assert_near(sim.place(load), vec3(x, 9.0, 0.0), 1e-3);
        assert_near(sim.pull_at(vec3(x, 32.0, 0.0)).normalize(), Vec3::NEG_Y, 0.01);
        sim.despawn(level);
    }
}

#[test]
fn the_game_may_move_a_body_whose_clip_is_not_playing() {
    let mut sim = level_stage();
    let level = sim.load(&lift(), Transform::IDENTITY);
    let lift = sim.node(level, "Lift");
    sim.run(0.2);
    sim.edit::<Transform>(lift).translation.x = 3.0;
    sim.run(0.2);
    assert_near(sim.place(lift), vec3(3.0, 0.8, 0.0), 1e-3);
    sim.edit::<LinearVelocity>(lift).0 = sim.stage.rotation * Vec3::Y;
    sim.run(1.0);
    assert_near(sim.place(lift), vec3(3.0, 1.8, 0.0), 0.05);
}

#[test]
fn shape_keys_of_a_kinematic_node_still_play() {
    let mut file = lift();
    let offsets = file.json["meshes"][CUBE]["primitives"][0]["attributes"].clone();
    file.json["meshes"][CUBE]["primitives"][0]["targets"] = json!([offsets]);
    file.json["nodes"][1]["mesh"] = CUBE.into();
    let file = file.key("Ride", (1, "weights"), "LINEAR", &[0.0, 0.5], &[[0.0], [0.7]]);
    let mut sim = client(50.0);
    let level = load_and_play(&mut sim, &file, Transform::IDENTITY);
    sim.run(0.8);
    let lift = sim.node(level, "Lift");
    assert_eq!(sim.get::<MorphWeights>(lift).weights(), [0.7]);
}

#[test]
fn a_damaged_channel_is_left_out_and_its_cause_is_named() {
    let (times, places) = ([0.0, 1.0], [[0.0; 3], [1.0; 3]]);
    let file = autoplaying(lift(), 1)
        .slide("Bad", 99, &times, &places)
        .key("Bad", (0, "colour"), "LINEAR", &times, &places)
        .key("Bad", (0, "rotation"), "LINEAR", &times, &places)
        .key("Bad", (0, "translation"), "CUBICSPLINE", &times, &places)
        .slide("Bad", 0, &[1.0, 0.0], &places)
        .slide("Bad", 0, &[0.0, f32::NAN], &places)
        .slide("Bad", 0, &times, &[[0.0; 3], [f32::INFINITY; 3]])
        .key("Bad", (0, "rotation"), "STEP", &times, &[[0.0; 4]; 2]);
    let causes = [
        "out of range",
        "path",
        "wrong type",
        "don't match",
        "ascending",
        "not finite",
        "not finite",
        "zero",
    ];
    for mut sim in [level_stage(), client(50.0)] {
        let (level, warnings) = sim.try_load(&file);
        let warnings = warnings.unwrap();
        assert_eq!(warnings.len(), causes.len(), "{warnings:?}");
        for (warning, cause) in warnings.iter().zip(causes) {
            assert!(warning.contains("`Bad`") && warning.contains(cause), "{warning}");
        }
        sim.run(2.0);
        let lift = sim.node(level, "Lift");
        assert!(sim.place(lift).y > 3.0);
    }
}

#[test]
fn a_platform_is_solid_only_while_its_clip_gives_it_a_size() {
    for (mut sim, rest) in level_stages().zip([0, 1]) {
        let deck = json!({"mesh": CUBE, "scale": [2, 0.2, 2]});
        let platform =
            json!({"translation": [0, 4.8, 0], "scale": [rest, rest, rest], "children": [2]});
        let sizes = [[0.0; 3], [1.0; 3], [0.0; 3], [0.0; 3]];
        let file = LevelFile::new(json!([ground(), platform, deck]));
        let file = file.key("Blink", (1, "scale"), "STEP", &[0.0, 1.0, 2.5, 9.0], &sizes);
        sim.load(&autoplaying(file, 1), Transform::IDENTITY);
        sim.run(0.5);
        sim.assert_heights(&[(1.0, 0.0)]);
        sim.run(0.7);
        let walker = sim.walker(0.0, 5.1, 0.0);
        sim.run(1.0);
        assert_near!(sim.feet(walker), 5.0, 0.02);
        sim.run(2.0);
        assert_near!(sim.feet(walker), 0.0, 0.02);
    }
}

#[test]
fn a_loop_that_starts_at_blenders_first_frame_does_not_pause() {
    let times = [0.0, 0.5, 1.0, 1.5].map(|it| it + 1.0 / 24.0);
    let angles = [0.0, 1.0, 2.0, 3.0].map(|it| it * PI / 1.5);
    let file =
        LevelFile::new(json!([{"name": "Wheel", "mesh": CUBE}])).turn("Spin", 0, &times, &angles);
    let mut sim = level_stage();
    let level = sim.load(&autoplaying(file, 0), Transform::IDENTITY);
    let wheel = sim.node(level, "Wheel");
    sim.run(0.2);
    assert!(smallest(sim.watch(3.5, |sim| sim.get::<AngularVelocity>(wheel).length())) > 4.0);
}
