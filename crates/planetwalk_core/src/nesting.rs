//! The limit on nesting that all files share.
//!
//! Parsers recurse, so without a limit a file of nothing but opening brackets takes all of the stack or of the memory.

/// How deep the brackets of a RON or JSON file may nest, and the values in a save.
pub const MAX_NESTING: usize = 64;

/// The message for a file that is nested deeper than [`MAX_NESTING`].
pub fn too_deep() -> String {
    format!("values nest deeper than the limit of {MAX_NESTING}")
}
