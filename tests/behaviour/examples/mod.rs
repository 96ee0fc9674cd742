//! The examples, played without a window.

mod demo;
mod solar_system;
