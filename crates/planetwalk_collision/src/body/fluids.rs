//! Lets a prediction ask what water does to a sphere, without depending on the crate that has the water.

use std::sync::Arc;

use bevy::prelude::*;

use super::BodyMotion;

/// A solid sphere at the start of a tick that may lie in the future.
pub struct FluidProbe<'a> {
    /// The sphere's pose, velocities and mass at that time.
    pub motion: BodyMotion,
    /// The sphere's radius.
    pub radius: f32,
    /// The gravity on the sphere, in m/s².
    pub gravity: Vec3,
    /// The sphere's acceleration from other forces, in m/s².
    pub applied_acceleration: Vec3,
    /// When the tick starts, in seconds from now.
    pub ahead: f32,
    /// The length of the tick.
    pub seconds: f32,
    /// How each rigid body is assumed to move until then, with the fluid that it carries.
    pub motion_of: &'a dyn Fn(Entity) -> Option<BodyMotion>,
}

/// Something that gives bodies buoyancy and drag.
pub trait Fluid: Send + Sync {
    /// The linear and the angular acceleration that the fluid adds throughout the probe's tick, or `None` if the sphere
    /// is dry.
    fn accelerations(&self, probe: &FluidProbe) -> Option<(Vec3, Vec3)>;
}

/// The world's fluids as the latest tick left them, if there are any.
#[derive(Resource, Default)]
pub struct Fluids(pub Option<Arc<dyn Fluid>>);
