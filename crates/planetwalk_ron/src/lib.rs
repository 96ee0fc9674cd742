//! Reads RON files that people edit, and explains their slips.
//!
//! A game has no need to depend on this crate, which may change in any release.

mod fault;
mod file;
mod hints;
mod syntax;

pub use fault::{Fault, Place, line_round};
pub use file::{decode, read_text};
pub use hints::slip_in_value;
pub use planetwalk_core::spelling::nearest;
pub use ron2::ast::{Comment, CommentKind, Expr};
pub use syntax::{Block, Entry, comments_in, range_of, with_tree};
