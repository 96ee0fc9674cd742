//! Fits gravity and water to an object.
//!
//! People give a reach in metres, whatever the object's scale. A field scales with its entity, so lengths
//! are divided by that scale here.

use bevy::prelude::*;
use planetwalk_gravity::{GravityField, GravityRegion, GravityShape};
use planetwalk_moves::WaterVolume;

use super::{
    outline::Outline,
    vocabulary::{Properties, Pull, Water},
};
use crate::plan::Field;

/// How far above a floor its own gravity reaches, and how deep a flat sheet of water is, in metres.
const HEADROOM: f32 = 4.0;
/// How far from a mesh its gravity reaches, in metres.
const MESH_REACH: f32 = 10.0;

/// `scale` is the object's in the whole file. An empty that is switched on is a room.
pub(super) fn gravity(
    said: &Properties,
    outline: &Outline,
    scale: Vec3,
    is_empty: bool,
) -> Option<Field> {
    let usual = match (is_empty, outline.is_round) {
        (true, _) => Pull::Down,
        (_, true) => Pull::Planet,
        _ => Pull::Mesh,
    };
    let (pull, strength) = (said.gravity.or_usually(usual)?, said.strength.unwrap_or(9.81));
    let (largest, half, mut center) =
        (scale.max_element(), outline.half_size * scale, outline.center);
    let around = |shape, surface: f32, usual_reach: f32| {
        GravityField::around(
            shape,
            surface / largest,
            strength,
            said.reach.unwrap_or(usual_reach) / largest,
        )
    };
    let world = |shape, surface: f32| around(shape, surface, (1.5 * surface).max(6.0));
    let core = (half.xz().max_element() - half.y).max(0.0) / scale.xz().max_element();
    let settings = match pull {
        Pull::Planet if outline.is_round => world(GravityShape::Point, outline.radius * largest),
        Pull::Planet => world(GravityShape::Point, half.max_element()),
        Pull::Disc => world(GravityShape::Disc { radius: core }, half.y),
        Pull::Ring => world(GravityShape::Ring { radius: core }, half.y),
        Pull::Line => {
            let axis = Vec3::AXES[half.max_position()];
            let girth = (half * (Vec3::ONE - axis)).max_element();
            let end = axis * (half.max_element() - girth) / scale;
            world(GravityShape::Polyline(vec![-end, end]), girth)
        }
        Pull::Mesh => {
            center = Vec3::ZERO;
            around(GravityShape::Collider, 0.0, MESH_REACH)
        }
        Pull::Down => {
            let above =
                Vec3::Y * said.reach.unwrap_or(if is_empty { 0.0 } else { HEADROOM }) / scale;
            center += 0.5 * above;
            let region = GravityRegion::Cuboid { size: 2.0 * outline.half_size + above };
            // A ramp or a room is there to differ from the planet that it is on.
            GravityField { strength, region, priority: 1, ..GravityField::directional(Vec3::NEG_Y) }
        }
    };
    let settings =
        GravityField { priority: said.priority.unwrap_or(settings.priority), ..settings };
    Some(Field { settings, center, shape: None, volume: Vec::new() })
}

pub(super) fn water(
    said: &Properties,
    outline: &Outline,
    scale: Vec3,
) -> Option<(Vec3, WaterVolume)> {
    let Outline { center, half_size, .. } = *outline;
    Some(
        match said.water.or_usually(if outline.is_round { Water::Ocean } else { Water::Pool })? {
            Water::Ocean => (center, WaterVolume::ocean(half_size.max_element())),
            Water::Pool => {
                let is_sheet = half_size.y * scale.y < 0.05;
                let depth = if is_sheet { said.reach.unwrap_or(HEADROOM) / scale.y } else { 0.0 };
                (
                    center - Vec3::Y * (0.5 * depth),
                    WaterVolume::pool(2.0 * half_size + Vec3::Y * depth),
                )
            }
        },
    )
}
