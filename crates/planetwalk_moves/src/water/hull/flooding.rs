//! Lets water into a hull over the part of its rim that is under the surface.
//!
//! 1. Each stretch of the rim is a weir, whose flow grows with its depth to the power of 1.5.
//! 2. Air leaves only by the rim too, so what lies above the rim's highest point stays dry, as in a diving bell.
//! 3. A compartment that is out of the water drains.

use bevy::prelude::*;
use planetwalk_core::PhysicsStep;

use super::{Flooding, PlacedHull, shape::Compartment};
use crate::water::placement::{PlacedWaters, WaterDepth, Waters};

/// The flow over one metre of a broad weir that is one metre under, in m³/s.
const WEIR_FLOW: f32 = 1.7;
/// No compartment fills or drains in less than this many seconds.
const MIN_FILLING_TIME: f32 = 1.0;
/// A smaller fraction of a compartment traps no air. Voxels reach a little past the rim, and would keep a wreck afloat.
const MIN_AIR_POCKET: f32 = 0.25;

/// Updates each hull's [`Flooding`].
pub(crate) fn flood_hulls(
    mut floodings: Query<&mut Flooding>,
    step: Res<PhysicsStep>,
    mut placed: ResMut<PlacedWaters>,
    mut near: Local<Waters>,
) {
    for index in 0..placed.current.hulls.len() {
        let hull = &placed.current.hulls[index];
        let (center, radius) = hull.bounding_sphere();
        near.gather(&placed.current, center, radius);
        near.volumes.retain(|water| hull.keeps_out(water));
        near.hulls.retain(|other| other.entity != hull.entity);
        let compartments = hull.shape.compartments.iter().enumerate();
        let mut compartments = Vec::from_iter(compartments.map(|(index, compartment)| {
            flood(hull, compartment, hull.flooding.of(index), &near, step.seconds)
        }));
        while compartments.pop_if(|flooded| *flooded == 0.0).is_some() {}
        if let Ok(mut flooding) = floodings.get_mut(hull.entity)
            && flooding.set_if_neq(Flooding { compartments })
        {
            placed.current.hulls[index].flooding.clone_from(&flooding);
        }
    }
}

/// The flooded fraction of `compartment` after `seconds`.
fn flood(
    hull: &PlacedHull,
    compartment: &Compartment,
    flooded: f32,
    waters: &Waters,
    seconds: f32,
) -> f32 {
    let (mut flow, mut vent_depth) = (0.0, f32::INFINITY);
    for rim in &compartment.rim {
        let depth = waters.deepest(hull.pose * rim.point).map_or(0.0, |it| it.depth.max(0.0));
        flow += WEIR_FLOW * rim.length * depth * depth.sqrt();
        vent_depth = vent_depth.min(depth);
    }
    if flow == 0.0 && flooded == 0.0 {
        return 0.0;
    }
    // The compartment's volume below the surface, and below the rim's highest point.
    let (mut submerged, mut vented) = (0.0, 0.0);
    for cell in &compartment.cells {
        if let Some(WaterDepth { depth, up, .. }) = waters.deepest(hull.pose * cell.center) {
            let up = hull.pose.rotation.inverse() * up;
            submerged += cell.volume * cell.submerged(depth, up).0;
            vented += cell.volume * cell.submerged(depth - vent_depth, up).0;
        }
    }
    let max_change = seconds / MIN_FILLING_TIME;
    if submerged == 0.0 {
        return (flooded - max_change).max(0.0);
    }
    let limit = Some(vented / submerged).filter(|it| *it < 1.0 - MIN_AIR_POCKET).unwrap_or(1.0);
    (flooded + (flow * seconds / submerged).min(max_change)).min(limit).max(flooded)
}
