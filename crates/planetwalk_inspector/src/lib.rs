//! An egui panel that edits every registered setting while the game runs.
//!
//! The panel is built by reflection from the settings that other crates register in `planetwalk_core`, so it depends
//! on none of their plugins. Edits go through `Tuning`, which checks them and can save them to a file. Games use
//! `InspectorPlugin` from `bevy_planetwalk`, which adds the window, the plots and the gizmos.
//!
//! | File | Job |
//! |---|---|
//! | `panel` | The layout: the Save bar, the sections, and a row for each setting |
//! | `widgets` | The editor for one reflected value |
//! | `number_format` | The unit and the slider range of a number |
//! | `tooltip` | Turns a doc comment into a tooltip |
//! | `egui_camera` | Keeps egui on an active camera |

mod egui_camera;
mod number_format;
mod panel;
mod plugin;
mod tooltip;
mod widgets;

pub use panel::Panel;
pub use plugin::PanelPlugin;
