//! The reasons why a level can fail to load.

use std::path::PathBuf;

use bevy::{
    asset::{AssetLoadError, ReadAssetBytesError, io::AssetReaderError},
    gltf::GltfError,
};

/// The extensions that compress meshes, none of which Bevy can draw, and how to export a file without each.
pub(crate) const MESH_COMPRESSIONS: [(&str, &str); 4] = [
    (
        "KHR_draco_mesh_compression",
        "In Blender's exporter, untick Data > Compression. `gltf-transform copy IN OUT` decompresses a file",
    ),
    ("EXT_meshopt_compression", MESHOPT_ADVICE),
    ("KHR_meshopt_compression", MESHOPT_ADVICE),
    (
        "KHR_mesh_quantization",
        "Run gltfpack with `-noq`. `gltf-transform dequantize IN OUT` converts a file",
    ),
];
const MESHOPT_ADVICE: &str = "Run gltfpack with `-noq`, and without `-c` or `-cc`. `gltf-transform dequantize IN OUT` \
                              decompresses a file";

/// Why a [`GltfLevel`](crate::GltfLevel) could not be loaded or spawned.
///
/// Match on the variant to tell the causes apart. `Display` gives a message for the level's author, which names the
/// node, mesh or buffer at fault where there is one.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_level::*};
/// fn explain(failed: On<GltfLevelFailed>) {
///     match &failed.reason {
///         GltfLevelError::NotFound { path, .. } => info!("{} is not installed", path.display()),
///         GltfLevelError::Damaged { .. } => info!("Download the level again"),
///         other => info!("The level can't be played: {other}"),
///     }
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GltfLevelError {
    /// The level's file doesn't exist, or a buffer file that it refers to doesn't.
    #[error("{message}")]
    #[non_exhaustive]
    NotFound {
        /// The file that is missing, as the asset source reports it.
        path: PathBuf,
        /// The full message.
        message: String,
    },
    /// The asset server could not load a file for another reason, such as an I/O error, an HTTP error, an unknown
    /// asset source, or a path that leads out of the asset folder.
    #[error("{message}")]
    #[non_exhaustive]
    Unreadable {
        /// The full message.
        message: String,
    },
    /// The file is cut off, is not valid glTF, or has a malformed physics extension.
    #[error("{message}")]
    #[non_exhaustive]
    Damaged {
        /// The full message.
        message: String,
    },
    /// The file requires a glTF extension that can't be read, such as Draco mesh compression.
    #[error("it requires `{name}`, which Bevy can't read: export it without that{}", export_advice(.name))]
    #[non_exhaustive]
    UnsupportedExtension {
        /// The name of the extension.
        name: String,
    },
    /// The file uses something else that Bevy's glTF loader doesn't support, such as a triangle fan.
    #[error("{message}")]
    #[non_exhaustive]
    UnsupportedFeature {
        /// The full message.
        message: String,
    },
    /// The file has too many bytes, nodes or triangles, or its nodes are nested too deeply.
    #[error("{message}")]
    #[non_exhaustive]
    LimitExceeded {
        /// The full message, which states the limit.
        message: String,
    },
    /// The label in the level's path, such as `#Scene1`, names no scene of the file, or the file has no scenes.
    #[error(
        "it has no scene `{label}`. Its scenes are numbered from `Scene0`, and it has {scene_count}"
    )]
    #[non_exhaustive]
    UnknownScene {
        /// The label that was asked for, without the `#`. It is `Scene0` if the path has none.
        label: String,
        /// How many scenes the file has.
        scene_count: usize,
    },
    /// The app lacks Bevy's `AssetPlugin` or `GltfPlugin`.
    #[error("the app lacks Bevy's `AssetPlugin` or its `GltfPlugin`")]
    MissingPlugins,
    /// The scene has a component whose type the app has not registered for reflection, so it can't be copied.
    #[error("{message}")]
    #[non_exhaustive]
    UnregisteredType {
        /// The full message.
        message: String,
    },
    /// The level's `Transform`, combined with those of its ancestors, has a scale of zero or is not finite.
    #[error("the level's `Transform` has a scale of zero, or is not finite")]
    InvalidTransform,
}

impl GltfLevelError {
    pub(crate) fn unreadable(cause: impl ToString) -> Self {
        Self::Unreadable { message: message_of(cause) }
    }

    pub(crate) fn damaged(cause: impl ToString) -> Self {
        Self::Damaged { message: message_of(cause) }
    }

    pub(crate) fn limit_exceeded(cause: impl ToString) -> Self {
        Self::LimitExceeded { message: message_of(cause) }
    }

    pub(crate) fn unregistered_type(cause: impl ToString) -> Self {
        Self::UnregisteredType { message: message_of(cause) }
    }

    /// Classifies the asset server's error for a level's file.
    ///
    /// An error of the level loader is returned as that loader made it. This also leaves out the backtrace that Bevy
    /// adds to the message under `RUST_BACKTRACE`.
    pub(crate) fn from_asset_server(error: &AssetLoadError) -> Self {
        match error {
            AssetLoadError::AssetLoaderError(failure) => {
                failure.error().downcast_ref().cloned().unwrap_or_else(|| Self::unreadable(error))
            }
            AssetLoadError::AssetReaderError(AssetReaderError::NotFound(path)) => {
                Self::NotFound { path: path.clone(), message: message_of(error) }
            }
            _ => Self::unreadable(error),
        }
    }

    /// Classifies an error of Bevy's glTF loader.
    pub(crate) fn from_gltf_loader(error: GltfError) -> Self {
        let message = message_of(&error);
        match error {
            GltfError::ReadAssetBytesError(ReadAssetBytesError::AssetReaderError(
                AssetReaderError::NotFound(path),
            )) => Self::NotFound { path, message },
            GltfError::ReadAssetBytesError(_) | GltfError::AssetLoadError(_) | GltfError::Io(_) => {
                Self::Unreadable { message }
            }
            GltfError::UnsupportedPrimitive { .. }
            | GltfError::BufferFormatUnsupported
            | GltfError::ImageError(_)
            | GltfError::MorphTarget(_) => Self::UnsupportedFeature { message },
            _ => Self::Damaged { message },
        }
    }
}

/// The sentences that end the message about an unsupported extension, if we know how to avoid that one.
fn export_advice(extension: &str) -> String {
    let known = MESH_COMPRESSIONS.iter().find(|(name, _)| *name == extension);
    known.map(|(_, advice)| format!(". {advice}")).unwrap_or_default()
}

/// The text of `cause`, without the line break that ends some of Bevy's messages.
fn message_of(cause: impl ToString) -> String {
    cause.to_string().trim_end().to_owned()
}
