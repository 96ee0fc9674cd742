//! Lets balls hear of the kicks that walkers give them.

use bevy::prelude::*;

use crate::SurfaceHit;

/// A walker has run into a dynamic body.
pub struct CharacterImpact {
    /// That body.
    pub body: Entity,
    /// The place on the walker.
    pub by: SurfaceHit,
    /// How fast the two closed, in m/s.
    pub speed: f32,
    /// The body's velocity until then.
    pub velocity_before: Vec3,
}

/// Those of the latest tick.
#[derive(Resource, Default)]
pub struct CharacterImpacts(pub Vec<CharacterImpact>);
