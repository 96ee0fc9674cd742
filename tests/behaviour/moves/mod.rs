//! The built-in moves, water and one-way platforms.

mod buoyancy;
mod climbing;
mod curves;
mod jetpack;
mod mantling;
mod mixed;
mod one_way;
mod swimming;
mod wall_jumps;
mod wall_walking;
