//! The item database, as people edit it.

use std::path::PathBuf;

use planetwalk_extraction::items::{Items, find_assets};

struct Folder(PathBuf);

impl Drop for Folder {
    fn drop(&mut self) {
        std::fs::remove_dir_all(&self.0).ok();
    }
}

fn load(text: impl AsRef<[u8]>) -> Result<Items, String> {
    let folder = Folder(std::env::temp_dir().join(format!("extraction-{}", fastrand::u64(..))));
    std::fs::create_dir(&folder.0).unwrap();
    std::fs::copy(find_assets().join("items/tin.png"), folder.0.join("a.png")).unwrap();
    std::fs::write(folder.0.join("text.png"), "no picture").unwrap();
    std::fs::write(folder.0.join("items.ron"), text).unwrap();
    Items::load(&folder.0).map_err(|error| error.to_string())
}

/// Version 1 of the format. Every later game must open it.
const SAVED: &str = r#"// Mine.
(
    version: 1,
    items: [
        (id: "cup", name: "Cup", image: "a.png", value: 5),
        (id: "ore", name: "Ore", image: "a.png", value: 70),
    ],
)
"#;

#[test]
fn a_byte_order_mark_and_any_line_ending_change_nothing() {
    let plain = load(SAVED).unwrap();
    let kinds: Vec<_> =
        plain.iter().map(|kind| (&*kind.id, &*kind.name, &*kind.image, kind.value)).collect();
    assert_eq!(kinds, [("cup", "Cup", "a.png", 5), ("ore", "Ore", "a.png", 70)]);
    let windows = SAVED.replace('\n', "\r\n");
    for text in [
        format!("\u{feff}{SAVED}"),
        format!("\u{feff}{windows}"),
        windows,
        SAVED.replace('\n', "\r"),
        SAVED.trim().into(),
        SAVED.replace("    ", "\t"),
    ] {
        assert_eq!(load(text), Ok(plain.clone()));
    }
}

#[test]
fn each_fault_is_reported_with_its_items_name() {
    for (old, new, words) in [
        (r#"id: "cup""#, r#"id: "ore""#, "another item has this id"),
        (r#""a.png", value: 70"#, r#""b.png", value: 70"#, r#""b.png" can't be opened"#),
        (r#""a.png", value: 70"#, r#""text.png", value: 70"#, "not a PNG"),
        (r#""a.png", value: 70"#, r#""../a.png", value: 70"#, "not inside"),
        (r#"name: "Ore", "#, "", "no `name`"),
        (", value: 70", "", "no `value`"),
    ]
    .into_iter()
    .chain(
        ["-1", "1.5", "NaN", "inf", "\"70\"", "99999999999", "lots"]
            .map(|value| ("70", value, "whole number")),
    ) {
        let error = load(SAVED.replace(old, new)).unwrap_err();
        assert!(error.contains(r#"item "ore""#) && error.contains(words), "{new}: {error}");
    }
    let both = load(SAVED.replace("a.png", "b.png")).unwrap_err();
    assert!(both.contains("\"cup\"") && both.contains("\"ore\""), "{both}");
}

#[test]
fn a_broken_empty_or_newer_file_is_explained() {
    for (text, words) in [
        (SAVED.replace("value: 70", "valu: 70"), "6:"),
        (SAVED.replace("version: 1", "version: 2"), "version 2"),
        ("(items: [])".into(), "no item"),
        (String::new(), "1:1"),
    ] {
        let error = load(text).unwrap_err();
        assert!(error.contains("items.ron") && error.contains(words), "{error}");
    }
}

#[test]
fn crates_hold_whatever_the_database_lists() {
    use crate::arena::*;
    let _share = share_processor();
    let (mut app, _) =
        planetwalk_extraction::headless::round(&load(SAVED).unwrap(), &RoundPlan::solo(1));
    let mut stocks = app.world_mut().query::<&Stock>();
    let mut count = |kind: &str| {
        stocks
            .iter(app.world())
            .flat_map(|stock| &stock.items)
            .filter(|item| item.kind == kind)
            .count()
    };
    assert!(count("cup") > count("ore") && count("ore") > 0 && count("tin") == 0);
}
