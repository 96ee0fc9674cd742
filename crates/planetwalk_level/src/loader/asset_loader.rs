//! The asset loader for levels, which wraps Bevy's glTF loader.
//!
//! 1. Read the file's bytes, and validate them.
//! 2. Run Bevy's loader with hooks that collect the triangles and the scenes. If an image can't be decoded, run it
//!    again without textures.
//! 3. Read the physics extensions, and then the custom properties, into a plan.

use std::sync::Arc;

use bevy::{
    asset::{AssetLoader, AsyncReadExt, LoadContext, io::Reader},
    gltf::{
        DefaultGltfImageSampler, GltfError, GltfLoader, GltfLoaderSettings, GltfPlugin,
        extensions::GltfExtensionHandlers,
    },
    image::{CompressedImageFormatSupport, CompressedImageFormats},
    prelude::*,
};

use super::{
    asset::{LevelFile, LoadedLevel},
    hooks::{HookOutput, Hooks},
    textures::without_textures,
    validation,
};
use crate::{GltfLevelError, extensions, properties};

/// Loads a glTF file as a [`LevelFile`].
#[derive(TypePath)]
pub(crate) struct LevelLoader {
    gltf_loader: GltfLoader,
    types: AppTypeRegistry,
}

impl LevelLoader {
    /// Creates a loader with the same configuration as the app's own glTF loader.
    pub fn new(app: &App) -> Self {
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
        Self { gltf_loader, types: world.resource::<AppTypeRegistry>().clone() }
    }

    /// Runs Bevy's loader on `bytes`, and returns what the hooks collected. The hooks are added for this load only, so
    /// other glTF files pay nothing for them.
    async fn load_scenes(
        &self,
        bytes: &[u8],
        mesh_count: usize,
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
        let settings = GltfLoaderSettings { validate: false, load_cameras: false, ..default() };
        GltfLoader::load_gltf(&loader, bytes, context, &settings).await?;
        Ok(std::mem::take(&mut *hooks.output()))
    }
}

impl AssetLoader for LevelLoader {
    type Asset = LevelFile;
    type Settings = ();
    type Error = GltfLevelError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _settings: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<LevelFile, GltfLevelError> {
        let mut bytes = Vec::new();
        reader
            .take(validation::MAX_FILE_BYTES + 1)
            .read_to_end(&mut bytes)
            .await
            .map_err(GltfLevelError::unreadable)?;
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let document = validation::parse(bytes)?;

        let (mesh_count, mut warnings) = (document.meshes().len(), Vec::new());
        let output = match self.load_scenes(bytes, mesh_count, context).await {
            // A texture may be damaged, or in a format such as KTX2 that the app has no decoder for.
            Err(error @ GltfError::ImageError(_)) => {
                warnings.push(format!("Its textures are left out. {error}"));
                let untextured = without_textures(bytes).map_err(GltfLevelError::damaged)?;
                self.load_scenes(&untextured, mesh_count, context).await
            }
            other => other,
        };
        let output = output.map_err(GltfLevelError::from_gltf_loader)?;
        if let Some(error) = output.error {
            return Err(error);
        }
        let mut plan =
            extensions::read(&document, &output.meshes).map_err(GltfLevelError::damaged)?;
        properties::read(&document, &output.meshes, &mut plan);
        plan.warnings.extend(warnings);
        let default_scene = document.default_scene().map_or(0, |scene| scene.index());
        Ok(LevelFile(Arc::new(LoadedLevel { plan, scenes: output.scenes, default_scene })))
    }
}
