//! Terrain, props, rigs, sounds and a screenshot tour for the examples of `bevy_planetwalk`.
//! Everything is generated, so they need no asset files.

#[cfg(feature = "window")]
pub mod halo;
mod lettering;
mod model;
pub mod palette;
pub mod props;
#[cfg(feature = "window")]
pub mod rigs;
#[cfg(feature = "window")]
mod screen;
#[cfg(feature = "window")]
pub mod sky;
#[cfg(feature = "window")]
pub mod sounds;
mod terrain;
#[cfg(feature = "window")]
pub mod tour;
#[cfg(feature = "window")]
pub mod water;
#[cfg(feature = "window")]
mod workshop;

pub use model::{Model, at};
#[cfg(feature = "window")]
pub use screen::explain_missing_screen;
pub use terrain::Terrain;
#[cfg(feature = "window")]
pub use workshop::{Looks, SceneryPlugin, Workshop};
