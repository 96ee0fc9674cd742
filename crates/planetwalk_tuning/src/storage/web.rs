//! Fetches the tuning file on the web, through the same reader that Bevy uses for assets.

use std::{
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use bevy::{
    asset::io::{AssetReaderError, ErasedAssetReader},
    tasks::{IoTaskPool, TaskPool},
};

use super::disk::FILE_LIMIT;

/// A slot that is filled when the fetch ends: with the text, with an error, or with `None` if there is no such file.
pub(crate) type Response = Arc<OnceLock<Option<Result<String, String>>>>;

/// Starts fetching `path` in the background.
pub(crate) fn start_fetch(path: PathBuf) -> Response {
    let response = Response::default();
    let (slot, reader) = (response.clone(), uncached_reader());
    let fetch = async move {
        let mut bytes = Vec::new();
        let read = async { Ok(reader.read(&path).await?.read_to_end(&mut bytes).await?) }.await;
        let _ = slot.set(match read {
            Ok(_) => Some(planetwalk_ron::decode(bytes, FILE_LIMIT)),
            Err(AssetReaderError::NotFound(_)) => None,
            Err(error) => Some(Err(error.to_string())),
        });
    };
    IoTaskPool::get_or_init(TaskPool::new).spawn(fetch).detach();
    response
}

/// A reader that adds the time to each address, so that neither the browser's cache nor the host's answers with a file
/// that has since been replaced.
#[cfg(target_arch = "wasm32")]
fn uncached_reader() -> Box<dyn ErasedAssetReader> {
    use {bevy::asset::io::wasm::HttpWasmAssetReader, web_sys::js_sys::Date};

    let reader = HttpWasmAssetReader::new("");
    Box::new(reader.with_request_mapper(|path| format!("{path}?time={}", Date::now()).into()))
}

#[cfg(not(target_arch = "wasm32"))]
fn uncached_reader() -> Box<dyn ErasedAssetReader> {
    bevy::asset::io::AssetSource::get_default_reader(String::new())()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fetch_reads_from_bevys_base_folder_and_a_missing_file_is_no_error() {
        let text = start_fetch("Cargo.toml".into()).wait().clone();
        assert!(text.unwrap().unwrap().contains("planetwalk_tuning"));
        assert_eq!(*start_fetch("assets/none.ron".into()).wait(), None);
    }
}
