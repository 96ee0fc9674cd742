//! The inspector's own settings.

use bevy::prelude::*;

/// What the inspector shows.
#[derive(Resource, Clone, Debug, PartialEq)]
pub struct Inspector {
    /// Whether the panel is open. Default: false.
    pub open: bool,
    /// The key that opens and closes it. Default: F1.
    pub key: Option<KeyCode>,
    /// Whether the plots are shown with it. Default: true.
    pub plots: bool,
}

impl Default for Inspector {
    fn default() -> Self {
        Self { open: false, key: Some(KeyCode::F1), plots: true }
    }
}
