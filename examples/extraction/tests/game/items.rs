//! The item database, as people edit it.

use std::path::PathBuf;

use planetwalk_extraction::items::{Items, find_assets};

#[path = "../../../../tests/behaviour/support/mutator.rs"]
mod mutator;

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
    let png = std::fs::read(folder.0.join("a.png")).unwrap();
    std::fs::write(folder.0.join("half.png"), &png[..png.len() / 2]).unwrap();
    std::fs::write(folder.0.join("most.png"), &png[..png.len() - 6]).unwrap();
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
        (r#""a.png", value: 70"#, r#""half.png", value: 70"#, "is cut off"),
        (r#""a.png", value: 70"#, r#""most.png", value: 70"#, "is cut off"),
        (r#""a.png", value: 70"#, r#""items\ring.png", value: 70"#, "forward slashes"),
        (
            r#""a.png", value: 70"#,
            r#""items\cog.png", value: 70"#,
            r#"slashes, as in "items/cog.png""#,
        ),
        (
            r#""a.png", value: 70"#,
            r#""items\\urn.png", value: 70"#,
            r#"slashes, as in "items/urn.png""#,
        ),
        ("value: 70", "valeu: 70", "line 6: unknown field `valeu`: did you mean `value`?"),
        ("value: 70", "value: 70, value: 7", "given twice"),
    ]
    .into_iter()
    .chain(
        ["-1", "1.5", "NaN", "inf", "\"70\"", "99999999999", "lots"]
            .map(|value| ("70", value, "whole number")),
    )
    .chain(
        ["1.000", "1,000", "1 000", "1'000", "Some(1.000)"]
            .map(|value| ("70", value, "write 1000")),
    )
    .chain(["1,5", "1.000.000", "1,000.50"].map(|value| ("70", value, "`value`")))
    {
        let error = load(SAVED.replace(old, new)).unwrap_err();
        assert!(error.contains(r#"item "ore""#) && error.contains(words), "{new}: {error}");
        assert_eq!(error.lines().count(), 2, "{error}");
    }
    let many =
        SAVED.replace("a.png", r"x\a.png").replace("value: 5", "worth: 5").replace("70", "7,000");
    let error = load(many).unwrap_err();
    let count = |words: &str| error.matches(words).count();
    assert_eq!([count("item \"cup\""), count("item \"ore\"")], [3, 2], "{error}");
}

#[test]
fn every_way_to_write_the_format_loads() {
    let thousand = load(SAVED.replace("70", "1000")).unwrap();
    let numbers = [
        "1000.0",
        "1e3",
        "1.0e3",
        "1000.",
        "1000.000",
        "1_000",
        "+1000",
        "0x3E8",
        "1000u32",
        "1000.0f32",
        ".1e4",
        "Some(1000)",
    ];
    let others = [
        ("(id", "Item(id"),
        ("(\n    version: 1", "Items(version: Some(1)"),
        ("version: 1,", ""),
        ("version: 1,", "version: None, /* 1,5 /* C:\\ */ */"),
        ("// Mine.", "#![enable(implicit_some)]"),
        ("\"Cup\"", "r#\"Cup\"#"),
        ("\"Cup\"", "Some(\"\\u{43}\\x75p\")"),
        ("name:", "r#name:"),
    ];
    for (old, new) in numbers.map(|number| ("70", number)).into_iter().chain(others) {
        let text = SAVED.replace(old, new).replace("70", "1000");
        assert_eq!(load(text).as_ref(), Ok(&thousand), "{new}");
    }
}

#[test]
fn a_name_is_any_printable_text() {
    let long = "e\u{301}".repeat(40);
    for (written, shown) in [
        ("東京 1,5 \\\"O’Brien\\\"", "東京 1,5 \"O’Brien\""),
        (&long, &"é".repeat(40)),
        ("a\\n\\u{1b}b", "a  b"),
    ] {
        assert_eq!(load(SAVED.replace("Cup", written)).unwrap()[0].name, shown);
    }
}

#[test]
fn a_broken_empty_or_newer_file_is_explained() {
    for (text, words) in [
        (SAVED.replace("value: 70", "value = 70"), "write `:`"),
        (SAVED.replace("\"Ore\"", "“Ore”"), "not a plain quote"),
        (SAVED[..SAVED.len() - 3].into(), "ends too soon"),
        (SAVED.replace("version: 1", "version: 2"), "version 2"),
        (SAVED.replace("70", &"[".repeat(500_000)), "limit of 64"),
        (SAVED.replace("70", &format!("[{}]", "1, ".repeat(2_000_000))), "tokens"),
        ("(items: [])".into(), "no item"),
        (String::new(), "is empty"),
        ("\u{feff}// Nothing yet.\n".into(), "is empty"),
    ] {
        let error = load(text).unwrap_err();
        assert!(error.contains("items.ron") && error.contains(words), "{error}");
    }
}

#[test]
fn a_damaged_file_is_read_or_refused() {
    let loaded = Vec::from_iter(mutator::mutants(SAVED.as_bytes(), 300).map(|it| load(it).is_ok()));
    assert!(loaded.contains(&true) && loaded.contains(&false));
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
