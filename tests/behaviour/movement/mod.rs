//! The character controller.

mod collisions;
mod controls;
mod custom_moves;
pub mod devices;
mod gait;
mod game_edits;
mod ground;
mod jumping;
mod laps;
pub mod lean;
mod modes;
mod open_ground;
pub mod platforms;
mod random_levels;
mod random_play;
mod ranges;
mod root_motion;
mod saves;
mod shapes;
mod speed;
mod squeezing;
mod steps;
mod suspension;
mod turning;
mod walker_query;
mod weight;
mod worlds;
