//! The asset loader for levels, which wraps Bevy's own for glTF.

use std::{borrow::Cow, error::Error, io, sync::Arc};

use bevy::{
    asset::{AssetLoadError, AssetLoader, AsyncReadExt, LoadContext, io::Reader},
    gltf::{
        DefaultGltfImageSampler, GltfError, GltfLoader, GltfLoaderSettings, GltfPlugin,
        extensions::GltfExtensionHandlers,
    },
    image::{CompressedImageFormatSupport, CompressedImageFormats},
    prelude::*,
};
use serde_json::Value;

use super::{
    checks,
    hooks::{Findings, Hooks},
    loaded::{LevelFile, LoadedLevel},
};
use crate::{properties, spec};

type Fault = Box<dyn Error + Send + Sync>;

#[derive(TypePath)]
pub(crate) struct LevelLoader {
    bevys: GltfLoader,
    types: AppTypeRegistry,
}

impl LevelLoader {
    /// Set up as the app's own glTF loader is.
    pub fn of(app: &App) -> Self {
        let (world, plain) = (app.world(), GltfPlugin::default());
        let plugin = app.get_added_plugins::<GltfPlugin>().first().copied().unwrap_or(&plain);
        let formats = world.get_resource::<CompressedImageFormatSupport>();
        let own_sampler = DefaultGltfImageSampler::new(&plugin.default_sampler);
        let handlers = world.get_resource::<GltfExtensionHandlers>();
        let bevys = GltfLoader {
            supported_compressed_formats: formats.map_or(CompressedImageFormats::NONE, |it| it.0),
            custom_vertex_attributes: plugin.custom_vertex_attributes.clone(),
            default_sampler: world.get_resource().unwrap_or(&own_sampler).get_internal(),
            default_convert_coordinates: plugin.convert_coordinates,
            extensions: handlers.map(|handlers| handlers.0.clone()).unwrap_or_default(),
            default_skinned_mesh_bounds_policy: plugin.skinned_mesh_bounds_policy,
        };
        Self { bevys, types: world.resource::<AppTypeRegistry>().clone() }
    }

    /// Only this load gets our hooks, so other glTF files pay nothing for them.
    async fn load_scenes(
        &self,
        bytes: &[u8],
        meshes: usize,
        context: &mut LoadContext<'_>,
    ) -> Result<Findings, GltfError> {
        let hooks = Hooks::new(self.types.clone(), meshes);
        let mut handlers = self.bevys.extensions.read().await.clone();
        handlers.push(Box::new(hooks.clone()));
        let loader = GltfLoader {
            extensions: Arc::new(handlers.into()),
            custom_vertex_attributes: self.bevys.custom_vertex_attributes.clone(),
            default_sampler: self.bevys.default_sampler.clone(),
            ..self.bevys
        };
        // The file has been validated, and its cameras would fight the game's.
        let settings = GltfLoaderSettings { validate: false, load_cameras: false, ..default() };
        GltfLoader::load_gltf(&loader, bytes, context, &settings).await?;
        Ok(std::mem::take(&mut *hooks.findings()))
    }

    async fn read(
        &self,
        reader: &mut dyn Reader,
        context: &mut LoadContext<'_>,
    ) -> Result<LevelFile, Fault> {
        let mut bytes = Vec::new();
        reader.take(checks::MOST_BYTES + 1).read_to_end(&mut bytes).await?;
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let document = checks::parse(bytes)?;

        let (meshes, mut warnings) = (document.meshes().len(), Vec::new());
        let findings = match self.load_scenes(bytes, meshes, context).await {
            // A server has no decoders, and Bevy none for JPEG unless it is asked.
            Err(error @ GltfError::ImageError(_)) => {
                warnings.push(format!("Its textures are left out. {error}"));
                self.load_scenes(&without_textures(bytes)?, meshes, context).await?
            }
            other => other?,
        };
        if let Some(fault) = findings.fault {
            return Err(fault.into());
        }
        let mut plan = spec::read(&document, &findings.meshes)?;
        properties::read(&document, &findings.meshes, &mut plan);
        plan.warnings.extend(warnings);
        let default_scene = document.default_scene().map_or(0, |scene| scene.index());
        Ok(LevelFile(Arc::new(LoadedLevel { plan, scenes: findings.scenes, default_scene })))
    }
}

impl AssetLoader for LevelLoader {
    type Asset = LevelFile;
    type Settings = ();
    type Error = io::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> io::Result<LevelFile> {
        self.read(reader, context).await.map_err(io::Error::other)
    }
}

/// Why a load failed, without the backtrace that Bevy adds under `RUST_BACKTRACE`.
pub(crate) fn cause_of(error: &AssetLoadError) -> String {
    let ours = match error {
        AssetLoadError::AssetLoaderError(error) => error.error().downcast_ref::<io::Error>(),
        _ => None,
    };
    ours.map_or_else(|| error.to_string(), ToString::to_string)
}

fn without_textures(bytes: &[u8]) -> Result<Vec<u8>, Fault> {
    fn strip(material: &mut Value) {
        if let Value::Object(fields) = material {
            fields.retain(|name, _| !name.ends_with("Texture"));
            fields.values_mut().for_each(strip);
        }
    }
    let binary = bytes.starts_with(b"glTF").then(|| gltf::Glb::from_slice(bytes)).transpose()?;
    let mut root: serde_json::Map<String, Value> =
        serde_json::from_slice(binary.as_ref().map_or(bytes, |binary| &binary.json))?;
    root.remove("textures");
    root.get_mut("materials").and_then(Value::as_array_mut).into_iter().flatten().for_each(strip);
    let json = serde_json::to_vec(&root)?;
    Ok(match binary {
        Some(binary) => gltf::Glb { json: Cow::Owned(json), ..binary }.to_vec()?,
        None => json,
    })
}
