//! Listens to Bevy's loader, for the triangles and for which entity each node became.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy::{
    asset::{LoadContext, RenderAssetUsages},
    ecs::entity::EntityHashMap,
    gltf::extensions::{ErasedGltfExtensionHandler, GltfExtensionHandler},
    math::Affine3A,
    mesh::{MeshVertexAttribute, PrimitiveTopology},
    platform::collections::HashMap,
    prelude::*,
    world_serialization::WorldAsset,
};

use super::{loaded::LoadedScene, primitives};
use crate::shapes::Triangles;

#[derive(Default)]
pub(super) struct Findings {
    pub meshes: Vec<Triangles>,
    pub scenes: Vec<LoadedScene>,
    /// The first thing that was wrong. A hook can't stop the loader.
    pub fault: Option<String>,
    /// Those of the scene that is being made. Children come first.
    nodes: Vec<(usize, Entity)>,
}

#[derive(Clone)]
pub(super) struct Hooks {
    findings: Arc<Mutex<Findings>>,
    types: AppTypeRegistry,
}

impl Hooks {
    pub fn new(types: AppTypeRegistry, meshes: usize) -> Self {
        let findings = Findings { meshes: vec![default(); meshes], ..default() };
        Self { findings: Arc::new(Mutex::new(findings)), types }
    }

    pub fn findings(&self) -> MutexGuard<'_, Findings> {
        self.findings.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl GltfExtensionHandler for Hooks {
    fn dyn_clone(&self) -> Box<dyn ErasedGltfExtensionHandler> {
        Box::new(self.clone())
    }

    async fn on_gltf_primitive(
        &mut self,
        _: &mut LoadContext<'_>,
        file: &gltf::Gltf,
        mesh: &gltf::Mesh<'_>,
        primitive: &gltf::Primitive<'_>,
        buffers: &[Vec<u8>],
        _: &HashMap<Box<str>, MeshVertexAttribute>,
        _: bool,
        _: bool,
        replacement: &mut Option<Mesh>,
    ) {
        let mut findings = self.findings();
        let is_first = mesh.index() == 0 && primitive.index() == 0;
        let is_short = |it: &gltf::Buffer| buffers[it.index()].len() < it.length();
        if let Some(buffer) = is_first.then(|| file.buffers().find(is_short)).flatten() {
            let (index, has) = (buffer.index(), buffers[buffer.index()].len());
            let fault =
                format!("buffer {index} is cut off: it has {has} of {} bytes", buffer.length());
            findings.fault = Some(fault);
        }
        if findings.fault.is_none() {
            match primitives::read(primitive, buffers) {
                Ok(triangles) => {
                    return findings.meshes[mesh.index()].append(&triangles, Affine3A::IDENTITY);
                }
                Err(cause) => {
                    let name = mesh.name().map_or_else(|| mesh.index().to_string(), str::to_owned);
                    findings.fault = Some(format!("mesh `{name}` {cause}"));
                }
            }
        }
        // Bevy would panic over it.
        *replacement = Some(Mesh::new(PrimitiveTopology::PointList, RenderAssetUsages::default()));
    }

    fn on_gltf_node(
        &mut self,
        _: &mut LoadContext<'_>,
        node: &gltf::Node,
        entity: &mut EntityWorldMut,
    ) {
        self.findings().nodes.push((node.index(), entity.id()));
    }

    fn on_scene_completed(
        &mut self,
        _: &mut LoadContext<'_>,
        _: &gltf::Scene,
        root: Entity,
        scene: &mut World,
    ) {
        let (original, mut copy) = (WorldAsset::new(std::mem::take(scene)), World::new());
        let (mut findings, mut copies) = (self.findings(), EntityHashMap::new());
        let outcome = original.write_to_world_with(&mut copy, &mut copies, &self.types);
        *scene = original.world;
        if let Err(error) = outcome {
            findings.fault.get_or_insert(error.to_string());
            return;
        }
        let nodes = findings.nodes.drain(..).rev();
        let nodes =
            nodes.filter_map(|(node, entity)| Some((node, *copies.get(&entity)?))).collect();
        let root = copies.get(&root).copied().unwrap_or(root);
        findings.scenes.push(LoadedScene { world: WorldAsset::new(copy), root, nodes });
    }
}
