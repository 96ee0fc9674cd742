//! The ways onto a ladder: walking into it, stepping off a roof or into a hatch beside it, and going over the part of it
//! that stands above a roof.

use bevy::prelude::*;
use planetwalk_movement::{NearSurface, WalkerBody};

use super::{
    input::{ClimbLatch, climb_input},
    surfaces::{
        ClimbableSurfaces, FLOOR_NORMAL_UP, GRAB_DISTANCE, MAX_THICKNESS_RADII, TOP_EDGE_NORMAL_UP,
        hold_distance,
    },
};
use crate::planned_walker::PlannedWalkerItem;

/// A walker that steps off the ground can catch a ladder there for this many seconds.
pub(super) const STEP_OFF_TIME: f32 = 0.25;
/// A drop needs a ladder only if it is deeper than this fraction of the walker's height.
const MIN_DROP_FRACTION: f32 = 0.4;

/// A surface that a walker takes hold of.
pub(super) struct Grab {
    pub surface: NearSurface,
    pub latch: Option<ClimbLatch>,
}

/// What a walker that isn't climbing yet takes hold of. `has_stepped_off` says that it has just left the ground without
/// jumping.
pub(super) fn find_grab(
    climbables: &ClimbableSurfaces,
    walker: &PlannedWalkerItem,
    body: &WalkerBody,
    up: Vec3,
    has_stepped_off: bool,
) -> Option<Grab> {
    // In a long tick, a walker would otherwise shove a light ladder away before it got near enough.
    let grab_distance = GRAB_DISTANCE
        .max(walker.plan.coasting().length() * walker.plan.seconds)
        .min(hold_distance(body));
    let surface = climbables.nearest(
        body,
        up,
        if has_stepped_off { hold_distance(body) } else { grab_distance },
    )?;
    let (normal, min_drop) = (surface.hit.normal, MIN_DROP_FRACTION * body.height());
    let grab = |is_down: Option<bool>| {
        Some(Grab { surface, latch: is_down.map(|is_down| ClimbLatch::new(walker, is_down)) })
    };
    let (approaches, leaves) = (walker.pushes_toward(normal), walker.pushes_toward(-normal));
    let is_near_top = || {
        let higher = climbables.nearest_at(body, up, up * body.height());
        higher.is_none_or(|it| it.hit.normal.dot(up) > TOP_EDGE_NORMAL_UP)
    };

    if has_stepped_off && climbables.query.footing(body, min_drop).is_none() {
        let is_moving = walker.plan.movement() != Vec3::ZERO;
        let is_underfoot = body.can_stand_on(normal);
        // A sensor's faces say nothing of where the ladder in it is.
        let heads_down = surface.is_sensor || leaves || !(approaches || is_underfoot);
        return match is_moving && heads_down && is_near_top() {
            true => grab(Some(true)),
            false => grab(None).filter(|_| !leaves && !is_underfoot),
        };
    }
    if !approaches || surface.gap > grab_distance || normal.dot(up) >= FLOOR_NORMAL_UP {
        return None;
    }
    let asks_up = climb_input(walker, normal, up, None).y > 0.0;
    let has_far_side = || {
        let across = -normal.reject_from_normalized(up).normalize_or_zero();
        (2..=MAX_THICKNESS_RADII).any(|radii| {
            let offset = across * (f32::from(radii) * body.radius()) - up * min_drop;
            climbables.query.fits(&body.at(body.position() + offset))
                && climbables.nearest_at(body, up, offset).is_some()
        })
    };
    if walker.is_grounded() && (surface.is_sensor || !asks_up) && is_near_top() && has_far_side() {
        // This is the top of a ladder, seen from its roof. The walker passes through a sensor, and goes over a solid.
        return grab(Some(false)).filter(|_| !surface.is_sensor);
    }
    grab(None).filter(|_| asks_up)
}
