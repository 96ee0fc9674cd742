//! Describes where a model's owner stands, as plain data for the ground probes.

use bevy::prelude::*;

use crate::SolidsFilter;

/// Where a model's owner stands at its physics pose, and the limits on what it can walk onto.
#[derive(Clone, Copy, Debug)]
pub struct Stance {
    /// The owner's rotation in world space.
    pub rotation: Quat,
    /// The owner's rotation without pitch or roll, so that its +Y is the local up.
    pub upright: Quat,
    /// The upright rotation that the probes are laid out in. Its −Z is the model's forward direction.
    pub heading: Quat,
    /// The world position of the owner's feet: the point below its origin where it would touch level ground.
    pub feet: Vec3,
    /// How far the feet are below the owner's origin, in metres.
    pub feet_depth: f32,
    /// The radius (x) and the height (y) of the owner's colliders in metres, if it has any.
    pub size: Option<Vec2>,
    /// The owner's scale along its right (x) and forward (y) axes.
    pub scale: Vec2,
    /// Chooses the colliders that the probes can hit.
    pub filter: SolidsFilter,
    /// The owner's dominant gravity field, which is passed on to [`up_at`](super::GroundContext::up_at).
    pub field: Option<Entity>,
    /// What the owner's character controller says that it stands on.
    pub support: Support,
    /// How far ground may be above or below the feet, in metres.
    pub max_distance: f32,
    /// The highest step that the owner can climb, in metres.
    pub step_height: f32,
    /// The steepest slope that the owner can walk up, in radians.
    pub max_slope: f32,
}

/// What a model's owner stands on, according to its character controller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Support {
    /// The owner has no character controller, so only the probes can tell whether it is on the ground.
    NotCharacter,
    /// The owner is a character in the air.
    Airborne,
    /// The owner is a character that stands on this rigid body.
    On(Entity),
}

impl Support {
    /// Whether the owner has a character controller.
    pub fn is_character(self) -> bool {
        self != Self::NotCharacter
    }

    /// The rigid body under the owner, if the owner is a character on the ground.
    pub fn body(self) -> Option<Entity> {
        match self {
            Self::On(body) => Some(body),
            Self::NotCharacter | Self::Airborne => None,
        }
    }
}

impl Stance {
    /// Whether the two stances would find the same ground if they had the same position and heading.
    pub fn probes_like(&self, other: &Self) -> bool {
        let inputs = |it: &Self| {
            (it.scale, it.size, it.filter.layers, it.support, it.step_height, it.max_slope)
        };
        inputs(self) == inputs(other)
    }

    /// Converts a horizontal offset, to the right (x) and forward (y), into a vector in world space.
    pub fn world_offset(&self, offset: Vec2) -> Vec3 {
        self.heading * vec3(offset.x, 0.0, -offset.y)
    }
}
