//! The reasons for which a bake can fail.

use bevy::prelude::*;
use planetwalk_core::SettingError;

use crate::NavShape;

/// Why [`NavGraph::bake`](crate::NavGraph::bake) could not bake a navigation graph.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum NavBakeError {
    /// The entity has no [`NavArea`](crate::NavArea), or doesn't exist.
    #[error("The entity has no `NavArea`")]
    MissingArea {
        /// The entity that was to be baked.
        entity: Entity,
    },
    /// The world lacks the resources that [`NavigationPlugin`](crate::NavigationPlugin) sets up.
    #[error("The app has no `NavigationPlugin`")]
    MissingPlugin,
    /// A dimension of the area's shape is zero, negative or not finite.
    #[error("The `NavArea` needs a size above zero, and a finite pose")]
    InvalidShape {
        /// The area's shape, with its entity's scale applied.
        shape: NavShape,
    },
    /// The position, rotation or scale of the area's entity in the world is not finite.
    #[error("The `NavArea` needs a size above zero, and a finite pose")]
    NonFinitePose,
    /// The area is too wide for the radius of its walker.
    #[error("The `NavArea` is {width:.0} m across, and for its walker the limit is {limit:.0} m")]
    TooWide {
        /// The area's longest side or its diameter, in metres.
        width: f32,
        /// The greatest width allowed for the area's walker, in metres.
        limit: f32,
    },
    /// The area contains too much ground for one graph.
    #[error("The `NavArea` holds ground for more than {limit} nodes, which is the limit")]
    TooManyNodes {
        /// The most nodes that a graph may have.
        limit: usize,
    },
}

impl NavBakeError {
    /// Converts this to an error about the `NavArea::shape` setting, for the log. The logged warning already names
    /// the component, so the words "The `NavArea`" are removed from the message.
    pub(super) fn to_setting_error(&self) -> SettingError {
        SettingError::new("shape", self.to_string().trim_start_matches("The `NavArea` "))
    }
}
