//! What can go wrong with a tuning file.

use std::{
    error::Error,
    fmt,
    path::{Path, PathBuf},
};

use planetwalk_ron::{Fault, Place};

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

    pub(crate) fn of(fault: Fault, path: &Path, text: &str) -> Self {
        let Place { line, column, shown } = fault.place(text);
        Self { place: Some((line, column)), line: shown, ..Self::new(path, fault.cause) }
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
