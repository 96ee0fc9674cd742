//! Where a file's names, fields, values and comments are. Values are read from the text itself.

use std::{collections::HashSet, ops::Range};

use ron2::{
    Span,
    ast::{self, Comment, Document, Expr, StructBody, StructField, Trivia, TupleElement},
};

use crate::{Fault, hints::slip_at, nearest};

/// A pair of brackets, and what is named between them.
pub struct Block<'t> {
    /// The type's name before the bracket.
    pub type_name: Option<&'t str>,
    /// In their order.
    pub entries: Vec<Entry<'t>>,
    /// Where the closing bracket is.
    pub close: usize,
}

/// `key: value,`
pub struct Entry<'t> {
    /// Without quotes.
    pub key: String,
    /// Where the key begins.
    pub start: usize,
    /// Its value.
    pub value: &'t Expr<'t>,
    /// Where the comma after it is.
    pub comma: Option<usize>,
    round_colon: [&'t Trivia<'t>; 2],
}

/// Hands `read` the tree of `text`, which has no value if it is blank.
pub fn with_tree<T>(
    text: &str,
    read: impl FnOnce(&Document) -> Result<T, Fault>,
) -> Result<T, Fault> {
    let masked = masked(text);
    let tree = ast::parse_document(&masked).map_err(|error| {
        let at = error.span().start_offset;
        Fault::new(at, slip_at(text, at).unwrap_or_else(|| error.kind().to_string()))
    })?;
    read(&tree)
}

/// RON allows `.5` and `5.`, and editors may write a byte-order mark or end a line with a bare CR. This
/// parser takes none of them, so it gets a text that has other bytes in their places.
fn masked(text: &str) -> String {
    let is_digit = |at: Option<usize>| {
        at.and_then(|at| text.as_bytes().get(at)).is_some_and(u8::is_ascii_digit)
    };
    let text_start = text.len() - text.trim_start_matches('\u{feff}').len();
    let mut masked = String::with_capacity(text.len());
    for (at, found) in text.char_indices() {
        match found {
            '\u{feff}' if at < text_start => masked += "   ",
            '\r' if !text[at..].starts_with("\r\n") => masked.push('\n'),
            '.' if is_digit(at.checked_sub(1)) != is_digit(Some(at + 1)) => masked.push('0'),
            _ => masked.push(found),
        }
    }
    masked
}

/// The bytes of the text that a span covers.
pub fn range_of(span: &Span) -> Range<usize> {
    span.start_offset..span.end_offset
}

impl<'t> Block<'t> {
    /// The fault of each key that it has had before.
    pub fn repeats(&self) -> impl Iterator<Item = Fault> {
        let mut seen = HashSet::new();
        let repeated = self.entries.iter().filter(move |entry| !seen.insert(&entry.key));
        repeated.map(|entry| Fault::new(entry.start, format!("`{}` is given twice", entry.key)))
    }

    /// Reads `(field: value, …)`, with or without a type's name before it.
    pub fn of_fields(value: &'t Expr<'t>) -> Result<Self, Fault> {
        let refusal = || Fault::new(value.span().start_offset, "expected `(field: value, …)`");
        let (type_name, fields): (_, &[StructField]) = match value {
            Expr::Unit(_) => (None, &[]),
            Expr::AnonStruct(bare) => (None, &bare.fields),
            Expr::Struct(named) => match &named.body {
                Some(StructBody::Fields(body)) => (Some(&*named.name.name), &body.fields),
                Some(StructBody::Tuple(body)) if body.elements.is_empty() => {
                    (Some(&*named.name.name), &[])
                }
                _ => return Err(refusal()),
            },
            _ => return Err(refusal()),
        };
        let entries = fields.iter().map(|field| Entry {
            key: field.name.name.trim_start_matches("r#").to_owned(),
            start: field.name.span.start_offset,
            value: &field.value,
            comma: field.comma.map(|comma| comma.start_offset),
            round_colon: [&field.pre_colon, &field.post_colon],
        });
        Ok(Self { type_name, entries: entries.collect(), close: value.span().end_offset - 1 })
    }

