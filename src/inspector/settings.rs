//! The inspector's own settings.

use bevy::prelude::*;

/// Controls the inspector's windows: whether they are open, and which key toggles them.
#[derive(Resource, Clone, Debug, PartialEq)]
pub struct Inspector {
    /// Whether the panel is open. Default: false.
    pub open: bool,
    /// The key that opens and closes the panel, or `None` for no key. Default: F1.
    pub key: Option<KeyCode>,
    /// Whether the plots are shown while the panel is open. Default: true.
    pub plots: bool,
}

impl Default for Inspector {
    fn default() -> Self {
        Self { open: false, key: Some(KeyCode::F1), plots: true }
    }
}
