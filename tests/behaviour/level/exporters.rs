//! Files as Blender, Godot and mesh optimizers write them.

use std::sync::{Arc, Mutex};

use bevy::{
    asset::LoadContext,
    gltf::{
        GltfMaterial,
        extensions::{ErasedGltfExtensionHandler, GltfExtensionHandler, GltfExtensionHandlers},
        gltf,
    },
    mesh::morph::MorphWeights,
};

use super::support::*;
use crate::{
    support::{harness::*, scenes::*},
    tuning::files::Scratch,
};

const NONE: f32 = f32::NAN;
/// A lossless WebP image of one pixel.
const WEBP: &[u8] =
    b"RIFF\x1a\0\0\0WEBPVP8L\x0d\0\0\0\x2f\0\0\0\x10\x07\x10\x11\x11\x88\x88\xfe\x07\0";

fn requiring(mut file: LevelFile, extension: &str) -> LevelFile {
    (file.json["extensionsUsed"], file.json["extensionsRequired"]) =
        (json!([extension]), json!([extension]));
    file
}

/// Sorted whole X coordinates of the meshes that are drawn.
fn drawn_at(sim: &mut Sim, level: Entity) -> Vec<i32> {
    let mut all = Vec::from_iter(sim.drawn_meshes(level).iter().map(|it| it.x.round() as i32));
    all.sort();
    all
}

#[test]
fn an_invisible_node_is_hidden_and_solid_only_if_it_asks_to_be() {
    let cube = |x: i8, visible: bool| json!({"mesh": CUBE, "translation": [x, 0, 0], "extensions": {"KHR_node_visibility": {"visible": visible}}});
    let mut nodes = json!([cube(0, true), cube(10, false), cube(10, true), cube(30, false)]);
    (nodes[1]["children"], nodes[3]["extras"]) = (json!([2]), json!({"collider": "box"}));
    let mut sim = level_stage();
    let file = requiring(LevelFile::new(nodes), "KHR_node_visibility");
    let level = sim.load(&file, Transform::IDENTITY);
    sim.run(0.1);
    assert_eq!(drawn_at(&mut sim, level), [0]);
    sim.assert_heights(&[(0.0, 1.0), (10.0, NONE), (20.0, NONE), (30.0, 1.0)]);
}

/// Keeps the base colour texture of each material that is loaded.
#[derive(Clone, Default)]
struct TextureLog(Arc<Mutex<Vec<Option<Handle<Image>>>>>);

impl GltfExtensionHandler for TextureLog {
    fn dyn_clone(&self) -> Box<dyn ErasedGltfExtensionHandler> {
        Box::new(self.clone())
    }

    fn on_material(
        &mut self,
        _: &mut LoadContext<'_>,
        source: &gltf::Material,
        _: Handle<GltfMaterial>,
        material: &GltfMaterial,
        _: &str,
    ) {
        if source.index().is_some() {
            self.0.lock().unwrap().push(material.base_color_texture.clone());
        }
    }
}

#[test]
fn webp_textures_are_drawn_and_a_missing_image_costs_only_its_own_texture() {
    let mut file = requiring(LevelFile::new(json!([ground()])), "EXT_texture_webp");
    file.add_accessor(WEBP.into(), json!({"componentType": 5121, "type": "SCALAR", "count": 1}));
    let view = file.json["bufferViews"].as_array().unwrap().len() - 1;
    let webp = |image: u8| json!({"extensions": {"EXT_texture_webp": {"source": image}}});
    file.json["images"] = json!([{"uri": "lost.webp"}, {"bufferView": view, "mimeType": "image/webp"}, {"uri": "my%20grass.webp"}]);
    file.json["textures"] = json!([webp(0), webp(1), webp(2)]);
    let material = |it: u8| json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": it}}});
    file.json["materials"] = (0..3).map(material).collect();

    let (mut sim, folder, log) = (level_stage(), Scratch::new(), TextureLog::default());
    let handlers = &sim.world().resource::<GltfExtensionHandlers>().0;
    handlers.write_blocking().push(Box::new(log.clone()));
    std::fs::write(folder.with_file_name("my grass.webp"), WEBP).unwrap();
    let level = sim.level_at(&file.write(&folder), Transform::IDENTITY);
    let warnings = sim.await_level(level).unwrap();
    assert!(warnings.len() == 1 && warnings[0].contains("lost.webp"), "{warnings:?}");
    let [None, Some(embedded), Some(linked)] = &log.0.lock().unwrap().clone()[..] else {
        panic!("the wrong materials have textures");
    };
    assert_eq!(sim.world().resource::<Assets<Image>>().get(embedded).unwrap().size(), UVec2::ONE);
    assert!(linked.path().unwrap().path().ends_with("my grass.webp"));
}

