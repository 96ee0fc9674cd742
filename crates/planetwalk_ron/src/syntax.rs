//! Parses RON into a tree that has the byte offset of every key, value and comment.
//!
//! The tree comes from the `ron2` crate and gives only the structure. Callers deserialise each value from its own span
//! of the original text, with the `ron` crate.

use std::{collections::HashSet, ops::Range};

use ron2::{
    Span,
    ast::{self, Comment, Document, Expr, StructBody, StructField, Trivia},
};

use crate::{SourceError, did_you_mean, hints::hint_at, limits::first_bad_bracket};

/// A struct or a map in the text: a pair of brackets and the entries between them.
pub struct Block<'t> {
    /// The type name before the opening bracket, if one is written.
    pub type_name: Option<&'t str>,
    /// The entries, in the order of the text.
    pub entries: Vec<Entry<'t>>,
    /// The byte offset of the closing bracket.
    pub close: usize,
}

/// One `key: value` pair of a [`Block`].
pub struct Entry<'t> {
    /// The field name or the map key, without quotes.
    pub key: String,
    /// The byte offset where the key begins.
    pub start: usize,
    /// The syntax tree of the value.
    pub value: &'t Expr<'t>,
    /// The byte offset of the comma after the value, if there is one.
    pub comma: Option<usize>,
    /// The whitespace and comments before and after the colon.
    around_colon: [&'t Trivia<'t>; 2],
}

/// Parses `text` and calls `read` with its syntax tree. The tree of a blank text has no value.
///
/// A text that nests too deeply or has too many tokens is refused without being parsed whole.
pub fn with_tree<T>(
    text: &str,
    read: impl FnOnce(&Document) -> Result<T, SourceError>,
) -> Result<T, SourceError> {
    let masked = mask_unsupported_syntax(text);
    let explain = |error: ron2::Error| {
        let offset = error.span().start_offset;
        SourceError::new(offset, hint_at(text, offset).unwrap_or_else(|| error.kind().to_string()))
    };
    if let Some(bracket) = first_bad_bracket(&masked)? {
        // An earlier mistake, such as a missing bracket, is the likely cause.
        let earlier = ast::parse_document(&masked[..=bracket.offset]).err().map(explain);
        return Err(earlier.filter(|error| error.offset <= bracket.offset).unwrap_or(bracket));
    }
    read(&ast::parse_document(&masked).map_err(explain)?)
}

/// Replaces what `ron2` refuses with stand-ins of the same length in bytes, so that all offsets stay valid.
///
/// RON allows the numbers `.5` and `5.`, and editors may write a byte-order mark or end a line with a bare CR. `ron2`
/// accepts none of these.
fn mask_unsupported_syntax(text: &str) -> String {
    let is_digit = |offset: Option<usize>| {
        offset.and_then(|offset| text.as_bytes().get(offset)).is_some_and(u8::is_ascii_digit)
    };
    let text_start = text.len() - text.trim_start_matches('\u{feff}').len();
    let mut masked = String::with_capacity(text.len());
    for (offset, character) in text.char_indices() {
        match character {
            '\u{feff}' if offset < text_start => masked += "   ",
            '\r' if !text[offset..].starts_with("\r\n") => masked.push('\n'),
            '.' if is_digit(offset.checked_sub(1)) != is_digit(Some(offset + 1)) => {
                masked.push('0')
            }
            _ => masked.push(character),
        }
    }
    masked
}

/// The byte range that a span covers.
pub fn range_of(span: &Span) -> Range<usize> {
    span.start_offset..span.end_offset
}

impl<'t> Block<'t> {
    /// An error for each entry whose key has already appeared in this block.
    pub fn duplicate_key_errors(&self) -> impl Iterator<Item = SourceError> {
        let mut seen = HashSet::new();
        let repeated = self.entries.iter().filter(move |entry| !seen.insert(&entry.key));
        repeated
            .map(|entry| SourceError::new(entry.start, format!("`{}` is given twice", entry.key)))
    }

    /// Reads a struct, `(field: value, …)`, with or without a type name before it.
    pub fn from_struct(value: &'t Expr<'t>) -> Result<Self, SourceError> {
        let not_a_struct =
            || SourceError::new(value.span().start_offset, "expected `(field: value, …)`");
        let (type_name, fields): (_, &[StructField]) = match value {
            Expr::Unit(_) => (None, &[]),
            Expr::AnonStruct(bare) => (None, &bare.fields),
            Expr::Struct(named) => match &named.body {
                Some(StructBody::Fields(body)) => (Some(&*named.name.name), &body.fields),
                Some(StructBody::Tuple(body)) if body.elements.is_empty() => {
                    (Some(&*named.name.name), &[])
                }
                _ => return Err(not_a_struct()),
            },
            _ => return Err(not_a_struct()),
        };
        let entries = fields.iter().map(|field| Entry {
            key: field.name.name.trim_start_matches("r#").to_owned(),
            start: field.name.span.start_offset,
            value: &field.value,
            comma: field.comma.map(|comma| comma.start_offset),
            around_colon: [&field.pre_colon, &field.post_colon],
        });
        Ok(Self { type_name, entries: entries.collect(), close: value.span().end_offset - 1 })
    }

    /// Reads a map with string keys, `{"name": value, …}`. `text` is the whole text that was parsed.
    pub fn from_map(value: &'t Expr<'t>, text: &str) -> Result<Self, SourceError> {
        let Expr::Map(map) = value else {
            return Err(SourceError::new(
                value.span().start_offset,
                "expected `{\"name\": (…), …}`",
            ));
        };
        let entries = map.entries.iter().map(|entry| {
            let key = range_of(entry.key.span());
            let unquoted = |_| SourceError::new(key.start, "a name is written in double quotes");
            Ok(Entry {
                key: ron::from_str(&text[key.clone()]).map_err(unquoted)?,
                start: key.start,
                value: &entry.value,
                comma: entry.comma.map(|comma| comma.start_offset),
                around_colon: [&entry.pre_colon, &entry.post_colon],
            })
        });
        let entries = entries.collect::<Result<_, _>>()?;
        Ok(Self { type_name: None, entries, close: value.span().end_offset - 1 })
    }
}

impl<'t> Entry<'t> {
    /// The error for an entry whose key is none of the `known` ones. The message shows `prefix` before the key, and
    /// suggests a known key if this one looks like a typo.
    pub fn unknown_key_error<'a>(
        &self,
        prefix: &str,
        known: impl Iterator<Item = &'a str> + Clone,
    ) -> SourceError {
        let advice = match did_you_mean(&self.key, known.clone()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("expected one of {}", Vec::from_iter(known).join(", ")),
        };
        SourceError::new(self.start, format!("unknown field `{prefix}{}`: {advice}", self.key))
    }

    /// The comments between the entry's key and its value.
    pub fn comments_before_value(&self) -> Vec<&'t Comment<'t>> {
        self.around_colon.into_iter().flat_map(|trivia| &trivia.comments).collect()
    }
}
