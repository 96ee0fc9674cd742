//! Goes through the database, and collects every fault under its item's id.

use std::{collections::HashSet, path::Path};

use planetwalk_ron::{Block, Expr, Fault, nearest, range_of, with_tree};

use super::{
    ItemKind,
    fields::{self, SEPARATORS},
    images::Images,
};

const VERSION: u32 = 1;
const FIELDS: [&str; 4] = ["id", "name", "image", "value"];

pub(super) fn parse(text: &str, assets: &Path) -> Result<Vec<ItemKind>, Vec<String>> {
    let text = &text.replace("\r\n", "\n").replace('\r', "\n");
    let line_ends = text.match_indices('\n').map(|(at, _)| at).collect();
    let mut reader = Reader {
        text,
        line_ends,
        images: Images::new(assets),
        ids: HashSet::new(),
        faults: Vec::new(),
    };
    let kinds = with_tree(&masked(text), |tree| match &tree.value {
        Some(root) => reader.read_file(root),
        None => Err(Fault::new(0, "the file is empty: it should have `(items: […])`")),
    });
    match kinds {
        Ok(kinds) if reader.faults.is_empty() => return Ok(kinds),
        Ok(_) => {}
        Err(fault) => {
            let place = fault.place(text);
            let is_at_end =
                fault.at > 0 && text.get(fault.at..).is_some_and(|rest| rest.trim().is_empty());
            let end = if is_at_end { "the file ends too soon: " } else { "" };
            let shown = place.shown.map(|shown| format!(", in `{shown}`")).unwrap_or_default();
            reader
                .faults
                .push(format!("at {}:{}: {end}{}{shown}", place.line, place.column, fault.cause));
        }
    }
    Err(reader.faults)
}

/// A number with separators, or a path with backslashes, would stop the parser and hide all else. So it gets
/// a text with other bytes in their places, and the field is judged by what was written.
fn masked(text: &str) -> String {
    let (mut masked, mut is_escaped) = (String::with_capacity(text.len()), false);
    let is_digit = |found: char| found.is_ascii_digit();
    for (at, found) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + found.len_utf8()..]);
        let escapes = found == '\\' && !is_escaped;
        is_escaped = escapes;
        if escapes && !after.starts_with(['"', '\'', '\\']) {
            masked.push('_');
        } else if SEPARATORS.contains(&found)
            && before.ends_with(is_digit)
            && after.starts_with(is_digit)
        {
            masked.extend(std::iter::repeat_n('0', found.len_utf8()));
        } else {
            masked.push(found);
        }
    }
    masked
}

struct Reader<'a> {
    text: &'a str,
    line_ends: Vec<usize>,
    images: Images<'a>,
    ids: HashSet<String>,
    faults: Vec<String>,
}

impl<'a> Reader<'a> {
    fn written(&self, value: &Expr) -> &'a str {
        &self.text[range_of(value.span())]
    }

    fn report(&mut self, subject: &str, Fault { at, cause }: Fault) {
        let line = 1 + self.line_ends.partition_point(|end| *end < at);
        self.faults.push(format!("{subject}line {line}: {cause}"));
    }

    fn check_keys(&mut self, subject: &str, block: &Block, known: &[&str]) {
        let unknown = block.entries.iter().filter(|entry| !known.contains(&&*entry.key));
        let unknown = unknown.map(|entry| entry.unknown("", known.iter().copied()));
        unknown.chain(block.repeats()).for_each(|fault| self.report(subject, fault));
    }

    fn read_file(&mut self, root: &Expr) -> Result<Vec<ItemKind>, Fault> {
        let file = Block::of_fields(root)?;
        // A newer file may have anything else in it.
        if let Some(version) = field(&file, "version")
            && fields::read(self.written(version))
                .is_none_or(|it: Option<u32>| it.is_some_and(|it| it != VERSION))
        {
            let cause =
                format!("it has version {}, and this game reads {VERSION}", self.written(version));
            return Err(Fault::new(version.span().start_offset, cause));
        }
        self.check_keys("", &file, &["version", "items"]);
        let list =
            field(&file, "items").ok_or_else(|| Fault::new(file.close, "it has no `items`"))?;
        match list {
            Expr::Seq(list) if !list.items.is_empty() => {
                let items = list.items.iter().zip(1..);
                Ok(items.filter_map(|(item, number)| self.read_item(&item.expr, number)).collect())
            }
            _ => Err(Fault::new(
                list.span().start_offset,
                "it lists no item: write `items: [(id: …), …]`",
            )),
        }
    }

    fn read_item(&mut self, item: &Expr, number: usize) -> Option<ItemKind> {
        let nameless = format!("item number {number}, ");
        let block = Block::of_fields(item).map_err(|fault| self.report(&nameless, fault)).ok()?;
        let [id, name, image, value] = FIELDS.map(|key| {
            let found = field(&block, key).map(|value| (value, self.written(value)));
            found
                .filter(|(_, written)| *written != "None")
                .ok_or_else(|| format!("it has no `{key}`"))
        });
        let label = [&id, &name]
            .into_iter()
            .flatten()
            .find_map(|(_, written)| fields::text("", written).ok());
        let subject = label.map_or(nameless, |label| format!("item {label:?}, "));
        self.check_keys(&subject, &block, &FIELDS);

        let place = |found: &Result<(&Expr, _), _>| {
            found.as_ref().map_or(item, |it| it.0).span().start_offset
        };
        let places = [&id, &name, &image, &value].map(place);
        let id = id.and_then(|(_, written)| fields::label("id", written));
        let is_taken = id.as_ref().is_ok_and(|id| !self.ids.insert(id.clone()));
        let id = if is_taken { Err("another item has this id".to_owned()) } else { id };
        let name = name.and_then(|(_, written)| fields::name(written));
        let image = image.and_then(|(_, written)| self.images.checked(written));
        let value = value.and_then(|(_, written)| fields::value(written));
        let causes =
            [id.as_ref().err(), name.as_ref().err(), image.as_ref().err(), value.as_ref().err()];
        for (at, cause) in places.into_iter().zip(causes) {
            cause.into_iter().for_each(|cause| self.report(&subject, Fault::new(at, cause)));
        }
        Some(ItemKind { id: id.ok()?, name: name.ok()?, image: image.ok()?, value: value.ok()? })
    }
}

/// A misspelt key still gives its value, so that the one slip is the one fault.
fn field<'t>(block: &Block<'t>, key: &str) -> Option<&'t Expr<'t>> {
    let exact = block.entries.iter().find(|entry| entry.key == key);
    let misspelt =
        || block.entries.iter().find(|entry| nearest(&entry.key, [key].into_iter()).is_some());
    exact.or_else(misspelt).map(|entry| entry.value)
}
