//! Fits gravity fields and water volumes to an object.
//!
//! People give `reach` in metres, whatever the object's scale. A field scales with its entity, so lengths are divided
//! by that scale here.

use bevy::prelude::*;
use planetwalk_gravity::{GravityField, GravityRegion, GravityShape};
use planetwalk_moves::WaterVolume;

use super::{
    bounds::MeshBounds,
    schema::{GravityKind, Properties, WaterKind},
};
use crate::physics_description::FieldPlan;

/// The strength of a field without a `strength` property, in m/s².
const DEFAULT_STRENGTH: f32 = 9.81;
/// How far above a floor its `down` gravity extends by default, in metres.
const FLOOR_RANGE: f32 = 4.0;
/// How far from a mesh its `mesh` gravity extends by default, in metres.
const MESH_RANGE: f32 = 10.0;
/// How far above its surface the gravity of a planet, disc, ring or line extends by default, in radii.
const PLANET_RANGE_IN_RADII: f32 = 1.5;
/// The default range of a planet's, disc's, ring's or line's gravity is at least this many metres.
const MIN_PLANET_RANGE: f32 = 6.0;
/// A pool whose half height is below this many metres is a flat sheet, which marks only the water's surface.
const MAX_SHEET_HALF_HEIGHT: f32 = 0.05;
/// The default depth of the water below a flat sheet, in metres.
const SHEET_DEPTH: f32 = 4.0;

/// The gravity field that an object's properties ask for. `scale` is the object's scale including that of its
/// ancestors.
///
/// If the `gravity` property is just "yes", the object's shape decides. A sphere gets a planet's gravity, and any
/// other mesh pulls toward its surface. An object with no mesh gets a box of directional gravity, as for a room.
pub(super) fn gravity(
    properties: &Properties,
    bounds: &MeshBounds,
    scale: Vec3,
    is_empty: bool,
) -> Option<FieldPlan> {
    let default_kind = match (is_empty, bounds.is_round) {
        (true, _) => GravityKind::Down,
        (_, true) => GravityKind::Planet,
        _ => GravityKind::Mesh,
    };
    let (kind, strength) = (
        properties.gravity.resolve(default_kind)?,
        properties.strength.unwrap_or(DEFAULT_STRENGTH),
    );
    let (max_scale, scaled_half_size, mut center) =
        (scale.max_element(), bounds.half_size * scale, bounds.center);
    let around = |shape, surface: f32, default_range: f32| {
        GravityField::around(
            shape,
            surface / max_scale,
            strength,
            properties.reach.unwrap_or(default_range) / max_scale,
        )
    };
    let planet_like = |shape, surface: f32| {
        around(shape, surface, (PLANET_RANGE_IN_RADII * surface).max(MIN_PLANET_RANGE))
    };
    // The radius of a disc's flat part or of a ring's centre line: the outer radius less half the thickness.
    let core_radius = (scaled_half_size.xz().max_element() - scaled_half_size.y).max(0.0)
        / scale.xz().max_element();
    let settings = match kind {
        GravityKind::Planet if bounds.is_round => {
            planet_like(GravityShape::Point, bounds.radius * max_scale)
        }
        GravityKind::Planet => planet_like(GravityShape::Point, scaled_half_size.max_element()),
        GravityKind::Disc => {
            planet_like(GravityShape::Disc { radius: core_radius }, scaled_half_size.y)
        }
        GravityKind::Ring => {
            planet_like(GravityShape::Ring { radius: core_radius }, scaled_half_size.y)
        }
        GravityKind::Line => {
            let axis = Vec3::AXES[scaled_half_size.max_position()];
            let radius = (scaled_half_size * (Vec3::ONE - axis)).max_element();
            let end = axis * (scaled_half_size.max_element() - radius) / scale;
            planet_like(GravityShape::Polyline(vec![-end, end]), radius)
        }
        GravityKind::Mesh => {
            center = Vec3::ZERO;
            around(GravityShape::Collider, 0.0, MESH_RANGE)
        }
        GravityKind::Down => {
            let headroom = Vec3::Y
                * properties.reach.unwrap_or(if is_empty { 0.0 } else { FLOOR_RANGE })
                / scale;
            center += 0.5 * headroom;
            let region = GravityRegion::Cuboid { size: 2.0 * bounds.half_size + headroom };
            // A ramp or a room is meant to override the gravity of the planet that it is on, so it has a higher
            // priority.
            GravityField { strength, region, priority: 1, ..GravityField::directional(Vec3::NEG_Y) }
        }
    };
    let settings =
        GravityField { priority: properties.priority.unwrap_or(settings.priority), ..settings };
    Some(FieldPlan { settings, center, shape: None, volume: Vec::new() })
}

/// The centre and the volume of the water that an object's properties ask for. A plain "yes" makes a sphere an ocean,
/// and anything else a pool.
pub(super) fn water(
    properties: &Properties,
    bounds: &MeshBounds,
    scale: Vec3,
) -> Option<(Vec3, WaterVolume)> {
    let MeshBounds { center, half_size, .. } = *bounds;
    Some(
        match properties.water.resolve(if bounds.is_round {
            WaterKind::Ocean
        } else {
            WaterKind::Pool
        })? {
            WaterKind::Ocean => (center, WaterVolume::ocean(half_size.max_element())),
            WaterKind::Pool => {
                let is_sheet = half_size.y * scale.y < MAX_SHEET_HALF_HEIGHT;
                let depth =
                    if is_sheet { properties.reach.unwrap_or(SHEET_DEPTH) / scale.y } else { 0.0 };
                (
                    center - Vec3::Y * (0.5 * depth),
                    WaterVolume::pool(2.0 * half_size + Vec3::Y * depth),
                )
            }
        },
    )
}
