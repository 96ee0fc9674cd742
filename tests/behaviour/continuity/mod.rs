//! Shifts of the origin, saves, rollbacks and time skips, none of which may change what happens.

mod disturbances;
mod floating_origin;
mod riders;
mod saves;
mod scene;
mod skips;
