//! Hands the position of an animated head from a rig to a camera, so that neither needs to know the other.

use bevy::prelude::*;

/// On a walker whose rig has a spine bone. The rig writes it in each frame, and a first-person camera reads it.
#[derive(Component, Default)]
pub struct SpineMount {
    /// `None` while the bone can't be found.
    pub eye: Option<AnimatedEye>,
}

/// A walker's eye as its spine bone carries it in this frame.
#[derive(Clone, Copy, Debug)]
pub struct AnimatedEye {
    /// The eye's position in the world, after animation and lean.
    pub position: Vec3,
    /// The roll that animation gave the bone, in radians.
    pub roll: f32,
}
