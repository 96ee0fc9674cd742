//! Checks that an item's image can be shown.

use std::{
    collections::HashMap,
    fs::File,
    io::{BufReader, ErrorKind},
    path::{Component, Path},
};

use png::DecodingError;

use super::fields;

/// The images of one asset folder. Each is read once, however many items have it.
pub(super) struct Images<'a> {
    assets: &'a Path,
    known: HashMap<String, Result<(), String>>,
}

impl<'a> Images<'a> {
    pub fn new(assets: &'a Path) -> Self {
        Self { assets, known: HashMap::new() }
    }

    /// The path that an `image` field gives.
    pub fn checked(&mut self, written: &str) -> Result<String, String> {
        let image = fields::text("image", written).and_then(|image| {
            let known =
                self.known.entry(image.clone()).or_insert_with(|| check(self.assets, &image));
            known.clone().map_err(|cause| format!("its image {image:?} {cause}"))?;
            Ok(image)
        });
        image.map_err(|cause| match written.replace("\\\\", "/").replace('\\', "/") {
            mended if mended != written => {
                format!("its `image` has a backslash: use forward slashes, as in {mended}")
            }
            _ => cause,
        })
    }
}

fn check(assets: &Path, image: &str) -> Result<(), String> {
    let is_inside = |part: Component| matches!(part, Component::Normal(_) | Component::CurDir);
    if !Path::new(image).components().all(is_inside) {
        return Err("is not inside the asset folder".into());
    }
    let path = assets.join(image);
    // Opening a pipe would wait for ever.
    if path.exists() && !path.is_file() {
        return Err("is not a plain file".into());
    }
    let file = File::open(path).map_err(|error| format!("can't be opened: {error}"))?;
    let mut decoder = png::Decoder::new(BufReader::new(file));
    if decoder.read_header_info().is_err() || !image.to_ascii_lowercase().ends_with(".png") {
        return Err("is not a PNG file, or is cut off in its header".into());
    }
    read_through(decoder).map_err(|error| match error {
        DecodingError::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => {
            "is cut off: the file ends before the picture does".into()
        }
        other => format!("is damaged: {other}"),
    })
}

fn read_through(decoder: png::Decoder<BufReader<File>>) -> Result<(), DecodingError> {
    let mut reader = decoder.read_info()?;
    while reader.next_row()?.is_some() {}
    reader.finish()
}
