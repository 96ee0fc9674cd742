//! Finds, reads and replaces the file.

use std::{
    io,
    path::{Path, PathBuf},
};

pub(crate) const LARGEST_FILE: usize = 1 << 20;
pub(crate) const TOO_LARGE: &str = "a tuning file may not be over 1 MiB";

/// A relative path is in the working folder if the file is there, and else in Bevy's base folder.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn locate(path: &Path) -> PathBuf {
    let base = bevy::asset::io::file::FileAssetReader::get_base_path;
    let found =
        if path.is_absolute() || path.exists() { path.to_owned() } else { base().join(path) };
    std::path::absolute(&found).unwrap_or(found)
}

#[cfg(target_arch = "wasm32")]
pub(crate) fn locate(path: &Path) -> PathBuf {
    path.to_owned()
}

/// `None` if there is no file.
pub(crate) fn read_text(path: &Path) -> Option<Result<String, String>> {
    planetwalk_ron::read_text(path, (LARGEST_FILE, TOO_LARGE))
}

/// Writes a draft beside the file and renames it, so that the file is never half written.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn replace(path: &Path, text: &str) -> io::Result<()> {
    use std::{
        fs::{self, File},
        io::Write,
    };

    // Through a link, not over it.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let permissions = fs::metadata(&path).ok().map(|old| old.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::other("the file is read-only"));
    }
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // Made by hand, since a temporary file is for its owner's eyes alone.
    let mut draft = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    permissions.map_or(Ok(()), |old| draft.as_file().set_permissions(old))?;
    Ok(draft.persist(&path).map(drop)?)
}

/// A page can't write files, so it has the browser download one.
#[cfg(target_arch = "wasm32")]
pub(crate) fn replace(path: &Path, text: &str) -> io::Result<()> {
    use web_sys::{Blob, HtmlAnchorElement, Url, js_sys::Array, wasm_bindgen::JsCast};

    let download = || {
        let link = web_sys::window()?.document()?.create_element("a").ok()?;
        let link: HtmlAnchorElement = link.dyn_into().ok()?;
        let blob = Blob::new_with_str_sequence(&Array::of1(&text.into())).ok()?;
        let address = Url::create_object_url_with_blob(&blob).ok()?;
        link.set_href(&address);
        link.set_download(&path.file_name()?.to_string_lossy());
        link.click();
        Url::revoke_object_url(&address).ok()
    };
    download().ok_or_else(|| io::Error::other("the browser would not start a download"))
}