#[test]
fn empty_scenes_animated_colours_and_unknown_materials_do_not_fail_a_file() {
    let mut file = requiring(LevelFile::new(json!([ground()])), "KHR_materials_sheen");
    (file.json["scenes"], file.json["scene"]) =
        (json!([{"name": "Unused"}, {"nodes": [0]}]), json!(1));
    let target = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": "/materials/0/alphaCutoff"}}});
    file.json["animations"] = json!([{"channels": [{"sampler": 0, "target": target}], "samplers": [{"input": 0, "output": 0}]}]);
    let mut sim = level_stage();
    let warnings = sim.try_load(&file).1.unwrap();
    assert!(warnings.len() == 1 && warnings[0].contains("KHR_materials_sheen"), "{warnings:?}");
    sim.run(0.1);
    sim.assert_heights(&[(0.0, 0.0)]);
}

#[test]
fn a_binary_file_that_is_rewritten_keeps_its_buffer() {
    let (mut file, folder) = (LevelFile::new(json!([{"mesh": CUBE}])), Scratch::new());
    let attributes = json!({"TRANSLATION": file.add_vectors(&[[7.0, 1.0, 0.0]])});
    file.json["nodes"][0]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    file.json["scenes"] = json!([{"nodes": [0]}, {}]);
    file.json["buffers"] = json!([{"byteLength": file.bin.len()}]);
    let mut text = file.json.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let header =
        [*b"glTF", word(2), word(28 + text.len() + file.bin.len()), word(text.len()), *b"JSON"];
    let parts = [header.as_flattened(), &text, &word(file.bin.len()), b"BIN\0", &file.bin];
    let (mut sim, path) = (level_stage(), folder.with_file_name("level.glb"));
    std::fs::write(&path, parts.concat()).unwrap();
    let level = sim.level_at(&path, Transform::IDENTITY);
    assert_eq!(sim.await_level(level), Ok(Vec::new()));
    sim.run(0.1);
    sim.assert_heights(&[(0.0, NONE), (7.0, 2.0)]);
}

#[test]
fn a_compressed_file_is_told_how_to_do_without() {
    let mut sim = level_stage();
    for (extension, advice) in [
        ("KHR_draco_mesh_compression", "Compression"),
        ("EXT_meshopt_compression", "-cc"),
        ("KHR_mesh_quantization", "-noq"),
    ] {
        let required = requiring(LevelFile::new(json!([ground()])), extension);
        // A file may only say that it uses the extension. It loads if it has plain meshes too.
        let mut used = required.clone();
        used.json["extensionsRequired"] = json!([]);
        assert_eq!(sim.try_load(&used).1, Ok(Vec::new()));
        used.json["accessors"][0]["componentType"] = json!(5122);
        for file in [required, used] {
            let error = sim.try_load(&file).1.unwrap_err();
            assert!(
                matches!(&error, GltfLevelError::UnsupportedExtension { name, .. } if name == extension)
            );
            assert!(error.to_string().contains(advice), "{error}");
        }
    }
}

/// Three wedges below a node at x = 100: one plain, one turned about Y and doubled, and one mirrored.
fn instanced_wedges() -> LevelFile {
    let child = json!({"mesh": CUBE, "translation": [-20, 0, 0]});
    let batch =
        json!({"name": "Wedges", "mesh": WEDGE, "translation": [100, 0, 0], "children": [1]});
    let mut file = LevelFile::new(json!([batch, child]));
    let rotations = [[0, 0, 0, 32767], [0, 32767, 0, 0], [0, 0, 0, 32767_i16]];
    let rotations = rotations.as_flattened().iter().flat_map(|it| it.to_le_bytes()).collect();
    let attributes = json!({
        "TRANSLATION": file.add_vectors(&[[10.0, 0.0, 0.0], [30.0, 0.0, 0.0], [50.0, 0.0, 0.0]]),
        "ROTATION": file.add_accessor(rotations, json!({"componentType": 5122, "normalized": true, "type": "VEC4", "count": 3})),
        "SCALE": file.add_vectors(&[[1.0; 3], [2.0; 3], [-1.0, 1.0, 1.0]]),
    });
    file.json["nodes"][0]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    requiring(file, "EXT_mesh_gpu_instancing")
}

