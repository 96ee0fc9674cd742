//! What the stages of a walker's tick share. The crate's overview says what each stage does.
//!
//! - [`stages`]: the public system sets.
//! - [`report`]: what one stage hands to the next.
//! - [`end`]: the order of a walker's events, and how a game's writes are told from the simulation's.

pub(crate) mod end;
pub(crate) mod report;
pub(crate) mod stages;