    /// Reads `{"name": value, …}`.
    pub fn of_names(value: &'t Expr<'t>, text: &str) -> Result<Self, Fault> {
        let Expr::Map(map) = value else {
            return Err(Fault::new(value.span().start_offset, "expected `{\"name\": (…), …}`"));
        };
        let entries = map.entries.iter().map(|entry| {
            let key = range_of(entry.key.span());
            let unquoted = |_| Fault::new(key.start, "a name is written in double quotes");
            Ok(Entry {
                key: ron::from_str(&text[key.clone()]).map_err(unquoted)?,
                start: key.start,
                value: &entry.value,
                comma: entry.comma.map(|comma| comma.start_offset),
                round_colon: [&entry.pre_colon, &entry.post_colon],
            })
        });
        let entries = entries.collect::<Result<_, _>>()?;
        Ok(Self { type_name: None, entries, close: value.span().end_offset - 1 })
    }
}

impl<'t> Entry<'t> {
    /// The fault of a key that is none of the `known` ones. `prefix` is shown before it.
    pub fn unknown<'a>(&self, prefix: &str, known: impl Iterator<Item = &'a str> + Clone) -> Fault {
        let advice = match nearest(&self.key, known.clone()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("expected one of {}", Vec::from_iter(known).join(", ")),
        };
        Fault::new(self.start, format!("unknown field `{prefix}{}`: {advice}", self.key))
    }

    /// The comments between its key and its value.
    pub fn comments_before_value(&self) -> Vec<&'t Comment<'t>> {
        self.round_colon.into_iter().flat_map(|trivia| &trivia.comments).collect()
    }
}

/// The comments inside a value, in order.
pub fn comments_in<'t>(value: &'t Expr<'t>) -> Vec<&'t Comment<'t>> {
    type Parts<'t> = (Vec<&'t Trivia<'t>>, Vec<&'t Expr<'t>>);
    fn of_fields<'t>(ends: [&'t Trivia<'t>; 2], all: &'t [StructField<'t>]) -> Parts<'t> {
        let gaps =
            all.iter().flat_map(|it| [&it.leading, &it.pre_colon, &it.post_colon, &it.trailing]);
        (gaps.chain(ends).collect(), all.iter().map(|it| &it.value).collect())
    }
    fn of_elements<'t>(ends: [&'t Trivia<'t>; 2], all: &'t [TupleElement<'t>]) -> Parts<'t> {
        let gaps = all.iter().flat_map(|it| [&it.leading, &it.trailing]);
        (gaps.chain(ends).collect(), all.iter().map(|it| &it.expr).collect())
    }
    let (gaps, inner): Parts = match value {
        Expr::AnonStruct(it) => of_fields([&it.leading, &it.trailing], &it.fields),
        Expr::Tuple(it) => of_elements([&it.leading, &it.trailing], &it.elements),
        Expr::Struct(named) => match &named.body {
            Some(StructBody::Fields(it)) => of_fields([&it.leading, &it.trailing], &it.fields),
            Some(StructBody::Tuple(it)) => of_elements([&it.leading, &it.trailing], &it.elements),
            None => Parts::default(),
        },
        Expr::Seq(list) => {
            let gaps = list.items.iter().flat_map(|it| [&it.leading, &it.trailing]);
            let items = list.items.iter().map(|it| &it.expr);
            (gaps.chain([&list.leading, &list.trailing]).collect(), items.collect())
        }
        Expr::Map(map) => {
            let all = map.entries.iter();
            let gaps =
                all.flat_map(|it| [&it.leading, &it.pre_colon, &it.post_colon, &it.trailing]);
            let values = map.entries.iter().flat_map(|it| [&it.key, &it.value]);
            (gaps.chain([&map.leading, &map.trailing]).collect(), values.collect())
        }
        Expr::Option(option) => (option.value.as_ref())
            .map_or_else(Parts::default, |it| (vec![&it.leading, &it.trailing], vec![&it.expr])),
        _ => Parts::default(),
    };
    let own = gaps.into_iter().flat_map(|gap| &gap.comments);
    let mut all: Vec<_> = own.chain(inner.into_iter().flat_map(comments_in)).collect();
    all.sort_by_key(|comment| comment.span.start_offset);
    all
}
