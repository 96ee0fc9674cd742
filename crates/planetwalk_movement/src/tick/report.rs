//! What one stage of a walker's tick hands to the next.

use bevy::prelude::*;
use planetwalk_collision::SurfaceHit;

/// A walker's intermediate results. None of them outlives the tick, so they need no rollback.
#[derive(Component, Clone, Copy, Default)]
pub(crate) struct TickReport {
    /// How the game moved the carrier by writing its pose before the tick, about the walker's new origin.
    pub external_carry: Option<Isometry3d>,
    /// The walker's `Position` before avian's step.
    pub start: Vec3,
    /// The displacement that the mover assumed the carrier would give the walker in avian's step.
    pub predicted_carry: Vec3,
    /// The body that owns the dominant gravity field where the walker's move ends.
    pub gravity_body: Option<Entity>,
    /// Whether the walker made its move by the fast path.
    pub took_fast_path: bool,
    /// Whether the walker touched anything but its ground.
    pub has_touched: bool,
    /// The movement that the intent asked for, in world space.
    pub movement: Vec3,
    /// Whether the plan forbids leaning.
    pub is_lean_disabled: bool,
    /// Whether the plan says that the walker takes no steps.
    pub is_gait_silent: bool,
    /// The speed in m/s at which the walker hit the ground, if it landed in this tick.
    pub landing_speed: Option<f32>,
    /// What `landing_speed`, which is the tick's mean, was at the moment of touching down.
    pub touchdown_speed: f32,
    /// The walker's jump, if it jumped from the ground in this tick.
    pub takeoff: Option<Takeoff>,
}

/// A jump from the ground.
#[derive(Clone, Copy)]
pub(crate) struct Takeoff {
    /// The ground that the walker jumped from, in world space.
    pub ground: SurfaceHit,
    /// The walker's upward speed in m/s.
    pub speed: f32,
}
