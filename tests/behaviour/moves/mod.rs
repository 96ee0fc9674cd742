//! The built-in moves, water and one-way platforms.

mod buoyancy;
mod carrying;
mod climbing;
mod curves;
mod endings;
mod holds;
mod hulls;
mod jetpack;
mod ladders;
mod mantling;
mod mixed;
mod one_way;
mod swimming;
mod touching_water;
mod wall_jumps;
mod wall_walking;
