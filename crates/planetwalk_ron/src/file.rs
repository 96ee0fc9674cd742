//! Turns a file into text.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::Path,
};

/// `None` if there is no file. `limit` is the most bytes that it may have, and what to say if it has more.
pub fn read_text(path: &Path, limit: (usize, &str)) -> Option<Result<String, String>> {
    let read = || {
        let found = fs::metadata(path)?;
        // Opening a pipe would wait for ever.
        if !found.is_file() {
            return Err(io::Error::other("this is not a plain file"));
        }
        if found.len() > limit.0 as u64 {
            return Err(io::Error::other(limit.1));
        }
        let mut bytes = Vec::new();
        File::open(path)?.take(limit.0 as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
    };
    match read() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        read => Some(read.map_err(|error| error.to_string()).and_then(|it| decode(it, limit))),
    }
}

/// The same for bytes that came from elsewhere.
pub fn decode(bytes: Vec<u8>, limit: (usize, &str)) -> Result<String, String> {
    if bytes.len() > limit.0 {
        return Err(limit.1.to_owned());
    }
    String::from_utf8(bytes).map_err(|_| "this is not UTF-8: save it as that".to_owned())
}
