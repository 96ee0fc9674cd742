//! The system that applies magnetic boots to a walker's plan.

use bevy::prelude::*;
use planetwalk_core::math::{angle_between, shortest_arc};

use super::{
    components::{WallWalk, WallWalkState},
    surface::{Attachment, BootSurfaces, Boots},
};
use crate::{
    Jetpack,
    jetpack::wants_lift,
    planned_walker::{ActiveWalker, PlannedWalker, PlannedWalkerItem},
};

/// After the walker lets go of a surface, its magnetic boots stay off for this many seconds.
const RELEASE_COOLDOWN: f32 = 0.8;

/// Claims the plan of each walker whose boots stick to a surface. Lifting off with a jetpack switches the boots off.
pub(crate) fn walk_on_walls(
    mut walkers: Query<(PlannedWalker, &WallWalk, &mut WallWalkState, Has<Jetpack>), ActiveWalker>,
    surfaces: BootSurfaces,
) {
    for (mut walker, settings, mut state, has_jetpack) in &mut walkers {
        let pause = (state.pause - walker.plan.seconds).max(0.0);
        let is_off = pause > 0.0 || (has_jetpack && wants_lift(&walker));
        let body = walker
            .body(&surfaces.query)
            .filter(|_| !is_off && !walker.is_outranked(WallWalk::MODE));
        let attachment = body.and_then(|body| {
            let boots = Boots { surfaces: &surfaces, settings, body };
            match walker.state.ground() {
                Some(ground) if boots.can_stick_to(&ground) => {
                    Some(boots.attach_on_ground(&walker, ground))
                }
                // On ground that the boots can't stick to, such as a crate, active boots stay active for as long as a
                // surface that they can stick to is nearby.
                Some(_) => boots.attach_in_air(&walker).filter(|_| walker.was_in(WallWalk::MODE)),
                None => boots.attach_in_air(&walker),
            }
        });
        let attachment = attachment.filter(|_| walker.plan.claim(WallWalk::MODE));
        let lets_go = attachment.is_some() && walker.intent.crouch && walker.plan.jump;
        let on = attachment.as_ref().map(|attachment| attachment.surface.collider);
        state.set_if_neq(WallWalkState {
            on,
            pause: if lets_go { RELEASE_COOLDOWN } else { pause },
        });
        if let Some(attachment) = attachment {
            apply_attachment(&mut walker, &attachment, settings.pull);
        }
    }
}

/// Writes `attachment` into the plan, with an acceleration of `pull` m/s² toward the surface in place of gravity.
fn apply_attachment(walker: &mut PlannedWalkerItem, attachment: &Attachment, pull: f32) {
    let (up, target_up) = (walker.state.up(), attachment.target_up);
    let ground = walker.state.ground();
    let plan = &mut *walker.plan;
    // Stay just below the walker's `up_turn_rate`. The walker then rotates by the shortest arc, which carries its
    // heading around the corner.
    let max_angle = 0.99 * (walker.settings.up_turn_rate * plan.seconds).min(0.5);
    let fraction = attachment.turn_fraction.min(max_angle / angle_between(up, target_up).max(1e-9));
    plan.up = Dir3::new(Quat::IDENTITY.slerp(shortest_arc(up, target_up), fraction) * up).ok();
    plan.pull = Some(if ground.is_some() { up } else { attachment.surface.normal } * -pull);
    plan.max_slope = Some(attachment.max_slope.max(walker.settings.max_slope));
    // The speed limit is only for walking. It must not swallow a knock-back or a launch.
    if plan.impulse() == Vec3::ZERO
        && plan.coasting().length()
            <= 1.01 * walker.settings.run_speed.max(walker.settings.walk_speed)
    {
        plan.velocity = plan.velocity.clamp_length_max(attachment.max_speed.max(0.0));
    }
    if ground.is_none_or(|ground| ground.body == attachment.surface.body) {
        plan.ride(attachment.surface.body);
    }
}
