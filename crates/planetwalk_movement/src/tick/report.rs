//! What one stage of a walker's tick hands to the next. Nothing in it outlives the tick.

use bevy::prelude::*;
use planetwalk_collision::SurfaceHit;

#[derive(Component, Clone, Copy, Default)]
pub(crate) struct TickReport {
    /// How its carrier was moved by hand before the tick, about the walker's new origin.
    pub carried_by_hand: Option<Isometry3d>,
    /// Where avian had it before the step.
    pub start: Vec3,
    /// How far the mover took it that its carrier would carry it in the step.
    pub foreseen_carry: Vec3,
    /// The body of the field that rules where it ends.
    pub world: Option<Entity>,
    /// Its plan allows no lean.
    pub holds_spine: bool,
    /// The speed with which it came down, if it did.
    pub landing_speed: Option<f32>,
    /// The ground that it jumped from, in the world, and the speed of that jump.
    pub takeoff: Option<(SurfaceHit, f32)>,
}
