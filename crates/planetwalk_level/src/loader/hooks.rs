//! Hooks into Bevy's glTF loader, to collect each mesh's triangles and the entity that each node became.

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

use super::{asset::LoadedScene, triangles::read_triangles};
use crate::{GltfLevelError, colliders::Triangles, physics_description::name_of_mesh};

/// What the hooks have collected during one load.
#[derive(Default)]
pub(super) struct HookOutput {
    /// The triangles of all of each mesh's primitives, indexed as the file's meshes are.
    pub meshes: Vec<Triangles>,
    pub scenes: Vec<LoadedScene>,
    /// The first error. A hook can't stop the loader, so the error is returned after the loader has finished.
    pub error: Option<GltfLevelError>,
    /// The node indices and entities of the scene that is being built. Children come before their parents.
    nodes: Vec<(usize, Entity)>,
}

/// The extension handler for one load. Bevy clones handlers, so all clones share one output.
#[derive(Clone)]
pub(super) struct Hooks {
    output: Arc<Mutex<HookOutput>>,
    types: AppTypeRegistry,
}

impl Hooks {
    pub fn new(types: AppTypeRegistry, mesh_count: usize) -> Self {
        let output = HookOutput { meshes: vec![default(); mesh_count], ..default() };
        Self { output: Arc::new(Mutex::new(output)), types }
    }

    pub fn output(&self) -> MutexGuard<'_, HookOutput> {
        self.output.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl GltfExtensionHandler for Hooks {
    fn dyn_clone(&self) -> Box<dyn ErasedGltfExtensionHandler> {
        Box::new(self.clone())
    }

    /// Collects a primitive's triangles. At the file's first primitive, also checks that no buffer is cut off.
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
        let mut output = self.output();
        let is_first = mesh.index() == 0 && primitive.index() == 0;
        let is_short = |it: &gltf::Buffer| buffers[it.index()].len() < it.length();
        if let Some(buffer) = is_first.then(|| file.buffers().find(is_short)).flatten() {
            let (index, length) = (buffer.index(), buffers[buffer.index()].len());
            let message =
                format!("buffer {index} is cut off: it has {length} of {} bytes", buffer.length());
            output.error = Some(GltfLevelError::damaged(message));
        }
        if output.error.is_none() {
            match read_triangles(primitive, mesh.weights().unwrap_or_default(), buffers) {
                Ok(triangles) => {
                    return output.meshes[mesh.index()].append(&triangles, Affine3A::IDENTITY);
                }
                Err(cause) => {
                    let name = name_of_mesh(mesh);
                    output.error = Some(GltfLevelError::damaged(format!("mesh `{name}` {cause}")));
                }
            }
        }
        // Bevy could panic on the damaged data, so give it an empty mesh instead.
        *replacement = Some(Mesh::new(PrimitiveTopology::PointList, RenderAssetUsages::default()));
    }

    fn on_gltf_node(
        &mut self,
        _: &mut LoadContext<'_>,
        node: &gltf::Node,
        entity: &mut EntityWorldMut,
    ) {
        self.output().nodes.push((node.index(), entity.id()));
    }

    /// Copies the finished scene, and maps each node to its entity in the copy.
    fn on_scene_completed(
        &mut self,
        _: &mut LoadContext<'_>,
        _: &gltf::Scene,
        root: Entity,
        scene: &mut World,
    ) {
        let (original, mut copy) = (WorldAsset::new(std::mem::take(scene)), World::new());
        let (mut output, mut copies) = (self.output(), EntityHashMap::new());
        let outcome = original.write_to_world_with(&mut copy, &mut copies, &self.types);
        *scene = original.world;
        if let Err(error) = outcome {
            output.error.get_or_insert(GltfLevelError::unregistered_type(error));
            return;
        }
        let nodes = output.nodes.drain(..).rev();
        let nodes =
            nodes.filter_map(|(node, entity)| Some((node, *copies.get(&entity)?))).collect();
        let root = copies.get(&root).copied().unwrap_or(root);
        output.scenes.push(LoadedScene { world: WorldAsset::new(copy), root, nodes });
    }
}
