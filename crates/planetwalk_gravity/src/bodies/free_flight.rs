//! Integrates a body's flight through one long step, in short parts.

use bevy::prelude::*;
use planetwalk_collision::{Solids, SolidsFilter};

use crate::{GravitySampler, SamplePoint};

/// A step of more than this many seconds is long.
const MAX_PLAIN_STEP: f32 = 0.1;
/// A long step is integrated in parts of about this many seconds.
const PART_LENGTH: f32 = 0.03;
/// A step has at most this many parts, so that its cost is bounded.
const MAX_PARTS: f32 = 256.0;

/// A body in flight, in the frame of reference of its carrier.
pub struct FreeFlight {
    /// The body's centre, with what its gravity depends on.
    pub start: SamplePoint,
    /// Its velocity relative to the carrier.
    pub velocity: Vec3,
    /// The carrier's own velocity.
    pub carrier_velocity: Vec3,
    /// The factor on its gravity.
    pub gravity_scale: f32,
    /// The radius of a sphere that holds it.
    pub radius: f32,
    /// What it can hit.
    pub filter: SolidsFilter,
}

impl FreeFlight {
    /// Whether a step of `seconds` is too long to be taken with one gravity and in a straight line.
    #[inline]
    pub fn is_needed(seconds: f32) -> bool {
        seconds > MAX_PLAIN_STEP
    }

    /// The displacement and the final velocity, relative to the carrier. `None` if a body that `is_obstacle` is in
    /// the way.
    pub fn fly(
        &self,
        seconds: f32,
        sampler: &GravitySampler,
        solids: &Solids,
        is_obstacle: impl Fn(Entity) -> bool,
    ) -> Option<(Vec3, Vec3)> {
        let parts = (seconds / PART_LENGTH).ceil().min(MAX_PARTS);
        let part = seconds / parts;
        let gravity = |offset: Vec3, ahead: f32| {
            let position = self.start.position + offset + self.carrier_velocity * ahead;
            sampler.sample(SamplePoint { position, ..self.start }.with_ahead(ahead)).gravity
                * self.gravity_scale
        };
        let (mut offset, mut velocity) = (Vec3::ZERO, self.velocity);
        let mut acceleration = gravity(offset, 0.0);
        for index in 1..=parts as u16 {
            velocity += acceleration * (0.5 * part);
            let (from, travel) = (self.start.position + offset, velocity * part);
            if !travel.is_finite()
                || solids.free_fraction_among(from, self.radius, travel, &self.filter, &is_obstacle)
                    < 1.0
            {
                return None;
            }
            offset += travel;
            acceleration = gravity(offset, f32::from(index) * part);
            velocity += acceleration * (0.5 * part);
        }
        Some((offset, velocity))
    }
}
