//! Changes values in the text of a tuning file, and leaves every other byte as it is.
//!
//! 1. Parse the text into a tree with byte offsets.
//! 2. Walk the tree and the sorted changes together. Each change replaces a value, removes an entry, or adds an entry
//!    at the end of its block. Record each as a patch: a byte range and its new text. Comments inside replaced or
//!    removed text are kept.
//! 3. Sort the patches, and copy the text with the patches spliced in.

use std::{collections::HashMap, ops::Range};

use planetwalk_ron::{
    Block, Comment, CommentKind, Entry, SourceError, comments_in, range_of, with_tree,
};

const INDENT: &str = "    ";
/// A new entry that is longer than this many bytes on one line is written with a line for each field.
const LINE_WIDTH: usize = 80;
/// The nesting depth of the `settings` map, whose keys are quoted names. Every other level is a struct.
const NAMES_DEPTH: usize = 1;

/// A change to one setting.
pub(crate) struct Change<'a> {
    /// The keys that lead to the setting: `settings`, the name, the settings type, and the fields within that type.
    pub path: Vec<&'a str>,
    /// The new value as RON, or `None` to remove the setting.
    pub value: Option<String>,
}

/// Returns `text` with the `changes` made, which must be sorted by their paths.
pub(crate) fn apply(text: &str, changes: &[Change]) -> Result<String, SourceError> {
    let line_ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut editor = Editor { text, line_ending, patches: Vec::new() };
    with_tree(text, |tree| match &tree.value {
        Some(root) => editor.edit(&Block::from_struct(root)?, &Vec::from_iter(changes), 0),
        None => Err(SourceError::new(0, "the file is blank")),
    })?;
    editor.patches.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut edited, mut copied) = (String::with_capacity(text.len()), 0);
    for (range, new) in editor.patches {
        edited.extend([&text[copied..range.start.max(copied)], &new]);
        copied = range.end.max(copied);
    }
    Ok(edited + &text[copied..])
}

/// Collects the patches for one text.
struct Editor<'a> {
    text: &'a str,
    /// The file's own line ending, which new lines use too.
    line_ending: &'a str,
    /// Byte ranges of `text`, each with its replacement.
    patches: Vec<(Range<usize>, String)>,
}

