//! Orbits on rails. See [`KeplerOrbit`].

pub(crate) mod drive;
pub(crate) mod jumps;
mod kepler;
pub(crate) mod rails;
mod settings;

pub use settings::{KeplerOrbit, OrbitClock};
