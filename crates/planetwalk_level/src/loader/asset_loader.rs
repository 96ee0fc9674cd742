//! The asset loader for levels, which wraps Bevy's glTF loader.
//!
//! 1. Read the file's bytes, and rewrite what the `gltf` crate would refuse.
//! 2. Validate the file, check the sizes of its buffer files, and read its clips.
//! 3. Rewrite what Bevy would draw wrongly: the morph weights of nodes, and instances.
//! 4. Run Bevy's loader with hooks that collect the triangles and the scenes. If an image can't be decoded, run it
//!    again without textures.
//! 5. Plan the physics.

use std::sync::{Arc, Weak};

use bevy::{
    asset::{AssetLoader, LoadContext, io::Reader},
    gltf::{
        DefaultGltfImageSampler, GltfError, GltfLoader, GltfLoaderSettings, GltfPlugin,
        extensions::GltfExtensionHandlers,
    },
    image::{CompressedImageFormatSupport, CompressedImageFormats},
    prelude::*,
};
use gltf::Document;

use super::{
    asset::{LevelFile, LoadedLevel},
    clips, compatibility,
    file_json::FileJson,
    files::{self, LinkedFiles},
    hooks::{HookOutput, Hooks},
    instances, morph_weights, textures, validation,
};
use crate::{GltfLevelError, animation::can_load_clips, properties::Objects};

/// Loads a glTF file as a [`LevelFile`].
#[derive(TypePath)]
pub(super) struct LevelLoader {
    server: Weak<AssetServer>,
    gltf_loader: GltfLoader,
    types: AppTypeRegistry,
}

impl LevelLoader {
    /// Creates a loader with the same configuration as the app's own glTF loader.
    pub fn new(app: &App, server: Weak<AssetServer>) -> Self {
        let (world, default_plugin) = (app.world(), GltfPlugin::default());
        let plugin =
            app.get_added_plugins::<GltfPlugin>().first().copied().unwrap_or(&default_plugin);
        let formats = world.get_resource::<CompressedImageFormatSupport>();
        let fallback_sampler = DefaultGltfImageSampler::new(&plugin.default_sampler);
        let handlers = world.get_resource::<GltfExtensionHandlers>();
        let gltf_loader = GltfLoader {
            supported_compressed_formats: formats.map_or(CompressedImageFormats::NONE, |it| it.0),
            custom_vertex_attributes: plugin.custom_vertex_attributes.clone(),
            default_sampler: world.get_resource().unwrap_or(&fallback_sampler).get_internal(),
            default_convert_coordinates: plugin.convert_coordinates,
            extensions: handlers.map(|handlers| handlers.0.clone()).unwrap_or_default(),
            default_skinned_mesh_bounds_policy: plugin.skinned_mesh_bounds_policy,
        };
        Self { server, gltf_loader, types: world.resource::<AppTypeRegistry>().clone() }
    }

    /// Runs the steps in this module's overview.
    async fn load_json(
        &self,
        json: &mut FileJson<'_>,
        linked: &LinkedFiles<'_>,
        settings: &GltfLoaderSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<LoadedLevel, GltfLevelError> {
        let mut warnings = compatibility::check_extensions(json)?;
        compatibility::fill_empty_scenes(json)?;
        compatibility::fill_empty_accessors(json)?;
        compatibility::remove_channels_without_nodes(json)?;
        warnings.extend(textures::choose_images(json, linked).await?);

        let mut document =
            validation::parse(json).map_err(|it| compatibility::blame_compression(json, it))?;
        linked.check_buffers(&document).await?;
        let clips = clips::read(json, &document, linked, &mut warnings).await?;
        let first_instance = document.nodes().len();
        let has_weights = morph_weights::move_to_meshes(json, &document)?;
        if instances::expand(json, &document, linked).await? || has_weights {
            document = validation::parse(json)?;
        }
        let document = without_embedded_data(document);

        let (mesh_count, bytes) = (document.meshes().len(), json.to_bytes()?);
        let output = match self.load_scenes(&bytes, mesh_count, settings, context).await {
            // A texture may be damaged, or in a format such as KTX2 that the app has no decoder for.
            Err(error @ GltfError::ImageError(_)) => {
                warnings.push(format!("Its textures are left out. {error}"));
                textures::remove_all(json)?;
                let bytes = json.to_bytes()?;
                self.load_scenes(&bytes, mesh_count, settings, context).await
            }
            other => other,
        };
        let output = output.map_err(GltfLevelError::from_gltf_loader)?;
        if let Some(error) = output.error {
            return Err(compatibility::blame_compression(json, error));
        }
        let objects = Objects { document, meshes: output.meshes, first_instance, clips };
        LoadedLevel::new(objects, output.scenes, warnings)
    }

    /// Runs Bevy's loader on `bytes`, and returns what the hooks collected. The hooks are added for this load only, so
    /// other glTF files pay nothing for them.
    async fn load_scenes(
        &self,
        bytes: &[u8],
        mesh_count: usize,
        settings: &GltfLoaderSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<HookOutput, GltfError> {
        let hooks = Hooks::new(self.types.clone(), mesh_count);
        let mut handlers = self.gltf_loader.extensions.read().await.clone();
        handlers.push(Box::new(hooks.clone()));
        let loader = GltfLoader {
            extensions: Arc::new(handlers.into()),
            custom_vertex_attributes: self.gltf_loader.custom_vertex_attributes.clone(),
            default_sampler: self.gltf_loader.default_sampler.clone(),
            ..self.gltf_loader
        };
        // The file has already been validated, and its cameras would compete with the game's.
        let settings = GltfLoaderSettings {
            validate: false,
            load_cameras: false,
            load_animations: settings.load_animations && can_load_clips(&self.types),
            default_sampler: settings.default_sampler.clone(),
            ..*settings
        };
        GltfLoader::load_gltf(&loader, bytes, context, &settings).await?;
        Ok(std::mem::take(&mut *hooks.output()))
    }
}

impl AssetLoader for LevelLoader {
    type Asset = LevelFile;
    type Settings = GltfLoaderSettings;
    type Error = GltfLevelError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        settings: &GltfLoaderSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<LevelFile, GltfLevelError> {
        let server = self.server.upgrade().ok_or(GltfLevelError::MissingPlugins)?;
        let linked = LinkedFiles { server: &server, level: context.path().clone() };
        let bytes = files::read(reader).await?;
        let mut json = FileJson::parse(&bytes)?;
        let loaded = self.load_json(&mut json, &linked, settings, context).await;
        Ok(LevelFile(Arc::new(loaded?)))
    }
}

/// Drops the buffers and images that a `.gltf` file has in its JSON. The document is kept as long as its level.
fn without_embedded_data(document: Document) -> Document {
    let mut root = document.into_json();
    root.buffers.iter_mut().for_each(|buffer| buffer.uri = None);
    root.images.iter_mut().for_each(|image| image.uri = None);
    Document::from_json_without_validation(root)
}
