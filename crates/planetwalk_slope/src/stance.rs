//! How a model's owner stands.

use bevy::prelude::*;
use planetwalk_core::SolidsFilter;

/// How an owner stands, at its physics pose.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stance {
    pub rotation: Quat,
    /// That rotation stood upright.
    pub upright: Quat,
    /// The upright frame that the probes are laid out in.
    pub heading: Quat,
    /// The point under the origin at which level ground would be, and how far under it is.
    pub feet: Vec3,
    pub feet_depth: f32,
    /// The owner's scale to the right and forward.
    pub scale: Vec2,
    pub filter: SolidsFilter,
    pub field: Option<Entity>,
}
