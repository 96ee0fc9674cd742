//! An error at a byte offset in a file's text, and its line and column.

/// How many characters of a long line are quoted on each side of an error.
const EXCERPT_CHARS: usize = 60;

/// An error at a byte offset in a file's text.
pub struct SourceError {
    /// The offset in bytes from the start of the text.
    pub offset: usize,
    /// The message, which says what is wrong.
    pub cause: String,
}

/// The position of a [`SourceError`] as a text editor shows it.
pub struct Location {
    /// The line number, counted from 1.
    pub line: usize,
    /// The column in characters, counted from 1.
    pub column: usize,
    /// The text around the error, or `None` if the line is blank.
    pub excerpt: Option<String>,
}

impl SourceError {
    /// An error at the byte offset `offset`.
    pub fn new(offset: usize, cause: impl ToString) -> Self {
        Self { offset, cause: cause.to_string() }
    }

    /// Finds the error's line and column. `text` must be the text that the error was found in.
    pub fn location(&self, text: &str) -> Location {
        let (before, after) = split_line_at(text, self.offset);
        let column = before.chars().count();
        let excerpt = before
            .chars()
            .skip(column.saturating_sub(EXCERPT_CHARS))
            .chain(after.chars().take(EXCERPT_CHARS));
        let excerpt: String = excerpt.map(|it| if it.is_control() { ' ' } else { it }).collect();
        Location {
            line: text[..text.floor_char_boundary(self.offset)].matches('\n').count() + 1,
            column: column + 1,
            excerpt: Some(excerpt.trim_ascii().to_owned()).filter(|excerpt| !excerpt.is_empty()),
        }
    }
}

/// Splits the line that contains the byte `offset` into the part before that byte and the rest. A byte-order mark is
/// left out.
pub(crate) fn split_line_at(text: &str, offset: usize) -> (&str, &str) {
    let (before, after) = text.split_at(text.floor_char_boundary(offset));
    let before = before.rsplit('\n').next().unwrap_or_default();
    (before.trim_start_matches('\u{feff}'), after.lines().next().unwrap_or_default())
}
