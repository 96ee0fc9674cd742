//! The spring arm: the line from the target to the third-person camera.

use bevy::prelude::*;

/// The spring arm in one frame, at its full length, before walls shorten it. All fields are in world space.
#[derive(Clone, Copy)]
pub(crate) struct SpringArm {
    /// The point on or near the target that the camera orbits.
    pub pivot: Vec3,
    /// The vector from the pivot to where the camera would be if no wall were in the way.
    pub offset: Vec3,
    /// The rotation that the camera would have there.
    pub rotation: Quat,
}