#[test]
fn every_instance_is_drawn_and_solid() {
    for mut sim in level_stages() {
        let level = sim.load(&instanced_wedges(), Transform::IDENTITY);
        sim.run(0.1);
        assert_eq!(drawn_at(&mut sim, level), [80, 110, 130, 150]);
        sim.assert_heights(&[(80.0, 1.0), (103.0, NONE), (113.0, 1.5), (124.0, 3.0), (147.0, 1.5)]);
    }
}

#[test]
fn each_instance_has_the_properties_and_the_collider_of_its_node() {
    let (mut sim, mut file) = (level_stage(), instanced_wedges());
    file.json["nodes"][0]["extras"] = json!({"collider": "box", "colider": 1});
    let (level, warnings) = sim.try_load(&file);
    assert_eq!(warnings.unwrap().len(), 1);
    sim.run(0.1);
    sim.assert_heights(&[(100.0, NONE), (111.0, 2.0), (118.0, NONE), (129.0, 4.0), (149.0, 2.0)]);
    sim.despawn(level);

    file.json["nodes"][0]["extras"] = json!({"mass": 30});
    let level = sim.load(&file, Transform::IDENTITY);
    sim.run(0.1);
    let instance = sim.node(level, "Wedges.2");
    assert_eq!(sim.get::<Mass>(instance).0, 30.0);
    assert_eq!(
        sim.ask(|all: Query<&RigidBody>| all.iter().filter(|it| it.is_dynamic()).count()),
        3
    );
    sim.despawn(level);

    file.json["nodes"][0]["extras"] = json!({});
    file.json["nodes"][0]["extensions"]["OMI_physics_body"] = json!({"collider": {"shape": 0}});
    let file = file.with("OMI_physics_shape", json!({"shapes": [{"type": "box"}]}));
    sim.load(&file, Transform::IDENTITY);
    sim.run(0.1);
    sim.assert_heights(&[(100.0, NONE), (110.0, 0.5), (130.0, 1.0), (150.0, 0.5)]);
}

