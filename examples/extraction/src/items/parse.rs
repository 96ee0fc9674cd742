//! Parses the item database. Parsing goes on after a bad item, so that every error is reported at once, each with its
//! item's id and its line.

use std::{collections::HashSet, path::Path};

use planetwalk_ron::{Block, Expr, SourceError, did_you_mean, range_of, with_tree};

use super::{
    ItemKind,
    fields::{self, SEPARATORS},
    images::Images,
};

const VERSION: u32 = 1;
const FIELDS: [&str; 4] = ["id", "name", "image", "value"];

/// Parses the database, or returns a message for each error. Images are looked up in the folder `assets`.
pub(super) fn parse(text: &str, assets: &Path) -> Result<Vec<ItemKind>, Vec<String>> {
    let text = &text.replace("\r\n", "\n").replace('\r', "\n");
    let line_ends = text.match_indices('\n').map(|(offset, _)| offset).collect();
    let mut parser = Parser {
        text,
        line_ends,
        images: Images::new(assets),
        ids: HashSet::new(),
        errors: Vec::new(),
    };
    let kinds = with_tree(&mask_common_mistakes(text), |tree| match &tree.value {
        Some(root) => parser.read_file(root),
        None => Err(SourceError::new(0, "the file is empty: it should have `(items: […])`")),
    });
    match kinds {
        Ok(kinds) if parser.errors.is_empty() => return Ok(kinds),
        Ok(_) => {}
        Err(error) => {
            let location = error.location(text);
            let is_at_end = error.offset > 0
                && text.get(error.offset..).is_some_and(|rest| rest.trim().is_empty());
            let end = if is_at_end { "the file ends too soon: " } else { "" };
            let excerpt =
                location.excerpt.map(|excerpt| format!(", in `{excerpt}`")).unwrap_or_default();
            parser.errors.push(format!(
                "at {}:{}: {end}{}{excerpt}",
                location.line, location.column, error.cause
            ));
        }
    }
    Err(parser.errors)
}

/// Replaces digit separators and stray backslashes with harmless bytes, keeping all offsets.
///
/// A number such as `1,000` or a Windows path would stop the parser and hide every other error. The field is still
/// validated from the original text, so the mistake itself is reported.
fn mask_common_mistakes(text: &str) -> String {
    let (mut masked, mut is_escaped) = (String::with_capacity(text.len()), false);
    let is_digit = |character: char| character.is_ascii_digit();
    for (offset, character) in text.char_indices() {
        let (before, after) = (&text[..offset], &text[offset + character.len_utf8()..]);
        let escapes = character == '\\' && !is_escaped;
        is_escaped = escapes;
        if escapes && !after.starts_with(['"', '\'', '\\']) {
            masked.push('_');
        } else if SEPARATORS.contains(&character)
            && before.ends_with(is_digit)
            && after.starts_with(is_digit)
        {
            masked.extend(std::iter::repeat_n('0', character.len_utf8()));
        } else {
            masked.push(character);
        }
    }
    masked
}

/// Walks the database's syntax tree, and collects errors on the way.
struct Parser<'a> {
    text: &'a str,
    /// The byte offset of each line break.
    line_ends: Vec<usize>,
    images: Images<'a>,
    /// The ids that have been seen so far.
    ids: HashSet<String>,
    errors: Vec<String>,
}

