//! The item database.

mod fields;
mod images;
mod reading;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use bevy::prelude::*;

/// The database's name in the asset folder.
pub const FILE: &str = "items.ron";
const LARGEST_FILE: (usize, &str) = (32 << 20, "a database may not be over 32 MiB");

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

/// The name of what in this folder was probably meant as the database, whatever it is called.
fn likely_database(assets: &Path) -> Option<String> {
    let entries = assets.read_dir().ok()?.flatten().filter(|entry| entry.path().is_file());
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let is_like = |name: String| {
        name.starts_with("item") && (name.contains(".ron") || name.ends_with(".txt"))
    };
    names.filter(|name| is_like(name.to_lowercase())).min()
}

/// The folder `assets` in Bevy's `BEVY_ASSET_ROOT`, if that is set. Otherwise the first with a database, even a
/// misnamed one, in: the current folder, the program's, and the checkout that it was built in.
pub fn find_assets() -> PathBuf {
    if let Some(chosen) = std::env::var_os("BEVY_ASSET_ROOT").filter(|root| !root.is_empty()) {
        return Path::new(&chosen).join("assets");
    }
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).map(Path::to_owned);
    let program = std::env::current_exe().ok().and_then(|own| Some(own.parent()?.to_owned()));
    let roots = [std::env::current_dir().ok(), program, checkout];
    let mut folders = roots.into_iter().flatten().map(|root| root.join("assets"));
    folders.find(|folder| likely_database(folder).is_some()).unwrap_or("assets".into())
}

impl Items {
    /// Reads the database in the folder `assets`.
    pub fn load(assets: &Path) -> Result<Self, ItemsError> {
        let path = assets.join(FILE);
        let missing = || {
            let hint = likely_database(assets).map(|name| format!(", but there is {name:?}"));
            Err(format!("there is no such file{}", hint.unwrap_or_default()))
        };
        let text = planetwalk_ron::read_text(&path, LARGEST_FILE).unwrap_or_else(missing);
        let kinds =
            text.map_err(|cause| vec![cause]).and_then(|text| reading::parse(&text, assets));
        kinds.map(|kinds| Self(kinds.into())).map_err(|faults| ItemsError { path, faults })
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
