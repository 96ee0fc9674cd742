//! Gets the file on the web, in the way that Bevy gets an asset.

use std::{
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use bevy::{
    asset::io::{AssetReaderError, AssetSource},
    tasks::{IoTaskPool, TaskPool},
};

use crate::disk::{LARGEST_FILE, TOO_LARGE};

/// Filled when the answer has come: with `None` if there is no such file.
pub(crate) type Answer = Arc<OnceLock<Option<Result<String, String>>>>;

pub(crate) fn begin(path: PathBuf) -> Answer {
    let answer = Answer::default();
    let (filled, base) = (answer.clone(), AssetSource::get_default_reader(String::new())());
    let fetch = async move {
        let mut bytes = Vec::new();
        let read = async { Ok(base.read(&path).await?.read_to_end(&mut bytes).await?) }.await;
        let _ = filled.set(match read {
            Ok(_) => Some(planetwalk_ron::decode(bytes, (LARGEST_FILE, TOO_LARGE))),
            Err(AssetReaderError::NotFound(_)) => None,
            Err(error) => Some(Err(error.to_string())),
        });
    };
    IoTaskPool::get_or_init(TaskPool::new).spawn(fetch).detach();
    answer
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_reads_from_bevys_base_folder_and_a_missing_file_is_no_fault() {
        let text = begin("Cargo.toml".into()).wait().clone();
        assert!(text.unwrap().unwrap().contains("planetwalk_tuning"));
        assert_eq!(*begin("assets/none.ron".into()).wait(), None);
    }
}
