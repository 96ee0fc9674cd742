//! Asks the asset server for a level's file, in a way that always ends with the file or with an error.
//!
//! A plain `load` doesn't. It stays in the loading state for good if the path is empty or unapproved, or if the file
//! has a `.meta` file.

use std::sync::Arc;

use bevy::{
    asset::{
        AssetLoadError, AssetMetaCheck, AssetPath, AssetServerMode, LoadState, UnapprovedPathMode,
        io::AssetReaderError,
    },
    prelude::*,
    tasks::IoTaskPool,
};

use super::{
    alias::{self, AliasLoader, LevelAlias},
    asset::{LevelFile, LoadedLevel},
    asset_loader::LevelLoader,
    files,
};
use crate::{
    GltfLevelError,
    pending::{self, Pending},
};

/// The asset server, and those of its settings that it doesn't tell.
#[derive(Resource)]
struct LevelServer {
    /// The loaders have weak references to this. The server owns them, so a clone of it would never be dropped.
    server: Arc<AssetServer>,
    allows_any_path: bool,
    meta_check: AssetMetaCheck,
}

/// Registers the level assets and their loaders.
pub(crate) fn register_loaders(app: &mut App) {
    let server = Arc::new(app.world().resource::<AssetServer>().clone());
    let default_plugin = AssetPlugin::default();
    let plugin = app.get_added_plugins::<AssetPlugin>().first().copied().unwrap_or(&default_plugin);
    let allows_any_path = matches!(plugin.unapproved_path_mode, UnapprovedPathMode::Allow);
    let meta_check = match server.mode() {
        AssetServerMode::Unprocessed => plugin.meta_check.clone(),
        AssetServerMode::Processed => AssetMetaCheck::Always,
    };
    let loader = LevelLoader::new(app, Arc::downgrade(&server));
    app.init_asset::<LevelFile>()
        .init_asset::<LevelAlias>()
        .register_asset_loader(loader)
        .register_asset_loader(AliasLoader { server: Arc::downgrade(&server) })
        .insert_resource(LevelServer { server, allows_any_path, meta_check });
}

/// One level's hold on its file. An error that is `reported` is kept so that it is reported only once.
pub(crate) enum FileRequest {
    /// Finding out whether the file has a `.meta` file.
    Probing {
        path: AssetPath<'static>,
        has_meta: Pending<bool>,
    },
    /// The file is loaded by its own path, so `AssetServer::reload` reloads it.
    Direct {
        file: Handle<LevelFile>,
        reported: Option<Arc<AssetLoadError>>,
    },
    Aliased {
        alias: Handle<LevelAlias>,
        reported: Option<Arc<GltfLevelError>>,
    },
}

impl FileRequest {
    /// Starts to load the file at `path`, unless another level has it already.
    pub fn start(world: &World, path: &AssetPath) -> Result<Self, GltfLevelError> {
        let LevelServer { server, allows_any_path, meta_check } =
            world.get_resource().ok_or(GltfLevelError::MissingPlugins)?;
        let path = path.without_label().into_owned();
        if path.path().as_os_str().is_empty() {
            let message = "its path is empty".into();
            return Err(GltfLevelError::NotFound { path: default(), message });
        }
        if path.is_unapproved() && !allows_any_path {
            return Err(GltfLevelError::unreadable(
                "its path leads out of the asset folder. Move the file there, or set `unapproved_path_mode` of \
                 Bevy's `AssetPlugin` to `Allow`",
            ));
        }
        if let Some(alias) = server.get_handle::<LevelAlias>(alias::path_of(&path)) {
            // As the asset server does with any asset, try again if the last attempt failed.
            let loaded = world.resource::<Assets<LevelAlias>>().get(&alias);
            let reported = loaded.and_then(|it| it.error.clone());
            reported.iter().for_each(|_| server.reload(alias::path_of(&path)));
            return Ok(Self::Aliased { alias, reported });
        }
        let reads_meta = match meta_check {
            AssetMetaCheck::Always => true,
            AssetMetaCheck::Paths(paths) => paths.contains(&path),
            AssetMetaCheck::Never => false,
        };
        if !reads_meta
            || server.get_handle::<LevelFile>(&path).is_some_and(|it| server.is_loaded(&it))
        {
            return Ok(Self::Direct { file: server.load(path), reported: None });
        }
        let has_meta = pending::start(IoTaskPool::get(), has_meta(server.clone(), path.clone()));
        Ok(Self::Probing { path, has_meta })
    }

    /// Advances the request. Returns the error of each failed load or reload once.
    pub fn poll(&mut self, world: &World) -> Result<(), GltfLevelError> {
        let server = world.resource::<AssetServer>();
        match self {
            Self::Probing { path, has_meta } => match has_meta.get() {
                Some(true) => {
                    *self = Self::Aliased { alias: alias::load(world, path), reported: None };
                }
                Some(false) => *self = Self::Direct { file: server.load(&*path), reported: None },
                None => {}
            },
            Self::Direct { file, reported } => {
                if let LoadState::Failed(error) = server.load_state(&*file)
                    && is_new(&error, reported)
                {
                    return Err(GltfLevelError::from_asset_server(&error));
                }
            }
            Self::Aliased { alias, reported } => {
                let error =
                    match server.load_state(&*alias) {
                        LoadState::Failed(error) => Some(reported.clone().unwrap_or_else(|| {
                            Arc::new(GltfLevelError::from_asset_server(&error))
                        })),
                        _ => (world.resource::<Assets<LevelAlias>>().get(&*alias))
                            .and_then(|it| it.error.clone()),
                    };
                if let Some(error) = error.filter(|error| is_new(error, reported)) {
                    return Err(GltfLevelError::clone(&error));
                }
            }
        }
        Ok(())
    }

    /// The file's contents, once it has loaded.
    pub fn contents(&self, world: &World) -> Option<Arc<LoadedLevel>> {
        let file = match self {
            Self::Probing { .. } => return None,
            Self::Direct { file, .. } => file,
            Self::Aliased { alias, .. } => {
                world.resource::<Assets<LevelAlias>>().get(alias)?.file.as_ref()?
            }
        };
        Some(world.resource::<Assets<LevelFile>>().get(file)?.0.clone())
    }
}

/// Whether `error` is another than the one that was `reported` last. It becomes that one.
fn is_new<E>(error: &Arc<E>, reported: &mut Option<Arc<E>>) -> bool {
    reported.replace(error.clone()).is_none_or(|old| !Arc::ptr_eq(&old, error))
}

/// Whether the asset server would find a `.meta` file for `path`, or fail while it looks for one.
async fn has_meta(server: Arc<AssetServer>, path: AssetPath<'static>) -> bool {
    let Ok(source) = files::source_of(&server, &path) else {
        return false;
    };
    // A processed asset that is missing gets its `.meta` file as soon as it appears.
    server.mode() == AssetServerMode::Processed
        || !matches!(source.read_meta(path.path()).await, Err(AssetReaderError::NotFound(_)))
}
