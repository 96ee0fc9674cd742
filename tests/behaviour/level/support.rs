//! Writes small glTF files, and loads them without a renderer.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use bevy::{
    gltf::GltfPlugin, image::CompressedImageFormatSupport,
    world_serialization::WorldSerializationPlugin,
};
pub use serde_json::{Value, json};

use crate::{support::harness::*, tuning::files::Scratch};

/// A glTF file with a `.bin` beside it. Every node without a parent is a root of its scene.
#[derive(Clone)]
pub struct LevelFile {
    pub json: Value,
    pub bin: Vec<u8>,
}

/// The indices of the meshes that every file has: a cube of side 2, a sphere of radius 1 and a wedge that rises toward
/// +X.
pub const CUBE: usize = 0;
pub const BALL: usize = 1;
pub const WEDGE: usize = 2;

impl LevelFile {
    pub fn new(nodes: Value) -> Self {
        let json = json!({"asset": {"version": "2.0"}, "nodes": nodes, "meshes": [], "accessors": [], "bufferViews": []});
        let mut file = Self { json, bin: Vec::new() };
        let wedge =
            Extrusion::new(Triangle2d::new(vec2(0.0, 0.0), vec2(4.0, 0.0), vec2(4.0, 2.0)), 2.0);
        for mesh in
            [Cuboid::from_length(2.0).into(), Sphere::new(1.0).mesh().ico(7).unwrap(), wedge.into()]
        {
            file.add_mesh(&mesh);
        }
        file
    }

    /// Adds a top-level extension, and marks it as required.
    pub fn with(mut self, extension: &str, content: Value) -> Self {
        self.json["extensions"][extension] = content;
        let names: Vec<_> = self.json["extensions"].as_object().unwrap().keys().cloned().collect();
        (self.json["extensionsUsed"], self.json["extensionsRequired"]) =
            (json!(names), json!(names));
        self
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn add_accessor(&mut self, bytes: Vec<u8>, mut accessor: Value) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.bin.len(), "byteLength": bytes.len()});
        self.bin.extend(bytes);
        accessor["bufferView"] = self.push("bufferViews", view).into();
        self.push("accessors", accessor)
    }

    /// Adds an accessor of three-dimensional vectors, and returns its index.
    pub fn add_vectors(&mut self, vectors: &[[f32; 3]]) -> usize {
        let accessor = json!({"componentType": 5126, "type": "VEC3", "count": vectors.len(), "min": [-9, -9, -9], "max": [9, 9, 9]});
        let bytes = vectors.as_flattened().iter().flat_map(|it| it.to_le_bytes()).collect();
        self.add_accessor(bytes, accessor)
    }

    /// Adds a mesh's positions and indices, without normals, and returns its index in the file.
    pub fn add_mesh(&mut self, mesh: &Mesh) -> usize {
        let vertices = mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap();
        let positions = self.add_vectors(vertices);
        let mut primitive = json!({"attributes": {"POSITION": positions}});
        if let Some(indices) = mesh.indices() {
            let accessor = json!({"componentType": 5125, "type": "SCALAR", "count": indices.len()});
            let bytes = indices.iter().flat_map(|index| (index as u32).to_le_bytes()).collect();
            primitive["indices"] = self.add_accessor(bytes, accessor).into();
        }
        self.push("meshes", json!({"primitives": [primitive]}))
    }

    /// Writes `level.gltf` and `level.bin` into the scratch folder, and returns the path of the former.
    pub fn write(&self, folder: &Scratch) -> PathBuf {
        let (mut json, path) = (self.json.clone(), folder.with_file_name("level.gltf"));
        let nodes = json["nodes"].as_array().unwrap();
        let children = nodes.iter().filter_map(|node| node["children"].as_array()).flatten();
        let children: std::collections::HashSet<_> = children.filter_map(Value::as_u64).collect();
        let roots: Vec<_> =
            (0..nodes.len() as u64).filter(|node| !children.contains(node)).collect();
        if json["scenes"].is_null() {
            json["scenes"] = json!([{"nodes": roots}]);
        }
        json["buffers"] = json!([{"uri": "level.bin", "byteLength": self.bin.len()}]);
        std::fs::write(path.with_extension("bin"), &self.bin).unwrap();
        std::fs::write(&path, json.to_string()).unwrap();
        path
    }
}

/// A static slab of 100 × 100 m whose top is at zero, without any extension.
pub fn ground() -> Value {
    json!({"name": "Ground", "mesh": CUBE, "translation": [0, -1, 0], "scale": [50, 1, 50]})
}

/// Two apps that can load levels, at different frame rates. Their stage is tilted, so gravity is along no world axis.
pub fn level_stages() -> impl Iterator<Item = Sim> {
    [41.0, 90.0].into_iter().map(|fps| {
        let formats =
            |app: &mut App| _ = app.insert_resource(CompressedImageFormatSupport(default()));
        let bevy_plugins =
            (formats, ImagePlugin::default(), WorldSerializationPlugin, GltfPlugin::default());
        let game_plugins =
            (PhysicsPlugins::default(), PlanetWalkPlugins::default(), GltfLevelPlugin);
        let mut sim = Sim::with(fps, (bevy_plugins, game_plugins)).tilted(odd_tilt());
        sim.record::<GltfLevelReady>();
        sim.record::<GltfLevelFailed>();
        sim
    })
}

