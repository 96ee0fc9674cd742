//! What touches avian's internals.

mod boxes;
mod constraints;

pub use boxes::{ColliderBoxes, HandEdits};
pub(crate) use boxes::{StaticRevision, box_in};
pub use constraints::{SolverContact, SolverContacts};