impl Editor<'_> {
    /// Records the patches for `block`, whose keys are at index `depth` of each change's path.
    fn edit(
        &mut self,
        block: &Block,
        changes: &[&Change],
        depth: usize,
    ) -> Result<(), SourceError> {
        let entries: HashMap<_, _> = block.entries.iter().map(|it| (it.key.as_str(), it)).collect();
        let (mut added, mut last_without_comma) =
            (Vec::new(), block.entries.last().filter(|it| it.comma.is_none()));
        for group in group_by_key(changes, depth) {
            match (entries.get(group[0].path[depth]), &group[0].value) {
                (None, _) => added.extend(group.iter().filter(|change| change.value.is_some())),
                (Some(entry), _) if group[0].path.len() > depth + 1 => {
                    let inner = match depth + 1 {
                        NAMES_DEPTH => Block::from_map(entry.value, self.text)?,
                        _ => Block::from_struct(entry.value)?,
                    };
                    self.edit(&inner, group, depth + 1)?;
                }
                (Some(entry), Some(value)) => {
                    let kept = self.preserved_comments(comments_in(entry.value), entry);
                    self.patches.push((range_of(entry.value.span()), kept + value));
                }
                (Some(entry), None) => {
                    last_without_comma =
                        last_without_comma.filter(|last| last.start != entry.start);
                    self.remove(entry);
                }
            }
        }
        if !added.is_empty() {
            // The block's last entry needs a comma before anything can follow it.
            let end = last_without_comma.map(|last| last.value.span().end_offset);
            self.patches.extend(end.map(|end| (end..end, ",".to_owned())));
            self.add(block, &added, depth);
        }
        Ok(())
    }

    /// The indentation before the byte `offset`, or `None` if anything else precedes that byte on its line.
    fn indent_at(&self, offset: usize) -> Option<&str> {
        let before = self.text[..offset].trim_end_matches([' ', '\t']);
        before.ends_with('\n').then(|| &self.text[before.len()..offset])
    }

    /// The text of comments that must survive an edit of `entry`. Each is followed by a space or a line break, so that
    /// code can come next.
    fn preserved_comments(&self, comments: Vec<&Comment>, entry: &Entry) -> String {
        let next_line = [self.line_ending, self.indent_at(entry.start).unwrap_or(INDENT)].concat();
        let pieces = comments.into_iter().flat_map(|comment| {
            let gap = if comment.kind == CommentKind::Line { &next_line } else { " " };
            [self.text[range_of(&comment.span)].trim_end(), gap]
        });
        pieces.collect()
    }

    /// Removes an entry and its comma, but keeps its comments. A line that would be left empty is removed too.
    fn remove(&mut self, entry: &Entry) {
        let kept = self.preserved_comments(
            [entry.comments_before_value(), comments_in(entry.value)].concat(),
            entry,
        );
        let mut range = entry.start..entry.value.span().end_offset;
        match entry.comma {
            Some(comma) if comma == range.end => range.end += 1,
            Some(comma) => self.patches.push((comma..comma + 1, String::new())),
            None => {}
        }
        let rest = self.text[range.end..].trim_start_matches([' ', '\t']);
        range.end = self.text.len() - rest.len();
        if let Some(indent) = self.indent_at(range.start)
            && kept.is_empty()
            && rest.starts_with(self.line_ending)
        {
            range = range.start - indent.len()..range.end + self.line_ending.len();
        }
        self.patches.push((range, kept));
    }

    /// Appends new entries to `block`. They get lines of their own if the closing bracket is on its own line.
    fn add(&mut self, block: &Block, changes: &[&Change], depth: usize) {
        let patch = match self.indent_at(block.close) {
            Some(outer) => {
                let entry_indent =
                    block.entries.first().and_then(|first| self.indent_at(first.start));
                let indent = entry_indent.map_or([outer, INDENT].concat(), str::to_owned);
                let offset = block.close - outer.len();
                (offset..offset, self.format_multiline(changes, depth, &indent))
            }
            None => {
                let gap =
                    if self.text[..block.close].ends_with(['(', '{', ' ']) { "" } else { " " };
                (block.close..block.close, gap.to_owned() + &format_inline(changes, depth))
            }
        };
        self.patches.push(patch);
    }

    /// Formats new entries, each on its own line, or on several if it is long.
    fn format_multiline(&self, changes: &[&Change], depth: usize, indent: &str) -> String {
        let (mut lines, end) = (String::new(), self.line_ending);
        for group in group_by_key(changes, depth) {
            let inline = format_inline(group, depth);
            lines += &if inline.len() <= LINE_WIDTH || group[0].path.len() == depth + 1 {
                format!("{indent}{inline},{end}")
            } else {
                let inner = self.format_multiline(group, depth + 1, &[indent, INDENT].concat());
                let (key, [open, close]) = (key_text(group[0], depth), brackets(depth + 1));
                format!("{indent}{key}: {open}{end}{inner}{indent}{close},{end}")
            };
        }
        lines
    }
}

/// Splits sorted changes into runs that have the same key at `depth`.
fn group_by_key<'c, 'a>(
    changes: &'c [&'a Change<'a>],
    depth: usize,
) -> impl Iterator<Item = &'c [&'a Change<'a>]> {
    changes.chunk_by(move |a, b| a.path[depth] == b.path[depth])
}

/// Formats new entries on a single line.
fn format_inline(changes: &[&Change], depth: usize) -> String {
    let entries = group_by_key(changes, depth).map(|group| {
        let (key, [open, close]) = (key_text(group[0], depth), brackets(depth + 1));
        match &group[0].value {
            Some(value) if group[0].path.len() == depth + 1 => format!("{key}: {value}"),
            _ => format!("{key}: {open}{}{close}", format_inline(group, depth + 1)),
        }
    });
    Vec::from_iter(entries).join(", ")
}

fn key_text(change: &Change, depth: usize) -> String {
    let key = change.path[depth];
    if depth == NAMES_DEPTH { quoted(key) } else { key.to_owned() }
}

fn brackets(depth: usize) -> [char; 2] {
    if depth == NAMES_DEPTH { ['{', '}'] } else { ['(', ')'] }
}

/// A name as a RON string literal.
pub(crate) fn quoted(name: &str) -> String {
    // Writing a string can't fail.
    ron::to_string(name).unwrap_or_default()
}
