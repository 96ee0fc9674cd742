//! Writes the person as a binary glTF file. That makes `assets/hero.glb`, and the tests' variants of it.

use std::f32::consts::PI;

use bevy::{platform::collections::HashMap, prelude::*};
use serde_json::{Value, json};

use super::{person, posing::Recording, skin::Skin};
use crate::palette::ORANGE;

/// glTF's codes for the types of numbers.
const U16: u32 = 5123;
const F32: u32 = 5126;

/// A rigged character, which can be edited before it is written.
pub struct CharacterFile {
    /// The transform of the node that the skeleton hangs from.
    pub root: Transform,
    /// The skeleton. A parent comes before its children.
    pub bones: Vec<FileBone>,
    /// The clips, by name.
    pub clips: Vec<(String, Recording)>,
    /// A texture for the material: its media type, and its encoded bytes.
    pub texture: Option<(&'static str, Vec<u8>)>,
    skin: Option<Skin>,
}

/// One bone of a [`CharacterFile`].
pub struct FileBone {
    /// Its name.
    pub name: String,
    /// The index of its parent.
    pub parent: Option<usize>,
    /// Its local transform before any animation.
    pub rest: Transform,
    /// Its pose in the mesh's space.
    pub bind: Transform,
}

impl CharacterFile {
    /// The person, turned to face +Z as glTF has it.
    pub fn hero() -> Self {
        let armature = person::armature();
        let bones = armature.iter().map(|bone| FileBone {
            name: bone.name.to_string(),
            parent: bone.parent,
            rest: armature.rest(bone),
            bind: Transform::from_translation(bone.place),
        });
        Self {
            root: Transform::from_rotation(Quat::from_rotation_y(PI)),
            bones: bones.collect(),
            clips: person::recordings(&armature).map(|(name, clip)| (name.into(), clip)).into(),
            texture: None,
            skin: Some(person::skin(&armature, ORANGE)),
        }
    }

    /// Leaves out the mesh, as a file of clips does.
    pub fn without_mesh(self) -> Self {
        Self { skin: None, ..self }
    }

