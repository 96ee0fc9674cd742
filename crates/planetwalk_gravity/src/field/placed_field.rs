//! The snapshot of one gravity field, which holds all that is needed to sample it.

use std::sync::Arc;

use bevy::prelude::*;

use super::shape::attractor::Attractor;
use crate::{GravityFalloff, GravityField};

/// One gravity field at its physics pose, ready to be sampled.
#[derive(Clone)]
pub(crate) struct PlacedField {
    pub entity: Entity,
    pub state: FieldState,
    /// `None` while the field is inactive: it was removed, its scale isn't finite, or its shape or region is missing.
    pub scaled: Option<Arc<ScaledField>>,
}

/// The part of a field that can change in every tick: its pose and its motion, in world space.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct FieldState {
    pub pose: Transform,
    /// The rigid body that the field is on or is nested in.
    pub carrier: Option<Entity>,
    /// The carrier's mass, if the carrier is dynamic.
    pub dynamic_mass: Option<f32>,
    /// Whether the carrier follows a [`KeplerOrbit`](crate::KeplerOrbit).
    pub is_on_rails: bool,
    /// The body at the root of the carrier's chain of orbits, if that body is dynamic.
    pub dynamic_orbit_root: Option<Entity>,
    /// The velocity of the field's origin.
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
    /// The acceleration of the field's origin.
    pub acceleration: Vec3,
}

/// The part of a field that is slow to build and rarely changes: its settings and shapes, with its scale applied.
pub(crate) struct ScaledField {
    /// The field's settings. `surface`, `fade`, `region` and `falloff` are scaled to world metres.
    pub settings: GravityField,
    pub attractor: Attractor,
    custom_region: Option<CustomRegionShape>,
    /// The field has no effect further than this many metres from its origin.
    pub bounding_radius: f32,
}

/// The shapes of a [`CustomRegion`](crate::CustomRegion), ready for distance queries.
struct CustomRegionShape {
    /// The shapes in the entity's local space, unscaled.
    shape: Attractor,
    /// The entity's scale in the world.
    scale: Vec3,
}

impl ScaledField {
    /// Applies `scale` to `field`. `attractor` must be scaled already, and `custom_region` must not be.
    pub fn new(
        field: &GravityField,
        attractor: Attractor,
        custom_region: Option<Attractor>,
        scale: Vec3,
    ) -> Self {
        let max_scale = scale.abs().max_element();
        let settings = GravityField {
            surface: field.surface * max_scale,
            fade: field.fade * max_scale,
            region: field.region.scaled(scale.abs()),
            falloff: match field.falloff {
                GravityFalloff::InverseSquare { radius } => {
                    GravityFalloff::InverseSquare { radius: radius * max_scale }
                }
                GravityFalloff::PointMass { radius } => {
                    GravityFalloff::PointMass { radius: radius * max_scale }
                }
                GravityFalloff::Constant => GravityFalloff::Constant,
            },
            ..field.clone()
        };
        let custom_radius = custom_region.as_ref().map(|shape| shape.bounding_radius() * max_scale);
        let region_radius = custom_radius
            .unwrap_or_else(|| settings.region.bounding_radius(attractor.bounding_radius()));
        // Hysteresis enlarges the region: it moves each face of a box outward by `hysteresis`, and so each corner by
        // √3 times that. Adding twice the hysteresis to the radius is enough to contain those corners.
        let bounding_radius = region_radius + 2.0 * settings.hysteresis;
        let custom_region = custom_region.map(|shape| CustomRegionShape { shape, scale });
        Self { settings, attractor, custom_region, bounding_radius }
    }

    /// How far inside the field's region a local point is, in metres. The result is negative outside the region.
    /// `distance_to_shape` is the point's distance from the field's shape.
    #[inline]
    pub fn depth_in_region(&self, point: Vec3, distance_to_shape: f32) -> f32 {
        match &self.custom_region {
            None => self.settings.region.depth(point, distance_to_shape),
            Some(CustomRegionShape { shape, scale }) => Some(point / scale)
                .filter(|point| point.length_squared().is_finite())
                .map_or(f32::NEG_INFINITY, |point| {
                    -shape.project(point).distance * scale.abs().min_element()
                }),
        }
    }
}
