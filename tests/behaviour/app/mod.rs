//! The plugins together: their order, bad input, and rollback.

mod bad_components;
pub mod bad_input;
mod plugins;
mod rollback;
