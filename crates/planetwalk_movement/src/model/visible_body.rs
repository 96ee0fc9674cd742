//! Tells a camera about a walker's model, and the model about that camera, so that neither needs to know the other.

use bevy::prelude::*;

use crate::EasedPose;

/// How far the camera of a walker with a model moves forward when it looks straight down, as a fraction of the walker's
/// radius. A head nods about its neck in the same way, and so sees past the chest to the legs.
const NOD_REACH: f32 = 0.8;
/// The most that a model may carry the camera above the walker's own eye, as a fraction of the walker's radius. A model
/// may crouch less deeply than its walker.
const MAX_EYE_RISE: f32 = 0.5;

/// On a walker that has a rigged model. The rig inserts it.
// A sparse set leaves the walker in its table, so a model can't change the order in which walkers are simulated.
#[derive(Component, Clone, Copy, Debug)]
#[component(storage = "SparseSet")]
pub struct VisibleBody {
    /// The model. It may have been despawned since.
    pub model: Entity,
    /// The bone that a first-person camera leaves out, with all that hangs from it.
    pub head: Entity,
    /// Whether a first-person camera was on the walker in the latest frame. The camera writes this.
    pub is_first_person: bool,
}

impl VisibleBody {
    /// Where the model would carry a first-person camera, given its `animated_eye`. Both are in world space.
    pub fn camera_position(&self, pose: &EasedPose, animated_eye: Vec3) -> Vec3 {
        let up = pose.frame * Vec3::Y;
        let excess = (animated_eye - pose.eye).dot(up) - MAX_EYE_RISE * pose.radius;
        animated_eye - up * excess.max(0.0) + self.nod(pose)
    }

    /// How far looking down moves a first-person camera forward from the model's eye, in world space.
    pub fn nod(&self, pose: &EasedPose) -> Vec3 {
        let front = pose.frame * Quat::from_rotation_y(pose.look.yaw) * Vec3::NEG_Z;
        let reach = NOD_REACH * pose.radius * ops::sin(-pose.look.pitch).max(0.0);
        front * (reach * f32::from(self.is_first_person))
    }
}
