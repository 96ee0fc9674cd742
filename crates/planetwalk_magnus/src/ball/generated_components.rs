//! Distinguishes the avian components that were generated for a ball from those that the game inserted.

use avian3d::prelude::*;
use bevy::prelude::*;

/// The values that were last generated from a ball's settings. A component with any other value came from the game,
/// and is never overwritten.
#[derive(Component, Clone, Default)]
pub(crate) struct GeneratedComponents {
    /// The radius of the generated sphere collider.
    pub radius: Option<f32>,
    pub mass: Option<Mass>,
    pub inertia: Option<AngularInertia>,
    pub restitution: Option<Restitution>,
    pub friction: Option<Friction>,
}
