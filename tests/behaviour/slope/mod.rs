//! Slope alignment.

mod alignment;
mod wall_avoidance;