    /// The bytes of the `.glb` file.
    pub fn to_glb(&self) -> Vec<u8> {
        let (mut buffer, count) = (Buffer::default(), self.bones.len());
        let children =
            |parent| Vec::from_iter((0..count).filter(|it| self.bones[*it].parent == parent));
        let bones = self.bones.iter().zip(0..);
        let mut nodes =
            Vec::from_iter(bones.map(|(it, own)| node(&it.name, it.rest, children(Some(own)))));
        nodes.push(node("Armature", self.root, children(None)));
        let mut file =
            json!({"asset": {"version": "2.0", "generator": "bevy_planetwalk"}, "scene": 0});
        if let Some(skin) = &self.skin {
            nodes.push(json!({"name": "Suit", "mesh": 0, "skin": 0}));
            let binds =
                self.bones.iter().flat_map(|it| it.bind.to_matrix().inverse().to_cols_array());
            let binds = buffer.floats("MAT4", 16, binds);
            file["skins"] =
                json!([{"joints": Vec::from_iter(0..count), "inverseBindMatrices": binds}]);
            file["meshes"] = json!([{"primitives": [buffer.primitive(skin)]}]);
            file["materials"] =
                json!([{"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.9}}]);
        }
        if let Some((kind, bytes)) = &self.texture {
            file["images"] = json!([{"mimeType": kind, "bufferView": buffer.view(bytes)}]);
            file["textures"] = json!([{"source": 0}]);
            file["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": 0});
        }
        if !self.clips.is_empty() {
            let clips =
                self.clips.iter().map(|(name, clip)| self.animation(name, clip, &mut buffer));
            file["animations"] = clips.collect();
        }
        file["scenes"] = json!([{"nodes": Vec::from_iter(count..nodes.len())}]);
        file["nodes"] = nodes.into();
        buffer.into_glb(file)
    }

    /// Like most exporters, this leaves out the channels that stay at rest.
    fn animation(&self, name: &str, clip: &Recording, buffer: &mut Buffer) -> Value {
        let times = buffer.floats("SCALAR", 1, clip.keys(0).map(|(time, _)| time));
        let (mut channels, mut samplers) = (Vec::new(), Vec::new());
        for (index, bone) in self.bones.iter().enumerate() {
            let keys = || clip.keys(index).map(|(_, pose)| pose);
            let mut add = |path: &str, output: usize| {
                channels.push(
                    json!({"sampler": samplers.len(), "target": {"node": index, "path": path}}),
                );
                samplers.push(json!({"input": times, "output": output}));
            };
            if keys().any(|pose| pose.translation != bone.rest.translation) {
                add(
                    "translation",
                    buffer.floats("VEC3", 3, keys().flat_map(|it| it.translation.to_array())),
                );
            }
            if keys().any(|pose| pose.rotation != bone.rest.rotation) {
                add(
                    "rotation",
                    buffer.floats("VEC4", 4, keys().flat_map(|it| it.rotation.to_array())),
                );
            }
        }
        json!({"name": name, "channels": channels, "samplers": samplers})
    }
}

fn node(name: &str, pose: Transform, children: Vec<usize>) -> Value {
    let mut node = json!({
        "name": name,
        "translation": pose.translation.to_array(),
        "rotation": pose.rotation.to_array(),
        "scale": pose.scale.to_array(),
    });
    if !children.is_empty() {
        node["children"] = children.into();
    }
    node
}

/// The binary chunk of a file, and what describes its parts. Each method returns the index of what it has added.
#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    fn view(&mut self, bytes: &[u8]) -> usize {
        self.views
            .push(json!({"buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len()}));
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.views.len() - 1
    }

    fn accessor(&mut self, mut accessor: Value, bytes: &[u8]) -> usize {
        accessor["bufferView"] = self.view(bytes).into();
        self.accessors.push(accessor);
        self.accessors.len() - 1
    }

    fn floats(&mut self, kind: &str, width: usize, values: impl Iterator<Item = f32>) -> usize {
        let values = Vec::from_iter(values);
        let [min, max] = [f32::min, f32::max].map(|pick| {
            Vec::from_iter(
                (0..width).map(|it| values[it..].iter().copied().step_by(width).reduce(pick)),
            )
        });
        let count = values.len() / width;
        let accessor =
            json!({"type": kind, "componentType": F32, "count": count, "min": min, "max": max});
        self.accessor(accessor, &Vec::from_iter(values.iter().flat_map(|it| it.to_le_bytes())))
    }

    fn integers(&mut self, kind: &str, width: usize, values: impl Iterator<Item = u16>) -> usize {
        let bytes = Vec::from_iter(values.flat_map(u16::to_le_bytes));
        self.accessor(
            json!({"type": kind, "componentType": U16, "count": bytes.len() / 2 / width}),
            &bytes,
        )
    }

    /// Without normals a mesh is flat-shaded, so its triangles can share their corners.
    fn primitive(&mut self, skin: &Skin) -> Value {
        let (mut vertices, mut known) = (Vec::new(), HashMap::new());
        let indices = skin.vertices().map(|vertex @ (position, color, joints, _)| {
            let key = (position.to_array().map(f32::to_bits), color.map(f32::to_bits), joints);
            *known.entry(key).or_insert_with(|| {
                vertices.push(vertex);
                vertices.len() as u16 - 1
            })
        });
        let indices = self.integers("SCALAR", 1, indices);
        // glTF wants joint 0 wherever the weight is zero.
        let joints = vertices.iter().flat_map(|(.., joints, weights)| {
            [0, 1, 2, 3].map(|slot| if weights[slot] > 0.0 { joints[slot] } else { 0 })
        });
        let attributes = json!({
            "POSITION": self.floats("VEC3", 3, vertices.iter().flat_map(|it| it.0.to_array())),
            "COLOR_0": self.floats("VEC4", 4, vertices.iter().flat_map(|it| it.1)),
            "JOINTS_0": self.integers("VEC4", 4, joints),
            "WEIGHTS_0": self.floats("VEC4", 4, vertices.iter().flat_map(|it| it.3)),
        });
        json!({"attributes": attributes, "indices": indices, "material": 0})
    }

    fn into_glb(self, mut file: Value) -> Vec<u8> {
        file["buffers"] = json!([{"byteLength": self.bytes.len()}]);
        (file["bufferViews"], file["accessors"]) = (self.views.into(), self.accessors.into());
        let mut text = file.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let length = |bytes: usize| (bytes as u32).to_le_bytes();
        let chunks = [
            &length(text.len()),
            b"JSON",
            &text[..],
            &length(self.bytes.len()),
            b"BIN\0",
            &self.bytes,
        ]
        .concat();
        [b"glTF", &length(2), &length(12 + chunks.len()), &chunks[..]].concat()
    }
}
