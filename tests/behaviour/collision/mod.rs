//! Collision queries, and what the library assumes of avian.

mod avian_contacts;
mod caches;
mod disabled;
mod interpolation;
mod origin_shift;
mod plain_avian;
mod shapes;
mod solver_bypass;
