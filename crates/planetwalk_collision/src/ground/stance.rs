//! How a model's owner stands.

use bevy::prelude::*;
use planetwalk_collision::SolidsFilter;

/// How an owner stands, at its physics pose, and what it can walk onto.
#[derive(Clone, Copy, Debug)]
pub struct Stance {
    /// Its rotation in the world.
    pub rotation: Quat,
    /// That rotation stood upright.
    pub upright: Quat,
    /// The upright frame that the probes are laid out in.
    pub heading: Quat,
    /// The point under the origin at which level ground would be.
    pub feet: Vec3,
    /// How far under the origin that is.
    pub feet_depth: f32,
    /// The radius and the height of its colliders, if it has any.
    pub size: Option<Vec2>,
    /// Its scale to the right and forward.
    pub scale: Vec2,
    /// What is solid to it.
    pub filter: SolidsFilter,
    /// The field that rules it.
    pub field: Option<Entity>,
    /// For a walker: the body that it stands on, if it stands.
    pub walkers_ground: Option<Option<Entity>>,
    /// How far ground may be above or below its feet.
    pub reach: f32,
    /// The highest step that it takes.
    pub step_height: f32,
    /// The steepest slope that it walks up, in radians.
    pub max_slope: f32,
}

impl Stance {
    /// Whether the two would find the same ground from the same place.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let traits = |it: &Self| {
            (it.scale, it.size, it.filter.layers, it.walkers_ground, it.step_height, it.max_slope)
        };
        traits(self) == traits(other)
    }

    /// The same stance after a slide to the right (x) and forward (y), and a turn to the left (z).
    pub(crate) fn cleared(self, clearing: Vec3) -> Self {
        let feet = self.feet + self.heading * vec3(clearing.x, 0.0, -clearing.y);
        Self { feet, heading: self.heading * Quat::from_rotation_y(clearing.z), ..self }
    }

    /// The way from its feet to a place that is to the right (x) and forward (y).
    pub(crate) fn offset(&self, place: Vec2) -> Vec3 {
        self.heading * vec3(place.x, 0.0, -place.y)
    }
}