pub fn level_stage() -> Sim {
    level_stages().next().unwrap()
}

impl Sim {
    /// Spawns a level at `pose` relative to the stage. The level has not loaded yet.
    pub fn level_at(&mut self, path: &Path, pose: Transform) -> Entity {
        let pose = self.stage * pose;
        self.spawn((GltfLevel::new(path.to_owned()), pose))
    }

    /// Runs until the level is ready or has failed, and returns its warnings or its error.
    #[track_caller]
    pub fn await_level(&mut self, level: Entity) -> Result<Vec<String>, GltfLevelError> {
        let deadline = Instant::now() + Duration::from_secs(300);
        let outcomes = |sim: &Self| {
            let ready =
                sim.recorded::<GltfLevelReady>().into_iter().map(|it| (it.entity, Ok(it.warnings)));
            let failed =
                sim.recorded::<GltfLevelFailed>().into_iter().map(|it| (it.entity, Err(it.reason)));
            ready
                .chain(failed)
                .filter(|(entity, _)| *entity == level)
                .map(|(_, outcome)| outcome)
                .collect::<Vec<_>>()
        };
        while outcomes(self).is_empty() {
            assert!(Instant::now() < deadline, "the level never loaded");
            std::thread::sleep(Duration::from_millis(2));
            self.update();
        }
        let mut reported = outcomes(self);
        assert_eq!(reported.len(), 1, "{reported:?}");
        reported.remove(0)
    }

    /// Loads a file that must give no warning.
    #[track_caller]
    pub fn load(&mut self, file: &LevelFile, pose: Transform) -> Entity {
        let folder = Scratch::new();
        let level = self.level_at(&file.write(&folder), pose);
        assert_eq!(self.await_level(level), Ok(Vec::new()));
        level
    }

    /// Loads a file at the stage's origin, and returns the level with its warnings or its error.
    #[track_caller]
    pub fn try_load(&mut self, file: &LevelFile) -> (Entity, Result<Vec<String>, GltfLevelError>) {
        let folder = Scratch::new();
        let level = self.level_at(&file.write(&folder), Transform::IDENTITY);
        (level, self.await_level(level))
    }

    /// The positions on the stage of the meshes below `entity` that neither are hidden nor have a hidden ancestor.
    pub fn drawn_meshes(&mut self, entity: Entity) -> Vec<Vec3> {
        let find = move |children: Query<&Children>,
                         parents: Query<&ChildOf>,
                         visibilities: Query<&Visibility>,
                         meshes: Query<&GlobalTransform, With<Mesh3d>>| {
            let is_shown = |it: Entity| visibilities.get(it) != Ok(&Visibility::Hidden);
            let shown = children.iter_descendants(entity);
            let shown =
                shown.filter(|it| is_shown(*it) && parents.iter_ancestors(*it).all(is_shown));
            meshes.iter_many(shown).map(GlobalTransform::translation).collect::<Vec<_>>()
        };
        self.ask(find).into_iter().map(|it| self.on_stage(it)).collect()
    }

    /// Checks the height of the solid ground at each `x` along the stage's X axis. NaN means that there is none.
    #[track_caller]
    pub fn assert_heights(&mut self, expected: &[(f32, f32)]) {
        for &(x, height) in expected {
            let found = self.height_at(x, 0.1);
            let is_right = found.map_or(height.is_nan(), |found| (found - height).abs() < 0.02);
            assert!(is_right, "at {x} the height is {found:?}, and not {height}");
        }
    }

    /// The entity with this name that is highest in the level's hierarchy.
    #[track_caller]
    pub fn node(&mut self, level: Entity, name: &str) -> Entity {
        let name = Name::new(name.to_owned());
        let find = move |children: Query<&Children>, names: Query<&Name>| {
            children.iter_descendants(level).find(|it| names.get(*it) == Ok(&name))
        };
        self.ask(find).expect("no such node")
    }

    /// The height of the first solid collider below the point (`x`, 40, `z`), all in the stage's coordinates.
    pub fn height_at(&mut self, x: f32, z: f32) -> Option<f32> {
        let (from, down) = (self.stage * vec3(x, 40.0, z), self.stage.down());
        self.ask(move |space: SpatialQuery, sensors: Query<(), With<Sensor>>| {
            let is_solid = |entity| !sensors.contains(entity);
            Some(
                40.0 - space
                    .cast_ray_predicate(from, down, 100.0, true, &default(), &is_solid)?
                    .distance,
            )
        })
    }

    /// The gravity at a position, both in the stage's coordinates.
    pub fn pull_at(&mut self, position: Vec3) -> Vec3 {
        self.stage.rotation.inverse() * self.sample(self.stage * position).gravity
    }
}