#[test]
fn damaged_instances_and_too_many_fail_the_file() {
    let mut sim = level_stage();
    let damages: [(fn(&mut LevelFile), &str); 5] = [
        (|it| it.json["accessors"][6]["count"] = json!(2), "different lengths"),
        (|it| it.json["accessors"][6]["type"] = json!("VEC2"), "wrong type"),
        (|it| *it.bin.last_chunk_mut().unwrap() = f32::NAN.to_le_bytes(), "not finite"),
        (
            |it| {
                it.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["SCALE"] =
                    json!(99)
            },
            "out of range",
        ),
        (
            |it| {
                let attributes = json!({"SCALE": it.add_vectors(&vec![[1.0; 3]; 200_000])});
                it.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] =
                    attributes;
            },
            "limit is 200000",
        ),
    ];
    for (damage, cause) in damages {
        let mut file = instanced_wedges();
        damage(&mut file);
        let message = sim.try_load(&file).1.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn shape_keys_are_solid_and_drawn_at_the_weights_of_their_mesh_or_node() {
    let mut file = LevelFile::new(json!([
        {"name": "Plain", "mesh": CUBE},
        {"name": "Own", "mesh": CUBE, "translation": [10, 0, 0], "weights": [1, -1]},
        {"mesh": CUBE, "translation": [20, 0, 0], "weights": [0, 0], "extras": {"collider": "hull"}},
    ]));
    let targets =
        [4.0, 1.0].map(|rise| json!({"POSITION": file.add_vectors(&[[0.0, rise, 0.0]; 24])}));
    file.json["meshes"][CUBE]["primitives"][0]["targets"] = json!(targets);
    file.json["meshes"][CUBE]["weights"] = json!([0.5, 0]);
    let mut sim = level_stage();
    let level = sim.load(&file, Transform::IDENTITY);
    sim.run(0.1);
    sim.assert_heights(&[(0.0, 3.0), (10.0, 4.0), (20.0, 1.0)]);
    for (name, weights) in [("Plain", [0.5, 0.0]), ("Own", [1.0, -1.0])] {
        let node = sim.node(level, name);
        assert_eq!(sim.get::<MorphWeights>(node).weights(), weights);
    }
}

#[test]
fn godots_suffixes_are_read_in_every_spelling() {
    // The name, whether the torus is drawn, and whether its rim and its hole are solid.
    let cases = [
        ("Plain", true, true, false),
        ("Protocol", true, true, false),
        ("A-colonly-not", true, true, false),
        ("A-col", true, true, false),
        ("A-convcol", true, true, true),
        ("A_ConvCol.001", true, true, true),
        ("A-colonly", false, true, false),
        ("A$COLONLY of the east", false, true, false),
        ("A-convcolonly_02", false, true, true),
        ("A-noimp", false, false, false),
        ("A-navmesh 3", false, false, false),
        ("A-occonly", false, false, false),
    ];
    let node = |(x, case): &(f32, (&str, bool, bool, bool))| json!({"name": case.0, "mesh": 3, "translation": [x, 0, 0]});
    let cases = lanes(10.0, cases);
    let (mut sim, mut file) = (level_stage(), LevelFile::new(cases.iter().map(node).collect()));
    file.add_mesh(&Torus::new(1.0, 2.0).into());
    let level = sim.load(&file, Transform::IDENTITY);
    sim.run(0.1);
    let drawn = drawn_at(&mut sim, level);
    for (x, case) in cases {
        let [rim, hole] = [1.5, 0.0].map(|offset| sim.height_at(x + offset, 0.1).is_some());
        assert_eq!((case.0, drawn.contains(&(x as i32)), rim, hole), case);
    }
}

#[test]
fn only_noimp_holds_for_children_and_a_rigid_object_falls() {
    let parent = |name: &str, x: i8, child: u8| json!({"name": name, "mesh": CUBE, "translation": [x, 0, 0], "children": [child]});
    let child = json!({"mesh": CUBE, "translation": [5, 1, 0]});
    let file = LevelFile::new(json!([
        parent("Fence-colonly", 0, 1), child,
        parent("Paths-navmesh", 10, 3), child,
        parent("Sketch-noimp", 20, 5), child,
        {"name": "Crate-rigid.004", "mesh": CUBE, "translation": [30, 3, 0]},
        ground(),
    ]));
    for mut sim in level_stages() {
        let level = sim.load(&file, Transform::IDENTITY);
        sim.run(1.5);
        assert_eq!(drawn_at(&mut sim, level), [0, 5, 15, 30]);
        sim.assert_heights(&[
            (0.0, 1.0),
            (5.0, 2.0),
            (10.0, 0.0),
            (15.0, 2.0),
            (20.0, 0.0),
            (25.0, 0.0),
            (30.0, 2.0),
        ]);
    }
}

#[test]
fn a_shape_key_without_data_moves_nothing() {
    let mut file = LevelFile::new(json!([{"mesh": CUBE}]));
    let mut zeros = file.json["accessors"][0].clone();
    zeros.as_object_mut().unwrap().remove("bufferView");
    let accessors = file.json["accessors"].as_array_mut().unwrap();
    accessors.push(zeros);
    file.json["meshes"][CUBE]["primitives"][0]["targets"] =
        json!([{"POSITION": accessors.len() - 1}]);
    file.json["meshes"][CUBE]["weights"] = json!([1]);
    let mut sim = level_stage();
    sim.load(&file, Transform::IDENTITY);
    sim.run(0.1);
    sim.assert_heights(&[(0.0, 1.0)]);
}

#[test]
fn an_empty_default_scene_and_a_triangle_fan_are_explained() {
    let (mut sim, mut file) = (level_stage(), LevelFile::new(json!([ground()])));
    file.json["scenes"] = json!([{}, {"nodes": [0]}]);
    assert!(sim.try_load(&file).1.unwrap()[0].contains("#Scene1"));
    file.json["meshes"][BALL]["primitives"][0]["mode"] = json!(6);
    assert!(sim.try_load(&file).1.unwrap_err().to_string().contains("mesh `1` is a triangle fan"));
}
