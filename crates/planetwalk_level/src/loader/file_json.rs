//! The JSON of a `.gltf` or `.glb` file, which can be rewritten before Bevy's loader sees it.

use std::{borrow::Cow, collections::BTreeMap};

use gltf::Glb;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, value::RawValue};

use super::nesting;
use crate::GltfLevelError;

/// The length of a `.glb` file's header plus the header of its first chunk, in bytes.
const MIN_GLB_BYTES: u32 = 20;

/// A JSON object, such as one node.
pub(super) type Object = Map<String, Value>;

/// A file's top-level lists. Each is parsed only when it is asked for, and a file that is not changed is not copied.
pub(super) struct FileJson<'f> {
    original: &'f [u8],
    original_json: &'f [u8],
    binary_chunk: Option<&'f [u8]>,
    lists: BTreeMap<String, Cow<'f, RawValue>>,
    is_changed: bool,
}

impl<'f> FileJson<'f> {
    pub fn parse(bytes: &'f [u8]) -> Result<Self, GltfLevelError> {
        let original = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let (original_json, binary_chunk) = split_chunks(original)?;
        nesting::check(original_json)?;
        let lists: BTreeMap<String, &RawValue> =
            serde_json::from_slice(original_json).map_err(invalid_json)?;
        let lists = lists.into_iter().map(|(name, list)| (name, Cow::Borrowed(list))).collect();
        Ok(Self { original, original_json, binary_chunk, lists, is_changed: false })
    }

    /// The buffer that a `.glb` file has in itself. It is empty for any other file.
    pub fn binary_chunk(&self) -> &'f [u8] {
        self.binary_chunk.unwrap_or_default()
    }

    /// The items of a top-level list, such as `nodes`. A missing list is empty.
    pub fn list<T: DeserializeOwned>(&self, name: &str) -> Result<Vec<T>, GltfLevelError> {
        let parsed = self.lists.get(name).map(|list| serde_json::from_str(list.get()));
        parsed.unwrap_or(Ok(Vec::new())).map_err(|error| {
            GltfLevelError::damaged(format!("it is no valid glTF: in its `{name}`, {error}"))
        })
    }

    pub fn set_list(&mut self, name: &str, items: &[impl Serialize]) -> Result<(), GltfLevelError> {
        let list = serde_json::value::to_raw_value(items).map_err(GltfLevelError::damaged)?;
        self.lists.insert(name.to_owned(), Cow::Owned(list));
        self.is_changed = true;
        Ok(())
    }

    /// The JSON, with all changes, as the `gltf` crate's types.
    pub fn to_root(&self) -> Result<gltf::json::Root, GltfLevelError> {
        serde_json::from_slice(&self.text()?).map_err(invalid_json)
    }

    /// The whole file, with all changes.
    pub fn to_bytes(&self) -> Result<Cow<'f, [u8]>, GltfLevelError> {
        if !self.is_changed {
            return Ok(self.original.into());
        }
        let Some(bin) = self.binary_chunk else {
            return self.text();
        };
        // `to_vec` computes the length.
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let file = Glb { header, json: self.text()?, bin: Some(bin.into()) };
        file.to_vec().map(Cow::Owned).map_err(GltfLevelError::damaged)
    }

    fn text(&self) -> Result<Cow<'f, [u8]>, GltfLevelError> {
        match self.is_changed {
            true => serde_json::to_vec(&self.lists).map(Cow::Owned).map_err(invalid_json),
            false => Ok(self.original_json.into()),
        }
    }
}

/// Returns a file's JSON, and the binary chunk if the file is a `.glb` with one.
fn split_chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), GltfLevelError> {
    let Some(header) = bytes.strip_prefix(b"glTF") else {
        return Ok((bytes, None));
    };
    let length = header.get(4..8).and_then(|it| it.try_into().ok()).map(u32::from_le_bytes);
    if length.is_none_or(|length| length < MIN_GLB_BYTES || length as usize > bytes.len()) {
        return Err(GltfLevelError::damaged(format!("it is cut off after {} bytes", bytes.len())));
    }
    let file = Glb::from_slice(bytes)
        .map_err(|error| GltfLevelError::damaged(format!("it is no valid glTF: {error}")))?;
    // `from_slice` borrows both chunks.
    let borrowed = |chunk| if let Cow::Borrowed(chunk) = chunk { Some(chunk) } else { None };
    Ok((borrowed(file.json).unwrap_or_default(), file.bin.and_then(borrowed)))
}

fn invalid_json(error: serde_json::Error) -> GltfLevelError {
    let fault = if error.is_eof() { "cut off" } else { "no valid glTF" };
    GltfLevelError::damaged(format!("it is {fault}: {error}"))
}
