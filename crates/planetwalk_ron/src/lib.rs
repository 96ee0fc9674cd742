//! Reads RON files that people edit by hand, and explains their mistakes with a line, a column and a hint.
//!
//! - `file` reads a file as UTF-8 text, within a size limit.
//! - `limits` finds where a text nests too deeply or has too many tokens, before it is parsed.
//! - `syntax` parses the text into a tree that keeps the byte offset of every key and value.
//! - `comments` finds the comments inside a value, so that an edit can keep them.
//! - `hints` recognises common typing mistakes, such as a decimal comma.
//! - `error` turns a byte offset into a line and a column.
//!
//! A game has no need to depend on this crate, which may change in any release.

mod comments;
mod error;
mod file;
mod hints;
mod limits;
mod syntax;

pub use comments::comments_in;
pub use error::{Location, SourceError};
pub use file::{SizeLimit, decode, read_text};
pub use hints::hint_for_value;
pub use planetwalk_core::spelling::did_you_mean;
pub use ron2::ast::{Comment, CommentKind, Expr};
pub use syntax::{Block, Entry, range_of, with_tree};
