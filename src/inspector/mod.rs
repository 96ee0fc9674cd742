#![doc = needs!("inspector")]
//! An egui panel that edits every setting while the game runs, with plots and debug gizmos.
#![doc = page!("inspector")]

// `window` shows the panel and the plots, and `input_focus` decides whether they or the player get the input.
// `plot_data` records what `plots` draws. `gizmos` and `nav_gizmos` draw into the world.
mod gizmos;
mod input_focus;
#[cfg(feature = "navigation")]
mod nav_gizmos;
mod plot_data;
mod plots;
mod plugin;
mod settings;
mod window;

#[doc = needs!("inspector")]
pub use gizmos::InspectorGizmos;
#[cfg(feature = "navigation")]
#[doc = needs!("inspector", "navigation")]
pub use nav_gizmos::NavGizmos;
#[doc = needs!("inspector")]
pub use plugin::InspectorPlugin;
#[doc = needs!("inspector")]
pub use settings::Inspector;
#[doc = needs!("inspector")]
pub use window::inspector_ui;
