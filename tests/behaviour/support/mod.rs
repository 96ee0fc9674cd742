//! Helpers that tests of every subject share.

pub mod harness;
pub mod mutator;
pub mod pose_trace;
pub mod scenes;
mod sweep;
