//! What can go wrong with a tuning file.

use std::{
    error::Error,
    fmt,
    path::{Path, PathBuf},
};

/// Why a tuning file was not loaded or saved, or a setting was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TuningError {
    /// The file.
    pub path: PathBuf,
    /// The line and the column in it, counted from 1, if the fault has a place.
    pub place: Option<(usize, usize)>,
    /// What is wrong.
    pub cause: String,
}

impl TuningError {
    pub(crate) fn new(path: &Path, cause: impl ToString) -> Self {
        Self { path: path.to_owned(), place: None, cause: cause.to_string() }
    }
}

impl fmt::Display for TuningError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.path.display())?;
        if let Some((line, column)) = self.place {
            write!(formatter, ":{line}:{column}")?;
        }
        write!(formatter, ": {}", self.cause)
    }
}

impl Error for TuningError {}
