//! Tuning files and the inspector.

mod edits;
pub mod files;
pub mod inspector;
