//! Prepares the README and the manual for rustdoc. It generates no code that runs.
//!
//! The pages are plain Markdown, written to be read in the repository. Rustdoc can follow no relative link and copies
//! no picture, so each page gets a copy in `OUT_DIR` in which:
//!
//! - a link to another page is an intra-doc link to the module that shows that page,
//! - a name from the prelude, in backticks, is an intra-doc link to that item,
//! - a link to a Rust file in the folder of the page's name, such as a recipe, leads to a listing of that file,
//! - a picture is embedded, so that it shows offline and on docs.rs,
//! - and a link to anything else that rustdoc lacks is plain text.
//!
//! `scripts/doc_links` checks the links and their anchors.

use std::{
    collections::BTreeSet,
    env, fs, io,
    path::{Path, PathBuf},
};

/// The pages that `src/lib.rs` shows in a public module: the page, the module, and the feature that it needs. Each
/// other page gets a module in `manual`.
const TOPICS: &[(&str, &str, Option<&str>)] = &[
    ("readme", "crate", None),
    ("balls", "crate::magnus", None),
    ("body_camera", "crate::camera", None),
    ("chase_camera", "crate::camera", None),
    ("gravity", "crate::gravity", None),
    ("inspector", "crate::inspector", Some("inspector")),
    ("large_worlds", "crate::origin", None),
    ("levels", "crate::level", Some("gltf")),
    ("moves", "crate::moves", None),
    ("navigation", "crate::navigation", Some("navigation")),
    ("rigs", "crate::rig", None),
    ("rollback", "crate::rollback", None),
    ("saves", "crate::saves", None),
    ("slopes", "crate::slope", None),
    ("tuning", "crate::tuning", Some("tuning")),
    ("walking", "crate::movement", None),
];

fn main() -> io::Result<()> {
    for input in ["README.md", "CHANGELOG.md", "docs", "src/prelude.rs"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let prelude = fs::read_to_string("src/prelude.rs")?;
    let names = exported_names(&prelude);
    let mut pages = BTreeSet::from(["README.md", "CHANGELOG.md"].map(PathBuf::from));
    pages.extend(files_in(Path::new("docs"), "md"));

    let (mut modules, mut doctests) = (String::new(), String::new());
    for page in &pages {
        let name = page_name(page);
        // The changelog also names items that are gone.
        let names = if name == "changelog" { &BTreeSet::new() } else { &names };
        let converter = Converter { folder: page.parent().unwrap_or(page), names };
        let text = converter.page(&fs::read_to_string(page)?);
        // Rustdoc already gives the crate's name as the title.
        fs::write(out.join(format!("{name}.md")), text.trim_start_matches("# bevy_planetwalk"))?;

        if TOPICS.iter().all(|topic| topic.0 != name) {
            let listings = listings(&page.with_extension(""))?;
            modules += &format!("#[doc = page!({name:?})] pub mod {name} {{ {listings} }}\n");
        }
        let source = format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {page:?})");
        doctests += &format!("#[doc = include_str!({source})] mod {name} {{}}\n");
    }
    fs::write(out.join("manual.rs"), modules)?;
    fs::write(out.join("doctests.rs"), doctests)
}

/// The files in a folder that have this extension. A folder that doesn't exist has none.
fn files_in(folder: &Path, extension: &str) -> BTreeSet<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|it| it.path()).filter(|it| it.extension() == Some(extension.as_ref())).collect()
}

/// A module for each Rust file in `folder`, whose docs show that file's code.
fn listings(folder: &Path) -> io::Result<String> {
    let mut modules = String::new();
    for file in files_in(folder, "rs") {
        let (name, code) = (page_name(&file), fs::read_to_string(&file)?);
        let doc = format!("The code of `{name}.rs`.\n\n````rust\n{}\n````", code.trim_end());
        modules += &format!("#[doc = {doc:?}] pub mod {name} {{}}\n");
    }
    Ok(modules)
}

/// A page's file name as a module's name.
fn page_name(page: &Path) -> String {
    let stem = page.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    stem.replace(|it| !is_word(it), "_")
}

fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn is_enabled(feature: &str) -> bool {
    env::var_os(format!("CARGO_FEATURE_{}", feature.to_uppercase())).is_some()
}

/// The types and traits that the prelude exports with this build's features.
fn exported_names(prelude: &str) -> BTreeSet<&str> {
    prelude
        .split(';')
        .filter_map(|statement| statement.split_once("pub use"))
        // The only strings in the attributes are features, and a statement needs all that it names.
        .filter(|(attributes, _)| attributes.split('"').skip(1).step_by(2).all(is_enabled))
        .flat_map(|(_, paths)| paths.split(|it| !is_word(it)))
        .filter(|word| word.starts_with(char::is_uppercase))
        .collect()
}

