//! What can go wrong with a tuning file.

use std::{
    error::Error,
    fmt,
    path::{Path, PathBuf},
};

/// So many characters are shown on each side of a fault in a long line.
const SHOWN: usize = 60;

/// Why a tuning file was not loaded or saved, or a setting was refused or has no effect.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TuningError {
    /// The file.
    pub path: PathBuf,
    /// The line and the column in it, counted from 1, if the fault has a place.
    pub place: Option<(usize, usize)>,
    /// The text of that line.
    pub line: Option<String>,
    /// What is wrong.
    pub cause: String,
}

impl TuningError {
    pub(crate) fn new(path: &Path, cause: impl ToString) -> Self {
        Self { path: path.to_owned(), place: None, line: None, cause: cause.to_string() }
    }
}

impl fmt::Display for TuningError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.path.display())?;
        if let Some((line, column)) = self.place {
            write!(formatter, ":{line}:{column}")?;
        }
        write!(formatter, ": {}", self.cause)?;
        self.line.iter().try_for_each(|line| write!(formatter, ", in `{line}`"))
    }
}

impl Error for TuningError {}

/// What is wrong at one byte of a file's text.
pub(crate) struct Fault {
    pub at: usize,
    pub cause: String,
}

impl Fault {
    pub fn new(at: usize, cause: impl ToString) -> Self {
        Self { at, cause: cause.to_string() }
    }

    pub fn in_file(self, path: &Path, text: &str) -> TuningError {
        let (before, after) = line_round(text, self.at);
        let column = before.chars().count();
        let shown =
            before.chars().skip(column.saturating_sub(SHOWN)).chain(after.chars().take(SHOWN));
        let shown: String = shown.map(|it| if it.is_control() { ' ' } else { it }).collect();
        let line = text[..text.floor_char_boundary(self.at)].matches('\n').count();
        TuningError {
            place: Some((line + 1, column + 1)),
            line: Some(shown.trim_ascii().to_owned()).filter(|shown| !shown.is_empty()),
            ..TuningError::new(path, self.cause)
        }
    }
}

/// The line that holds a byte: up to that, and from there on.
pub(crate) fn line_round(text: &str, at: usize) -> (&str, &str) {
    let (before, after) = text.split_at(text.floor_char_boundary(at));
    let before = before.rsplit('\n').next().unwrap_or_default();
    (before.trim_start_matches('\u{feff}'), after.lines().next().unwrap_or_default())
}
