//! Opens, measures and reads the files of a level, and never reads more of one than the size limit.

use std::io::{self, SeekFrom};

use base64::Engine;
use bevy::{
    asset::{
        AssetLoadError, AssetPath, AssetServerMode, AsyncReadExt, AsyncSeekExt,
        io::{ErasedAssetReader, Reader},
    },
    prelude::*,
};
use gltf::{Document, buffer::Source};

use crate::GltfLevelError;

/// The size limit of a level's file, of all its buffer files together, and of each image file.
pub(super) const MAX_BYTES: u64 = 512 << 20;
/// How many bytes are read at a time.
const CHUNK_BYTES: usize = 256 << 10;

/// The source that the asset server would read `path` from.
pub(super) fn source_of<'s>(
    server: &'s AssetServer,
    path: &AssetPath,
) -> Result<&'s dyn ErasedAssetReader, Box<AssetLoadError>> {
    let source = server.get_source(path.source()).map_err(|error| Box::new(error.into()))?;
    match server.mode() {
        AssetServerMode::Unprocessed => Ok(source.reader()),
        AssetServerMode::Processed => {
            source.processed_reader().map_err(|error| Box::new(error.into()))
        }
    }
}

/// Opens the file at `path`.
pub(super) async fn open<'r>(
    server: &'r AssetServer,
    path: &'r AssetPath<'_>,
) -> Result<Box<dyn Reader + 'r>, GltfLevelError> {
    let source = source_of(server, path).map_err(|it| GltfLevelError::from_asset_server(&it))?;
    source.read(path.path()).await.map_err(|it| GltfLevelError::from_asset_server(&it.into()))
}

/// Reads a whole file, unless it is larger than the limit.
pub(super) async fn read(reader: &mut dyn Reader) -> Result<Vec<u8>, GltfLevelError> {
    let size = stated_size(reader).await.map_err(GltfLevelError::unreadable)?.unwrap_or(0);
    check_size(size, "it is")?;
    let mut bytes = Vec::with_capacity(size as usize);
    let size = read_chunks(reader, |chunk| bytes.extend_from_slice(chunk)).await;
    check_size(size.map_err(GltfLevelError::unreadable)?, "it is")?;
    Ok(bytes)
}

/// Refuses a size above the limit. `subject` is the start of the message.
pub(super) fn check_size(size: u64, subject: &str) -> Result<(), GltfLevelError> {
    let limit = MAX_BYTES >> 20;
    (size <= MAX_BYTES).then_some(()).ok_or_else(|| {
        GltfLevelError::limit_exceeded(format!("{subject} larger than the limit of {limit} MiB"))
    })
}

/// The size of a file that can be asked for it. A stream or a device has none.
async fn stated_size(reader: &mut dyn Reader) -> io::Result<Option<u64>> {
    let Ok(reader) = reader.seekable() else {
        return Ok(None);
    };
    // A folder and a device state sizes that mean nothing. A folder can't be read, and a device exceeds its size.
    let at_least = reader.read(&mut [0]).await? as u64;
    let size = reader.seek(SeekFrom::End(0)).await?;
    reader.seek(SeekFrom::Start(0)).await?;
    Ok((size >= at_least).then_some(size))
}

/// Passes a file's bytes to `take`, and counts them. Stops as soon as the count is past the limit.
async fn read_chunks(reader: &mut dyn Reader, mut take: impl FnMut(&[u8])) -> io::Result<u64> {
    let (mut chunk, mut size) = (vec![0; CHUNK_BYTES], 0);
    loop {
        let length = reader.read(&mut chunk).await?;
        size += length as u64;
        if length == 0 || size > MAX_BYTES {
            return Ok(size);
        }
        take(&chunk[..length]);
    }
}

/// The buffer and image files that a level refers to by URI.
pub(super) struct LinkedFiles<'l> {
    pub server: &'l AssetServer,
    pub level: AssetPath<'static>,
}

impl LinkedFiles<'_> {
    /// Checks that the files of all `uris` exist, and are together within the limit. Bevy's loader would read files of
    /// any size.
    pub async fn check(&self, uris: &[&str]) -> Result<(), GltfLevelError> {
        let mut total = 0_u64;
        for uri in uris.iter().filter(|uri| !uri.starts_with("data:")) {
            let path = self.resolve(uri)?;
            let mut reader = open(self.server, &path).await?;
            let size = match stated_size(&mut *reader).await {
                Ok(Some(size)) => Ok(size),
                Ok(None) => read_chunks(&mut *reader, |_| {}).await,
                Err(error) => Err(error),
            };
            let size = size.map_err(|it| GltfLevelError::unreadable(format!("`{uri}`: {it}")))?;
            let others = if total > 0 { ", with the buffers before it," } else { "" };
            total = total.saturating_add(size);
            check_size(total, &format!("`{uri}`{others} is"))?;
        }
        Ok(())
    }

    /// Checks the buffer files of `document`.
    pub async fn check_buffers(&self, document: &Document) -> Result<(), GltfLevelError> {
        let buffers = &document.as_json().buffers;
        self.check(&Vec::from_iter(buffers.iter().filter_map(|it| it.uri.as_deref()))).await
    }

    /// Reads a buffer. `binary_chunk` is the one that a `.glb` file has in itself.
    pub async fn read_buffer<'b>(
        &self,
        buffer: &gltf::Buffer<'_>,
        binary_chunk: &'b [u8],
    ) -> Result<std::borrow::Cow<'b, [u8]>, GltfLevelError> {
        let Source::Uri(uri) = buffer.source() else {
            return Ok(binary_chunk.into());
        };
        let Some((header, data)) = uri.strip_prefix("data:").and_then(|it| it.split_once(','))
        else {
            let path = self.resolve(uri)?;
            let mut reader = open(self.server, &path).await?;
            return Ok(read(&mut *reader).await?.into());
        };
        let mut bytes: Vec<u8> = percent_encoding::percent_decode_str(data).collect();
        if header.ends_with(";base64") {
            let decoded = base64::engine::general_purpose::STANDARD.decode(bytes);
            bytes = decoded.map_err(GltfLevelError::damaged)?;
        }
        Ok(bytes.into())
    }

    fn resolve(&self, uri: &str) -> Result<AssetPath<'static>, GltfLevelError> {
        let decoded = percent_encoding::percent_decode_str(uri).decode_utf8().ok();
        decoded
            .and_then(|decoded| self.level.resolve_embed_str(&decoded).ok())
            .ok_or_else(|| GltfLevelError::damaged(format!("its URI `{uri}` is malformed")))
    }
}
