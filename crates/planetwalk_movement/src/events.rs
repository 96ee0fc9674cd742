//! What happens to a walker.

use bevy::prelude::*;
use planetwalk_core::SurfaceHit;

/// Triggered on a walker when it jumps.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Jumped {
    /// The walker.
    pub entity: Entity,
    /// Its speed along up as it leaves, in m/s.
    pub speed: f32,
}

/// Triggered on a walker when it comes down on ground that it can stand on.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// # let mut app = App::new();
/// app.add_observer(|landed: On<Landed>, mut commands: Commands| {
///     if landed.impact_speed > 20.0 {
///         commands.entity(landed.entity).despawn();
///     }
/// });
/// ```
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Landed {
    /// The walker.
    pub entity: Entity,
    /// Its speed into the ground and relative to it, in m/s.
    pub impact_speed: f32,
    /// Where it landed.
    pub ground: SurfaceHit,
}
