//! The item database: the kinds of loot, read from `items.ron` in the asset folder.
//!
//! - `parse` reads the file, and collects all its errors.
//! - `fields` reads and validates one field of an item.
//! - `images` checks that an item's image is a sound PNG file.

mod fields;
mod images;
mod parse;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use bevy::prelude::*;
use planetwalk_ron::SizeLimit;

/// The file name of the database in the asset folder.
pub const FILE: &str = "items.ron";
const FILE_LIMIT: SizeLimit =
    SizeLimit { max_bytes: 32 << 20, message: "a database may not be over 32 MiB" };

/// One kind of item.
#[derive(Clone, Debug, PartialEq)]
pub struct ItemKind {
    /// The identifier, which is unique in the database.
    pub id: String,
    /// The name that the player sees.
    pub name: String,
    /// The path of the item's PNG image, relative to the asset folder.
    pub image: String,
    /// How much one such item adds to the total value of the loot.
    pub value: u32,
}

/// Every kind of item. There is at least one.
#[derive(Resource, Clone, Debug, PartialEq, Deref)]
pub struct Items(Arc<[ItemKind]>);

/// Every error that was found in an item database.
#[derive(Debug, thiserror::Error)]
#[error("{} can't be used:\n  {}", .path.display(), .errors.join("\n  "))]
pub struct ItemsError {
    path: PathBuf,
    errors: Vec<String>,
}

/// The name of a file in `assets` that was probably meant as the database, even if it is misnamed, as `Items.ron.txt`
/// is.
fn likely_database(assets: &Path) -> Option<String> {
    let entries = assets.read_dir().ok()?.flatten().filter(|entry| entry.path().is_file());
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let looks_like_database = |name: String| {
        name.starts_with("item") && (name.contains(".ron") || name.ends_with(".txt"))
    };
    names.filter(|name| looks_like_database(name.to_lowercase())).min()
}

/// Finds the asset folder.
///
/// If Bevy's `BEVY_ASSET_ROOT` is set, this is the folder `assets` in it. Otherwise it is the first `assets` folder
/// that has a database, even a misnamed one, in the working directory, the executable's folder or the checkout that the
/// game was built in.
pub fn find_assets() -> PathBuf {
    if let Some(chosen) = std::env::var_os("BEVY_ASSET_ROOT").filter(|root| !root.is_empty()) {
        return Path::new(&chosen).join("assets");
    }
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).map(Path::to_owned);
    let program =
        std::env::current_exe().ok().and_then(|executable| Some(executable.parent()?.to_owned()));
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
        let text = planetwalk_ron::read_text(&path, FILE_LIMIT).unwrap_or_else(missing);
        let kinds = text.map_err(|cause| vec![cause]).and_then(|text| parse::parse(&text, assets));
        kinds.map(|kinds| Self(kinds.into())).map_err(|errors| ItemsError { path, errors })
    }

    /// Picks a kind of item at random. One that is worth four times as much is half as likely.
    pub(crate) fn draw(&self, random: &mut fastrand::Rng) -> &ItemKind {
        let weight = |kind: &ItemKind| (kind.value.max(1) as f32).sqrt().recip();
        let mut remaining = random.f32() * self.iter().map(weight).sum::<f32>();
        let picked = self.iter().find(|kind| {
            remaining -= weight(kind);
            remaining < 0.0
        });
        picked.unwrap_or(&self[0])
    }
}
