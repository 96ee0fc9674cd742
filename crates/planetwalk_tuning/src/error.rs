//! The error type for tuning files and tuned settings.

use std::path::{Path, PathBuf};

use planetwalk_ron::{Location, SourceError};

/// Why a tuning file was not loaded or saved, or a setting was refused or has no effect.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{}: {cause}{}", .path.display(), position_suffix(.place), line_suffix(.line))]
#[non_exhaustive]
pub struct TuningError {
    /// The path of the tuning file.
    pub path: PathBuf,
    /// The line and the column of the error, both counted from 1, if the error is at one position in the file.
    pub place: Option<(usize, usize)>,
    /// The text of the line that has the error, shortened if it is long.
    pub line: Option<String>,
    /// The message, which says what is wrong.
    pub cause: String,
}

impl TuningError {
    /// An error that has no position in the file.
    pub(crate) fn new(path: &Path, cause: impl ToString) -> Self {
        Self { path: path.to_owned(), place: None, line: None, cause: cause.to_string() }
    }

    /// Finds the line and the column of `error` in `text`, which is the content of the file at `path`.
    pub(crate) fn located(error: SourceError, path: &Path, text: &str) -> Self {
        let Location { line, column, excerpt } = error.location(text);
        Self { place: Some((line, column)), line: excerpt, ..Self::new(path, error.cause) }
    }
}

fn position_suffix(position: &Option<(usize, usize)>) -> String {
    position.map(|(line, column)| format!(":{line}:{column}")).unwrap_or_default()
}

fn line_suffix(line: &Option<String>) -> String {
    line.as_ref().map(|line| format!(", in `{line}`")).unwrap_or_default()
}
