//! Slope alignment.

mod alignment;
