//! Checks that an item's image can be shown.

use std::{
    collections::HashMap,
    fs::File,
    io::{BufReader, ErrorKind},
    path::{Component, Path},
};

use png::DecodingError;

use super::fields;

/// Validates the images in one asset folder. Each file is read once, however many items use it.
pub(super) struct Images<'a> {
    assets: &'a Path,
    /// The result for each path that has been checked.
    results: HashMap<String, Result<(), String>>,
}

impl<'a> Images<'a> {
    pub fn new(assets: &'a Path) -> Self {
        Self { assets, results: HashMap::new() }
    }

    /// Reads the path in an `image` field, and checks that the file there can be shown.
    pub fn read_path(&mut self, source: &str) -> Result<String, String> {
        let image = fields::text("image", source).and_then(|image| {
            let result =
                self.results.entry(image.clone()).or_insert_with(|| check(self.assets, &image));
            result.clone().map_err(|cause| format!("its image {image:?} {cause}"))?;
            Ok(image)
        });
        image.map_err(|cause| match source.replace("\\\\", "/").replace('\\', "/") {
            corrected if corrected != source => {
                format!("its `image` has a backslash: use forward slashes, as in {corrected}")
            }
            _ => cause,
        })
    }
}

/// Checks that `image` is a complete PNG file inside the folder `assets`.
fn check(assets: &Path, image: &str) -> Result<(), String> {
    let is_inside = |part: Component| matches!(part, Component::Normal(_) | Component::CurDir);
    if !Path::new(image).components().all(is_inside) {
        return Err("is not inside the asset folder".into());
    }
    let path = assets.join(image);
    // Refuse anything but a regular file: opening a named pipe would block for ever.
    if path.exists() && !path.is_file() {
        return Err("is not a plain file".into());
    }
    let file = File::open(path).map_err(|error| format!("can't be opened: {error}"))?;
    let mut decoder = png::Decoder::new(BufReader::new(file));
    if decoder.read_header_info().is_err() || !image.to_ascii_lowercase().ends_with(".png") {
        return Err("is not a PNG file, or is cut off in its header".into());
    }
    decode_all(decoder).map_err(|error| match error {
        DecodingError::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => {
            "is cut off: the file ends before the picture does".into()
        }
        other => format!("is damaged: {other}"),
    })
}

/// Decodes every row of the image, to find a file that is damaged or cut off.
fn decode_all(decoder: png::Decoder<BufReader<File>>) -> Result<(), DecodingError> {
    let mut reader = decoder.read_info()?;
    while reader.next_row()?.is_some() {}
    reader.finish()
}
