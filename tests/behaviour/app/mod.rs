//! The plugins together: their order, bad input, and rollback.

mod bad_components;
pub mod bad_input;
mod damaged_files;
mod plugins;
mod rollback;
