//! Turns keyboard, mouse and gamepads into a walker's intent and look. See [`MovementInputPlugin`].
//!
//! - [`action`]: the actions, and their default bindings.
//! - [`read`]: reads the actions in every rendered frame.
//! - [`settings`]: sensitivities and the dead zone.
//! - [`ui_blocking`]: blocks input while a menu is open.
//! - [`click`]: keeps a click on a menu from also counting in the game.
//! - `cursor`: captures and releases the cursor.
//! - `pointer_lock`: follows a browser's pointer lock.
//! - [`plugin`]: puts these in order.

mod action;
mod click;
#[cfg(feature = "cursor")]
mod cursor;
mod plugin;
#[cfg(all(feature = "cursor", any(target_arch = "wasm32", test)))]
mod pointer_lock;
mod read;
mod settings;
mod ui_blocking;

pub use action::WalkAction;
#[cfg(feature = "cursor")]
pub use cursor::CursorCapture;
pub use plugin::{MovementInputPlugin, MovementInputSystems};
pub use settings::InputSettings;
pub use ui_blocking::InputBlocks;
