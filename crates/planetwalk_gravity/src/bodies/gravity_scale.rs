//! Keeps avian's `GravityScale` within a range that can be computed with.

use avian3d::prelude::*;
use bevy::prelude::*;

/// The largest factor on gravity, of either sign. Far beyond it, a falling body's speed soon overflows.
const MAX_GRAVITY_SCALE: f32 = 1e4;

/// The factor on a body's gravity: `scale` limited to ±10,000, or 1 if it is missing or not finite. Everything that
/// reads a `GravityScale` goes through this.
#[inline]
pub fn gravity_factor(scale: Option<&GravityScale>) -> f32 {
    let scale = scale.map(|scale| scale.0).filter(|scale| scale.is_finite());
    scale.map_or(1.0, |scale| scale.clamp(-MAX_GRAVITY_SCALE, MAX_GRAVITY_SCALE))
}

/// Writes [`gravity_factor`] over each scale that is out of range, because avian's integrator reads it too.
pub(crate) fn repair_gravity_scales(mut scales: Query<(NameOrEntity, &mut GravityScale)>) {
    for (body, mut scale) in &mut scales {
        let repaired = GravityScale(gravity_factor(Some(&scale)));
        if let Some(GravityScale(old)) = scale.replace_if_neq(repaired) {
            warn!("The `GravityScale` of {body} was {old:e}, and is now {}", repaired.0);
        }
    }
}
