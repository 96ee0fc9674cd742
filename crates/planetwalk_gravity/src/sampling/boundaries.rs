//! Chooses between two directional fields that meet at an angle, such as those of a floor and a walkable wall.
//!
//! Choosing the nearer surface fails here. Below the middle of a room, or around an outer corner, the nearer plane
//! belongs to the room that the point isn't in. So the boundary between the two fields is the plane that is equally
//! high above both floors, and each field keeps the side that its own origin is on.

use bevy::prelude::*;

use super::influence::Influence;

/// Two fields form a corner only if their up directions lean together or apart by more than this, in radians.
/// Between fields that are more nearly parallel, the nearest surface wins as usual.
const MIN_CORNER_ANGLE: f32 = 0.02;

/// Where two directional fields meet at an angle, finds which field's side of their boundary the sampled point is on.
/// Reorders the sorted `influences` so that this field is the first overriding one.
pub(crate) fn resolve_boundaries(influences: &mut [Influence]) {
    let Some(first) = influences.iter().position(Influence::overrides) else {
        return;
    };
    let candidates = &mut influences[first..];
    for next in 1..candidates.len() {
        if wins_at_boundary(&candidates[next], &candidates[0]) == Some(true) {
            candidates[..=next].rotate_right(1);
        }
    }
}

/// Whether the sampled point is on the `challenger`'s side of its boundary with the `dominant` field.
///
/// Returns `None` if the two have no boundary. They have one if both are overriding directional fields of one priority,
/// they meet at an angle, and neither has its origin inside the other's region.
fn wins_at_boundary(challenger: &Influence, dominant: &Influence) -> Option<bool> {
    let (challenger_up, challenger_height) = up_and_height(challenger)?;
    let (dominant_up, dominant_height) = up_and_height(dominant)?;
    let to_challenger =
        challenger.field.state.pose.translation - dominant.field.state.pose.translation;
    let region_contains = |influence: &Influence, offset: Vec3| {
        let point = influence.field.state.pose.rotation.inverse() * offset;
        let scaled = influence.scaled;
        scaled.depth_in_region(point, scaled.attractor.project(point).distance) >= 0.0
    };
    let are_neighbours = challenger.overrides()
        && challenger.settings().priority == dominant.settings().priority
        && !region_contains(dominant, to_challenger)
        && !region_contains(challenger, -to_challenger);
    // The sampled point has a height above each field's floor. At an inner corner the concavity is positive, and the
    // lesser height wins. At an outer corner the concavity is negative, and the greater height wins.
    let concavity = (dominant_up - challenger_up).dot(to_challenger.normalize_or_zero());
    (are_neighbours && concavity.abs() > MIN_CORNER_ANGLE).then(|| {
        concavity.signum() * (dominant_height - challenger_height) + challenger.hysteresis
            > dominant.hysteresis
    })
}

/// A directional field's up direction in the world, and the sampled point's height along it, which is negative below
/// the surface. Returns `None` for a field of any other shape, or of zero strength.
fn up_and_height(influence: &Influence) -> Option<(Vec3, f32)> {
    let settings = influence.settings();
    let down = influence.scaled.attractor.plane_down().filter(|_| settings.strength != 0.0)?;
    let up = -down * settings.strength.signum();
    Some((influence.rotation * up, influence.local_point.dot(up) - settings.surface))
}
