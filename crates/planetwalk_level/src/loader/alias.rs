//! Loads a level that has a `.meta` file, as every processed asset does.
//!
//! A `.meta` file names Bevy's glTF loader, and the asset server then lets no other loader have that path. But a loader
//! may run another on any path. So we load an *alias*, a small embedded asset that holds the level's path, and the
//! alias's loader runs the level's.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    path::PathBuf,
    sync::{Arc, Weak},
};

use bevy::{
    asset::{
        AssetLoader, AssetPath, LoadContext, LoadDirectError,
        io::{AssetSourceId, Reader, SliceReader, embedded::EmbeddedAssetRegistry},
        meta::{AssetAction, AssetMeta},
    },
    gltf::{GltfLoader, GltfLoaderSettings},
    prelude::*,
};

use super::{asset::LevelFile, files};
use crate::GltfLevelError;

const EXTENSION: &str = "planetwalk_level_alias";

/// The outcome of loading a level through its alias.
#[derive(Asset, TypePath, Default)]
pub(crate) struct LevelAlias {
    pub file: Option<Handle<LevelFile>>,
    /// The alias itself loads even if its level doesn't, because only a loaded asset is reloaded when a file that it
    /// depends on changes.
    pub error: Option<Arc<GltfLevelError>>,
}

/// The path of the alias for the level at `level`.
pub(super) fn path_of(level: &AssetPath) -> AssetPath<'static> {
    let mut hasher = DefaultHasher::new();
    level.hash(&mut hasher);
    AssetPath::from(PathBuf::from(format!("{:x}.{EXTENSION}", hasher.finish())))
        .with_source("embedded")
}

/// Creates the alias for the level at `level`, and starts to load it.
pub(super) fn load(world: &World, level: &AssetPath) -> Handle<LevelAlias> {
    let alias = path_of(level);
    let target = serde_json::json!([level.source().as_str(), level.path().to_string_lossy()]);
    if let Some(embedded) = world.get_resource::<EmbeddedAssetRegistry>() {
        embedded.insert_asset(alias.path().into(), alias.path(), target.to_string().into_bytes());
    }
    world.resource::<AssetServer>().load(alias)
}

/// Loads a [`LevelAlias`].
#[derive(TypePath)]
pub(super) struct AliasLoader {
    pub server: Weak<AssetServer>,
}

impl AliasLoader {
    /// Runs the level loader on `path`, with the settings that its `.meta` file has for Bevy's loader.
    async fn load_level(
        &self,
        path: &AssetPath<'static>,
        context: &mut LoadContext<'_>,
    ) -> Result<Handle<LevelFile>, GltfLevelError> {
        let server = self.server.upgrade().ok_or(GltfLevelError::MissingPlugins)?;
        let meta = read_meta(&server, path).await.unwrap_or_default();
        let apply_meta = move |settings: &mut GltfLoaderSettings| {
            let action = AssetMeta::<GltfLoader, ()>::deserialize(&meta).map(|meta| meta.asset);
            if let Ok(AssetAction::Load { settings: written, .. }) = action {
                *settings = written;
            }
        };
        let mut reader = files::open(&server, path).await?;
        let builder = context.load_builder().with_settings(apply_meta);
        match builder.load_value_from_reader::<LevelFile>(path, &mut *reader).await {
            Ok(level) => Ok(context.add_loaded_labeled_asset("Level", level)),
            Err(LoadDirectError::LoadError { error, .. }) => {
                Err(GltfLevelError::from_asset_server(&error))
            }
            Err(error) => Err(GltfLevelError::unreadable(error)),
        }
    }
}

async fn read_meta(server: &AssetServer, path: &AssetPath<'_>) -> Option<Vec<u8>> {
    let source = files::source_of(server, path).ok()?;
    let mut reader = source.read_meta(path.path()).await.ok()?;
    files::read(&mut *reader).await.ok()
}

impl AssetLoader for AliasLoader {
    type Asset = LevelAlias;
    type Settings = ();
    type Error = GltfLevelError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _settings: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<LevelAlias, GltfLevelError> {
        let target =
            serde_json::from_slice::<(Option<String>, PathBuf)>(&files::read(reader).await?);
        let Ok((source, path)) = target else {
            return Ok(default());
        };
        let path = AssetPath::from(path).with_source(AssetSourceId::new(source));
        match self.load_level(&path, context).await {
            Ok(file) => Ok(LevelAlias { file: Some(file), error: None }),
            Err(error) => {
                // Only a nested load that works records its path as a dependency, so load an empty alias from there.
                let (builder, mut empty) = (context.load_builder(), SliceReader::new(&[]));
                _ = builder.load_value_from_reader::<LevelAlias>(&path, &mut empty).await;
                Ok(LevelAlias { file: None, error: Some(Arc::new(error)) })
            }
        }
    }

    fn extensions(&self) -> &[&str] {
        &[EXTENSION]
    }
}
