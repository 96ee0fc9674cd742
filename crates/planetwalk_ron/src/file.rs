//! Reads a file as UTF-8 text, within a size limit.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::Path,
};

/// The largest file that is accepted.
#[derive(Clone, Copy)]
pub struct SizeLimit {
    /// The limit in bytes.
    pub max_bytes: usize,
    /// The error message for a file that is larger.
    pub message: &'static str,
}

/// Reads the file at `path` as text, or returns a message that says why it can't. Returns `None` if there is no file.
pub fn read_text(path: &Path, limit: SizeLimit) -> Option<Result<String, String>> {
    let read = || {
        let metadata = fs::metadata(path)?;
        // Refuse anything but a regular file: opening a named pipe would block for ever.
        if !metadata.is_file() {
            return Err(io::Error::other("this is not a plain file"));
        }
        if metadata.len() > limit.max_bytes as u64 {
            return Err(io::Error::other(limit.message));
        }
        let mut bytes = Vec::new();
        File::open(path)?.take(limit.max_bytes as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
    };
    match read() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        read => Some(read.map_err(|error| error.to_string()).and_then(|it| decode(it, limit))),
    }
}

/// Decodes bytes that came from elsewhere, such as a web server, with the same checks as [`read_text`].
pub fn decode(bytes: Vec<u8>, limit: SizeLimit) -> Result<String, String> {
    if bytes.len() > limit.max_bytes {
        return Err(limit.message.to_owned());
    }
    String::from_utf8(bytes).map_err(|_| "this is not UTF-8: save it as that".to_owned())
}
