//! Where two rooms with directional fields meet at an angle.
//!
//! The nearer plane is no guide there: under a room's middle, or round an outer corner, it is the plane of
//! the room that one is not in. So the two hand over where their floors would be mitred, on the plane
//! where the heights above both are equal, and each keeps the side that its own origin is on.

use bevy::prelude::*;

use crate::influence::Influence;

/// Ups that lean together or apart by less than this, in radians, make no corner.
const PARALLEL: f32 = 0.02;

/// Moves the room whose side of a seam the point is on before its neighbours.
pub(crate) fn settle_seams(influences: &mut [Influence]) {
    let Some(first) = influences.iter().position(Influence::overrides) else {
        return;
    };
    let rivals = &mut influences[first..];
    for next in 1..rivals.len() {
        if takes_over(&rivals[next], &rivals[0]) == Some(true) {
            rivals[..=next].rotate_right(1);
        }
    }
}

/// `None` unless the two are neighbours at an angle.
fn takes_over(rival: &Influence, ruler: &Influence) -> Option<bool> {
    let ((rival_up, rival_height), (ruler_up, ruler_height)) = (floor(rival)?, floor(ruler)?);
    let way = rival.field.place.pose.translation - ruler.field.place.pose.translation;
    let holds = |room: &Influence, offset: Vec3| {
        let point = room.field.place.pose.rotation.inverse() * offset;
        room.scaled.depth(point, room.scaled.attractor.pull(point).distance) >= 0.0
    };
    let are_neighbours = rival.overrides()
        && rival.settings().priority == ruler.settings().priority
        && !holds(ruler, way)
        && !holds(rival, -way);
    // Positive in an inner corner.
    let bend = (ruler_up - rival_up).dot(way.normalize_or_zero());
    (are_neighbours && bend.abs() > PARALLEL)
        .then(|| bend.signum() * (ruler_height - rival_height) + rival.favour > ruler.favour)
}

/// A directional field's up, and the point's height along it, which is negative below the surface.
fn floor(room: &Influence) -> Option<(Vec3, f32)> {
    let settings = room.settings();
    let down = room.scaled.attractor.plane_down().filter(|_| settings.strength != 0.0)?;
    let up = -down * settings.strength.signum();
    Some((room.rotation * up, room.point.dot(up) - settings.surface))
}