impl<'a> Parser<'a> {
    /// The original text of a value.
    fn source(&self, value: &Expr) -> &'a str {
        &self.text[range_of(value.span())]
    }

    /// Records an error with its line number. `subject` names the item, and is empty for the top level of the file.
    fn report(&mut self, subject: &str, error: SourceError) {
        let SourceError { offset, cause } = error;
        let line = 1 + self.line_ends.partition_point(|end| *end < offset);
        self.errors.push(format!("{subject}line {line}: {cause}"));
    }

    /// Reports the keys of `block` that are unknown or given twice.
    fn check_keys(&mut self, subject: &str, block: &Block, known: &[&str]) {
        let unknown = block.entries.iter().filter(|entry| !known.contains(&&*entry.key));
        let errors = unknown.map(|entry| entry.unknown_key_error("", known.iter().copied()));
        errors.chain(block.duplicate_key_errors()).for_each(|error| self.report(subject, error));
    }

    /// Reads the top level, `(version: …, items: […])`.
    fn read_file(&mut self, root: &Expr) -> Result<Vec<ItemKind>, SourceError> {
        let file = Block::from_struct(root)?;
        // Check the version first: a newer file may have keys that this game would report as unknown.
        if let Some(version) = field(&file, "version")
            && fields::read(self.source(version))
                .is_none_or(|it: Option<u32>| it.is_some_and(|it| it != VERSION))
        {
            let cause =
                format!("it has version {}, and this game reads {VERSION}", self.source(version));
            return Err(SourceError::new(version.span().start_offset, cause));
        }
        self.check_keys("", &file, &["version", "items"]);
        let list = field(&file, "items")
            .ok_or_else(|| SourceError::new(file.close, "it has no `items`"))?;
        match list {
            Expr::Seq(list) if !list.items.is_empty() => {
                let items = list.items.iter().zip(1..);
                Ok(items.filter_map(|(item, number)| self.read_item(&item.expr, number)).collect())
            }
            _ => Err(SourceError::new(
                list.span().start_offset,
                "it lists no item: write `items: [(id: …), …]`",
            )),
        }
    }

    /// Reads the item at position `number` in the list, counted from 1. Returns `None` if one of its fields is
    /// unusable.
    fn read_item(&mut self, item: &Expr, number: usize) -> Option<ItemKind> {
        let nameless = format!("item number {number}, ");
        let block = Block::from_struct(item).map_err(|error| self.report(&nameless, error)).ok()?;
        let [id, name, image, value] = FIELDS.map(|key| {
            let found = field(&block, key).map(|value| (value, self.source(value)));
            found
                .filter(|(_, source)| *source != "None")
                .ok_or_else(|| format!("it has no `{key}`"))
        });
        let label = [&id, &name]
            .into_iter()
            .flatten()
            .find_map(|(_, source)| fields::text("", source).ok());
        let subject = label.map_or(nameless, |label| format!("item {label:?}, "));
        self.check_keys(&subject, &block, &FIELDS);

        let offset_of = |found: &Result<(&Expr, _), _>| {
            found.as_ref().map_or(item, |it| it.0).span().start_offset
        };
        let offsets = [&id, &name, &image, &value].map(offset_of);
        let id = id.and_then(|(_, source)| fields::label("id", source));
        let is_taken = id.as_ref().is_ok_and(|id| !self.ids.insert(id.clone()));
        let id = if is_taken { Err("another item has this id".to_owned()) } else { id };
        let name = name.and_then(|(_, source)| fields::name(source));
        let image = image.and_then(|(_, source)| self.images.read_path(source));
        let value = value.and_then(|(_, source)| fields::value(source));
        let causes =
            [id.as_ref().err(), name.as_ref().err(), image.as_ref().err(), value.as_ref().err()];
        for (offset, cause) in offsets.into_iter().zip(causes) {
            cause
                .into_iter()
                .for_each(|cause| self.report(&subject, SourceError::new(offset, cause)));
        }
        Some(ItemKind { id: id.ok()?, name: name.ok()?, image: image.ok()?, value: value.ok()? })
    }
}

/// The value of `key` in `block`. A misspelt key still gives its value, so that one typo causes one error and not a
/// second one for a missing field.
fn field<'t>(block: &Block<'t>, key: &str) -> Option<&'t Expr<'t>> {
    let exact = block.entries.iter().find(|entry| entry.key == key);
    let misspelt = || block.entries.iter().find(|entry| did_you_mean(&entry.key, [key]).is_some());
    exact.or_else(misspelt).map(|entry| entry.value)
}
