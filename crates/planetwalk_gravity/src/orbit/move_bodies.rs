//! Moves the bodies on rails through one physics step.
//!
//! Before the step, each body gets the velocity that takes it to the next point of its orbit. So contacts, walkers and
//! fields see an ordinary kinematic body. After the step, the body is snapped to that point, which only removes
//! rounding.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemChangeTick, prelude::*};
use planetwalk_core::PhysicsStep;

use super::{
    edits::OrbitEdits,
    resolve_orbits::{OrbitResolver, OrbitTracks},
    settings::OrbitClock,
    target_poses::OrbitTargets,
};

/// Gives each body on rails its velocities for the coming step, and advances its clock to the end of that step.
pub(crate) fn set_orbit_velocities(
    targets: Res<OrbitTargets>,
    mut bodies: Query<(&mut LinearVelocity, &mut AngularVelocity, &mut OrbitClock)>,
    step: Res<PhysicsStep>,
    mut edits: ResMut<OrbitEdits>,
) {
    for target in &targets.0 {
        if let Ok((mut velocity, mut angular_velocity, mut clock)) = bodies.get_mut(target.body) {
            velocity.0 = target.next_velocity;
            angular_velocity.0 = target.angular_velocity;
            clock.seconds = target.seconds + f64::from(step.seconds);
            edits.advance(target.body, clock.seconds);
        }
    }
}

/// Puts each body on rails at the exact pose for its advanced clock, relative to where the step has left its root.
pub(crate) fn snap_to_orbits(
    mut access: ParamSet<(OrbitResolver, Query<(&mut Position, &mut Rotation)>)>,
    mut tracks: ResMut<OrbitTracks>,
    mut poses: Local<Vec<(Entity, (Vec3, Quat))>>,
    (mut edits, ticks): (ResMut<OrbitEdits>, SystemChangeTick),
) {
    edits.settled_at = ticks.this_run();
    let resolver = access.p0();
    resolver.refresh(&mut tracks);
    poses.extend(tracks.list.iter().filter_map(|it| Some((it.body, resolver.pose(&tracks, it)?))));
    let mut bodies = access.p1();
    for (body, pose) in poses.drain(..) {
        if let Ok((mut position, mut rotation)) = bodies.get_mut(body) {
            // Bypass change detection. Avian's step has already marked `Position` and `Rotation` as changed, and
            // marking them again after the step would look as if the game had moved the body.
            (position.bypass_change_detection().0, rotation.bypass_change_detection().0) = pose;
        }
    }
}
