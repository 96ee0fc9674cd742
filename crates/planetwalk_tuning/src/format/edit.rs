//! Changes values in a file's text, and leaves every other byte as it is.

use std::{collections::HashMap, ops::Range};

use planetwalk_ron::{Block, Comment, CommentKind, Entry, Fault, comments_in, range_of, with_tree};

const INDENT: &str = "    ";
/// New settings that are longer than this on one line get a line each.
const LINE_WIDTH: usize = 80;
/// The depth of `settings`, whose keys are names.
const NAMES: usize = 1;

/// One setting's new text, or `None` to take it out.
pub(crate) struct Change<'a> {
    /// `settings`, the name, the kind, and the fields within that.
    pub path: Vec<&'a str>,
    pub value: Option<String>,
}

/// `changes` must be sorted by their paths.
pub(crate) fn apply(text: &str, changes: &[Change]) -> Result<String, Fault> {
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut editor = Editor { text, line_end, patches: Vec::new() };
    with_tree(text, |tree| match &tree.value {
        Some(root) => editor.edit(&Block::of_fields(root)?, &Vec::from_iter(changes), 0),
        None => Err(Fault::new(0, "the file is blank")),
    })?;
    editor.patches.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut edited, mut copied) = (String::with_capacity(text.len()), 0);
    for (range, new) in editor.patches {
        edited.extend([&text[copied..range.start.max(copied)], &new]);
        copied = range.end.max(copied);
    }
    Ok(edited + &text[copied..])
}

struct Editor<'a> {
    text: &'a str,
    line_end: &'a str,
    patches: Vec<(Range<usize>, String)>,
}

impl Editor<'_> {
    fn edit(&mut self, block: &Block, changes: &[&Change], depth: usize) -> Result<(), Fault> {
        let entries: HashMap<_, _> = block.entries.iter().map(|it| (it.key.as_str(), it)).collect();
        let (mut added, mut open_end) =
            (Vec::new(), block.entries.last().filter(|it| it.comma.is_none()));
        for under in by_key(changes, depth) {
            match (entries.get(under[0].path[depth]), &under[0].value) {
                (None, _) => added.extend(under.iter().filter(|change| change.value.is_some())),
                (Some(entry), _) if under[0].path.len() > depth + 1 => {
                    let inner = match depth + 1 {
                        NAMES => Block::of_names(entry.value, self.text)?,
                        _ => Block::of_fields(entry.value)?,
                    };
                    self.edit(&inner, under, depth + 1)?;
                }
                (Some(entry), Some(value)) => {
                    let kept = self.kept(comments_in(entry.value), entry);
                    self.patches.push((range_of(entry.value.span()), kept + value));
                }
                (Some(entry), None) => {
                    open_end = open_end.filter(|last| last.start != entry.start);
                    self.remove(entry);
                }
            }
        }
        if !added.is_empty() {
            let end = open_end.map(|last| last.value.span().end_offset);
            self.patches.extend(end.map(|end| (end..end, ",".to_owned())));
            self.add(block, &added, depth);
        }
        Ok(())
    }

    /// The space before a byte, if there is nothing else before it on its line.
    fn indent_at(&self, at: usize) -> Option<&str> {
        let before = self.text[..at].trim_end_matches([' ', '\t']);
        before.ends_with('\n').then(|| &self.text[before.len()..at])
    }

    /// Comments whose place goes, ready to stand before something else.
    fn kept(&self, comments: Vec<&Comment>, entry: &Entry) -> String {
        let next_line = [self.line_end, self.indent_at(entry.start).unwrap_or(INDENT)].concat();
        let with_space = comments.into_iter().flat_map(|comment| {
            let gap = if comment.kind == CommentKind::Line { &next_line } else { " " };
            [self.text[range_of(&comment.span)].trim_end(), gap]
        });
        with_space.collect()
    }

    fn remove(&mut self, entry: &Entry) {
        let kept =
            self.kept([entry.comments_before_value(), comments_in(entry.value)].concat(), entry);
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
            && rest.starts_with(self.line_end)
        {
            range = range.start - indent.len()..range.end + self.line_end.len();
        }
        self.patches.push((range, kept));
    }

    /// At the end of the block: on lines of their own, if its closing bracket has one.
    fn add(&mut self, block: &Block, changes: &[&Change], depth: usize) {
        let patch = match self.indent_at(block.close) {
            Some(outer) => {
                let own = block.entries.first().and_then(|first| self.indent_at(first.start));
                let indent = own.map_or([outer, INDENT].concat(), str::to_owned);
                let at = block.close - outer.len();
                (at..at, self.as_lines(changes, depth, &indent))
            }
            None => {
                let gap =
                    if self.text[..block.close].ends_with(['(', '{', ' ']) { "" } else { " " };
                (block.close..block.close, gap.to_owned() + &in_one_line(changes, depth))
            }
        };
        self.patches.push(patch);
    }

    fn as_lines(&self, changes: &[&Change], depth: usize, indent: &str) -> String {
        let (mut lines, end) = (String::new(), self.line_end);
        for under in by_key(changes, depth) {
            let short = in_one_line(under, depth);
            lines += &if short.len() <= LINE_WIDTH || under[0].path.len() == depth + 1 {
                format!("{indent}{short},{end}")
            } else {
                let inner = self.as_lines(under, depth + 1, &[indent, INDENT].concat());
                let (key, [open, close]) = (key_text(under[0], depth), brackets(depth + 1));
                format!("{indent}{key}: {open}{end}{inner}{indent}{close},{end}")
            };
        }
        lines
    }
}

fn by_key<'c, 'a>(
    changes: &'c [&'a Change<'a>],
    depth: usize,
) -> impl Iterator<Item = &'c [&'a Change<'a>]> {
    changes.chunk_by(move |a, b| a.path[depth] == b.path[depth])
}

fn in_one_line(changes: &[&Change], depth: usize) -> String {
    let entries = by_key(changes, depth).map(|under| {
        let (key, [open, close]) = (key_text(under[0], depth), brackets(depth + 1));
        match &under[0].value {
            Some(value) if under[0].path.len() == depth + 1 => format!("{key}: {value}"),
            _ => format!("{key}: {open}{}{close}", in_one_line(under, depth + 1)),
        }
    });
    Vec::from_iter(entries).join(", ")
}

fn key_text(change: &Change, depth: usize) -> String {
    let key = change.path[depth];
    if depth == NAMES { quoted(key) } else { key.to_owned() }
}

fn brackets(depth: usize) -> [char; 2] {
    if depth == NAMES { ['{', '}'] } else { ['(', ')'] }
}

/// A name as a file has it.
pub(crate) fn quoted(name: &str) -> String {
    // Writing a string can't fail.
    ron::to_string(name).unwrap_or_default()
}
