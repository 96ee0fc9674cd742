//! The item database.

use std::{
    fs::File,
    io::Read,
    path::{Component, Path, PathBuf},
    sync::Arc,
};

use bevy::prelude::*;
use ron::Value;
use serde::Deserialize;

/// The database's name in the asset folder.
pub const FILE: &str = "items.ron";
const VERSION: u32 = 1;
const GREATEST_VALUE: u32 = 1_000_000;
const LONGEST_NAME: usize = 40;
const PNG_SIGNATURE: &[u8; 8] = b"\x89PNG\r\n\x1a\n";

/// One kind of item.
#[derive(Clone, Debug, PartialEq)]
pub struct ItemKind {
    /// Unique in its database.
    pub id: String,
    /// What the player reads.
    pub name: String,
    /// A PNG file, relative to the asset folder.
    pub image: String,
    /// What it adds to the total.
    pub value: u32,
}

/// Every kind of item. There is at least one.
#[derive(Resource, Clone, Debug, PartialEq, Deref)]
pub struct Items(Arc<[ItemKind]>);

/// All that is wrong with a database.
#[derive(Debug, thiserror::Error)]
#[error("{} can't be used:\n  {}", .path.display(), .faults.join("\n  "))]
pub struct ItemsError {
    path: PathBuf,
    faults: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename = "Items", deny_unknown_fields)]
struct Database {
    version: Option<u32>,
    items: Vec<Entry>,
}

/// Loosely typed, so that a bad field can be reported with the item's name rather than a position.
#[derive(Deserialize)]
#[serde(rename = "Item", deny_unknown_fields)]
struct Entry {
    id: Option<Value>,
    name: Option<Value>,
    image: Option<Value>,
    value: Option<Value>,
}

/// The first folder with a database among: Bevy's `BEVY_ASSET_ROOT`, the current folder, the
/// program's, and the checkout that it was built in.
pub fn find_assets() -> PathBuf {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).map(Path::to_owned);
    let program = std::env::current_exe().ok().and_then(|own| Some(own.parent()?.to_owned()));
    let chosen = std::env::var_os("BEVY_ASSET_ROOT").map(PathBuf::from);
    let roots = [chosen, std::env::current_dir().ok(), program, checkout];
    let mut folders = roots.into_iter().flatten().map(|root| root.join("assets"));
    folders.find(|folder| folder.join(FILE).is_file()).unwrap_or("assets".into())
}

impl Items {
    /// Reads the database in the folder `assets`.
    pub fn load(assets: &Path) -> Result<Self, ItemsError> {
        let path = assets.join(FILE);
        std::fs::read_to_string(&path)
            .map_err(|error| vec![error.to_string()])
            .and_then(|text| Self::parse(&text, assets))
            .map_err(|faults| ItemsError { path, faults })
    }

    fn parse(text: &str, assets: &Path) -> Result<Self, Vec<String>> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let options = ron::Options::default()
            .with_default_extension(ron::extensions::Extensions::IMPLICIT_SOME);
        let database: Database =
            options.from_str(&text).map_err(|error| vec![format!("at {error}")])?;
        if let Some(version) = database.version.filter(|version| *version != VERSION) {
            return Err(vec![format!("it has version {version}, and this game reads {VERSION}")]);
        }

        let (mut kinds, mut faults) = (Vec::new(), Vec::new());
        for (index, entry) in database.items.iter().enumerate() {
            let label = match (&entry.id, &entry.name) {
                (Some(Value::String(label)), _) | (_, Some(Value::String(label))) => {
                    format!("{label:?}")
                }
                _ => format!("number {}", index + 1),
            };
            let mut report = |fault: String| faults.push(format!("item {label}: {fault}"));
            if entry.id.is_some() && database.items[..index].iter().any(|old| old.id == entry.id) {
                report("another item has this id".into());
            }
            let image = text_of("image", &entry.image).and_then(|image| checked(image, assets));
            let [id, name, image] =
                [label_of("id", &entry.id), label_of("name", &entry.name), image]
                    .map(|field| field.map_err(&mut report).unwrap_or_default());
            let value = value_of(&entry.value).map_err(report).unwrap_or_default();
            kinds.push(ItemKind { id, name, image, value });
        }
        if kinds.is_empty() {
            faults.push("it lists no item".into());
        }
        if faults.is_empty() { Ok(Self(kinds.into())) } else { Err(faults) }
    }

    /// A kind at random. One that is worth four times as much is half as likely.
    pub(crate) fn draw(&self, random: &mut fastrand::Rng) -> &ItemKind {
        let weight = |kind: &ItemKind| (kind.value.max(1) as f32).sqrt().recip();
        let mut left = random.f32() * self.iter().map(weight).sum::<f32>();
        let drawn = self.iter().find(|kind| {
            left -= weight(kind);
            left < 0.0
        });
        drawn.unwrap_or(&self[0])
    }
}

fn text_of(field: &str, value: &Option<Value>) -> Result<String, String> {
    match value {
        None => Err(format!("it has no `{field}`")),
        Some(Value::String(text)) if !text.trim().is_empty() => Ok(text.clone()),
        Some(_) => Err(format!("its `{field}` must be some text in double quotes")),
    }
}

fn label_of(field: &str, value: &Option<Value>) -> Result<String, String> {
    let text = text_of(field, value)?;
    if text.chars().count() > LONGEST_NAME {
        return Err(format!("its `{field}` is longer than {LONGEST_NAME} characters"));
    }
    Ok(text)
}

fn value_of(value: &Option<Value>) -> Result<u32, String> {
    let number = match value.as_ref().ok_or("it has no `value`")? {
        Value::Number(number) => number.into_f64(),
        _ => f64::NAN,
    };
    if number.fract() == 0.0 && (0.0..=f64::from(GREATEST_VALUE)).contains(&number) {
        Ok(number as u32)
    } else {
        Err(format!("its `value` must be a whole number from 0 to {GREATEST_VALUE}"))
    }
}

fn checked(image: String, assets: &Path) -> Result<String, String> {
    let is_inside = |part: Component| matches!(part, Component::Normal(_) | Component::CurDir);
    if !Path::new(&image).components().all(is_inside) {
        return Err(format!("its image {image:?} is not inside the asset folder"));
    }
    let mut file = File::open(assets.join(&image))
        .map_err(|error| format!("its image {image:?} can't be opened: {error}"))?;
    let mut start = [0; 8];
    let is_png = file.read_exact(&mut start).is_ok() && &start == PNG_SIGNATURE;
    if is_png && image.to_ascii_lowercase().ends_with(".png") {
        Ok(image)
    } else {
        Err(format!("its image {image:?} is not a PNG file"))
    }
}
