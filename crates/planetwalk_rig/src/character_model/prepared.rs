//! The result of preparing a character.

use std::sync::atomic::AtomicBool;

use bevy::{
    animation::AnimationTargetId, math::Affine3A, platform::collections::HashMap, prelude::*,
};

use super::{library::ClipLibrary, measuring::Stature};
use crate::{ClipRole, RigClip};

/// What all models of one character share.
pub(super) struct Prepared {
    pub library: ClipLibrary,
    /// The clips to play, each with its name.
    pub clips: Vec<(ClipRole, RigClip, String)>,
    pub stature: Stature,
    /// The pose of each bone when the character stands, in the file's space.
    pub standing_poses: HashMap<AnimationTargetId, Affine3A>,
    /// The local transforms that replace the file's rest pose, where that is a frame of some clip.
    pub mended_rest: HashMap<AnimationTargetId, Transform>,
    /// Whether the file's own bones have jointed legs.
    pub has_legs: bool,
    /// Whether the log has said what was found.
    pub is_logged: AtomicBool,
}
