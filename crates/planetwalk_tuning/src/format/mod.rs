//! The text format of a tuning file.
//!
//! - `parse` reads a whole file into values, with errors and warnings that have a line and a column.
//! - `values` deserialises, validates and serialises the value of one setting, through reflection.
//! - `edit` changes values in an existing file, and keeps its comments and its layout.
//! - `template` writes the text of a new file.

pub(crate) mod edit;
pub(crate) mod parse;
pub(crate) mod template;
pub(crate) mod values;