/// Rewrites the links of one page.
struct Converter<'a> {
    /// The folder that the page's links are relative to.
    folder: &'a Path,
    /// The names to link wherever they stand in backticks.
    names: &'a BTreeSet<&'a str>,
}

impl Converter<'_> {
    /// Converts the prose, and leaves headings and code blocks as they are.
    fn page(&self, text: &str) -> String {
        let (mut page, mut prose, mut in_code) = (String::new(), String::new(), false);
        for line in text.split_inclusive('\n') {
            let is_fence = line.trim_start().starts_with("```");
            if in_code || is_fence || line.starts_with('#') {
                page += &self.prose(&std::mem::take(&mut prose));
                page += line;
            } else {
                prose += line;
            }
            in_code ^= is_fence;
        }
        page + &self.prose(&prose)
    }

    fn prose(&self, mut rest: &str) -> String {
        let mut prose = String::new();
        while let Some(next) = rest.chars().next() {
            if let Some((code, after)) = rest.strip_prefix('`').and_then(|it| it.split_once('`')) {
                prose += &match self.item(code) {
                    Some(item) => format!("[`{code}`](crate::prelude::{item})"),
                    None => format!("`{code}`"),
                };
                rest = after;
            } else if let Some((text, target, after)) = rest.strip_prefix("![").and_then(link) {
                prose += &self.picture(text, target).unwrap_or_default();
                rest = after;
            } else if let Some((text, target, after)) = rest.strip_prefix('[').and_then(link) {
                prose += &match destination(target) {
                    Some(destination) => format!("[{text}]({destination})"),
                    None => text.to_owned(),
                };
                rest = after;
            } else {
                prose.push(next);
                rest = &rest[next.len_utf8()..];
            }
        }
        prose
    }

    /// The item that `code` names, such as `Navigator::to` for `Navigator::to(goal)`.
    fn item<'c>(&self, code: &'c str) -> Option<&'c str> {
        let path = code.split('(').next()?.trim_end_matches("::default");
        let is_path = path.split("::").all(|it| !it.is_empty() && it.chars().all(is_word));
        (is_path && self.names.contains(path.split("::").next()?)).then_some(path)
    }

    /// Embeds a picture. An animation is left out, because it would be most of the package's size.
    fn picture(&self, text: &str, target: &str) -> Option<String> {
        let format = match target.rsplit('.').next()? {
            "svg" => "svg+xml",
            "jpg" => "jpeg",
            "png" => "png",
            _ => return None,
        };
        let data = base64(&fs::read(self.folder.join(target)).ok()?);
        Some(format!("![{text}](data:image/{format};base64,{data})"))
    }
}

/// Splits what follows a link's opening bracket into its text, its target and the rest.
fn link(rest: &str) -> Option<(&str, &str, &str)> {
    let (text, rest) = rest.split_once(']')?;
    let (target, rest) = rest.strip_prefix('(')?.split_once(')')?;
    Some((text, target, rest))
}

/// Where a link leads in rustdoc, or `None` if this build's docs don't have its target.
fn destination(target: &str) -> Option<String> {
    if target.starts_with('#') || target.contains("://") {
        return Some(target.to_owned());
    }
    let (file, anchor) = target.split_at(target.find('#').unwrap_or(target.len()));
    if let Some(listing) = file.strip_suffix(".rs").filter(|it| !it.starts_with("..")) {
        return Some(format!("crate::manual::{}", listing.replace('/', "::")));
    }
    let name = file.ends_with(".md").then(|| page_name(Path::new(file)))?;
    match TOPICS.iter().find(|topic| topic.0 == name) {
        Some((_, module, feature)) => {
            feature.is_none_or(is_enabled).then(|| format!("{module}{anchor}"))
        }
        None => Some(format!("crate::manual::{name}{anchor}")),
    }
}

fn base64(bytes: &[u8]) -> String {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let mut text = String::new();
    for chunk in bytes.chunks(3) {
        let byte = |index: usize| usize::from(chunk.get(index).copied().unwrap_or(0));
        let bits = (byte(0) << 16) | (byte(1) << 8) | byte(2);
        for index in 0..4 {
            let digit = DIGITS[(bits >> (18 - 6 * index)) & 63];
            text.push(if index <= chunk.len() { char::from(digit) } else { '=' });
        }
    }
    text
}
