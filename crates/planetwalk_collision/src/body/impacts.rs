//! Records where kinematic characters ran into dynamic bodies, since avian has no contact for those hits.

use bevy::prelude::*;

use crate::SurfaceHit;

/// A character has run into a dynamic body.
pub struct CharacterImpact {
    /// The dynamic body.
    pub body: Entity,
    /// The contact point on the character.
    pub by: SurfaceHit,
    /// The speed at which the two were approaching, in m/s.
    pub speed: f32,
    /// The dynamic body's velocity before the impact.
    pub velocity_before: Vec3,
}

/// The impacts of the latest tick.
#[derive(Resource, Default)]
pub struct CharacterImpacts(pub Vec<CharacterImpact>);
