//! Finds, reads and replaces the tuning file.

use std::{
    io,
    path::{Path, PathBuf},
};

use planetwalk_ron::SizeLimit;

pub(crate) const FILE_LIMIT: SizeLimit =
    SizeLimit { max_bytes: 1 << 20, message: "a tuning file may not be over 1 MiB" };

/// Makes `path` absolute. A relative path is in the working directory if the file exists there, and otherwise in Bevy's
/// base folder.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn locate(path: &Path) -> PathBuf {
    let base = bevy::asset::io::file::FileAssetReader::get_base_path;
    let resolved =
        if path.is_absolute() || path.exists() { path.to_owned() } else { base().join(path) };
    std::path::absolute(&resolved).unwrap_or(resolved)
}

#[cfg(target_arch = "wasm32")]
pub(crate) fn locate(path: &Path) -> PathBuf {
    path.to_owned()
}

/// Reads the tuning file. Returns `None` if there is no file.
pub(crate) fn read_text(path: &Path) -> Option<Result<String, String>> {
    planetwalk_ron::read_text(path, FILE_LIMIT)
}

/// Replaces the file atomically, by writing a temporary file beside it and renaming that. So the file is never half
/// written.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn replace(path: &Path, text: &str) -> io::Result<()> {
    use std::{
        fs::{self, File},
        io::Write,
    };

    // Resolve symbolic links, so that the rename replaces the link's target and not the link.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let permissions = fs::metadata(&path).ok().map(|old| old.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::other("the file is read-only"));
    }
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // Create the file here, because one that `tempfile` creates could be read only by its owner.
    let mut temporary = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
    temporary.write_all(text.as_bytes())?;
    temporary.as_file().sync_all()?;
    permissions.map_or(Ok(()), |old| temporary.as_file().set_permissions(old))?;
    Ok(temporary.persist(&path).map(drop)?)
}

/// A web page can't write files, so this makes the browser download `text` as a file.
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
