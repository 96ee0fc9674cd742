//! Keeps a limp walker in the plane of its side view.
//!
//! Avian can lock only the world's axes, and a plane may have any normal and move with a planet. So whatever a step did out
//! of the plane is taken back after it.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{Bodies, avian_compat::ExternalEdits};
use planetwalk_core::math::{shortest_arc, y_axis};
use planetwalk_gravity::LocalGravity;

use super::tumble::Tumbling;
use crate::{
    WalkIntent, WalkerState, move_stage::gravity::scaled_gravity, stance::shape::BodyShape,
};

/// After avian's step: puts each limp body back into its plane, with its long axis, and lets it move and spin only there.
pub(crate) fn keep_limp_walkers_in_plane(
    walkers: Query<
        (Entity, &WalkerState, &WalkIntent, &BodyShape, &LocalGravity, Option<&GravityScale>),
        Tumbling,
    >,
    mut access: ParamSet<(
        Bodies,
        Query<(&mut Position, &mut Rotation, &mut LinearVelocity, &mut AngularVelocity)>,
    )>,
    edits: ExternalEdits,
) {
    for (entity, state, intent, shape, gravity, scale) in &walkers {
        let up = scaled_gravity(gravity, scale).up.unwrap_or_default();
        let bodies = access.p0();
        // A body has moved in the step in which it falls asleep.
        let body = bodies.get(entity).filter(|it| {
            it.rotation.is_finite() && (!it.is_asleep || it.position != state.position)
        });
        let Some((depth, body)) = intent.frame.depth_axis(up).map(Vec3::from).zip(body) else {
            continue;
        };
        let (mut on_plane, mut ground_velocity, mut ground_spin) =
            (state.position, Vec3::ZERO, Vec3::ZERO);
        let mut rotation = state.body_rotation();
        if let Some(mut carrier) = state.carrier
            && let Some(ground) = bodies.get(carrier.body)
        {
            let (start, rider) = (carrier.rider_position(), state.rider(carrier.coupling, shape));
            rotation = carrier.follow(&ground, &rider) * rotation;
            on_plane += carrier.rider_position() - start;
            (ground_velocity, ground_spin) =
                (carrier.coupling.velocity_at_rider(&ground, &rider), ground.angular_velocity);
        }
        let position = body.position - (body.position - on_plane).project_onto_normalized(depth);
        let velocity =
            body.velocity - (body.velocity - ground_velocity).project_onto_normalized(depth);
        let spin =
            ground_spin + (body.angular_velocity - ground_spin).project_onto_normalized(depth);
        // The twist of a swing-twist decomposition.
        let delta = body.rotation * rotation.inverse();
        let twist = delta.xyz().project_onto_normalized(depth).extend(delta.w);
        let rotation = Quat::from_vec4(twist.normalize_or(Vec4::W)) * rotation;
        let axis = y_axis(rotation);
        let turn = shortest_arc(axis, axis.reject_from_normalized(depth).normalize_or(axis));
        if let Ok(own) = access.p1().get_mut(entity) {
            edits.set_as_stepped(own.0, Position(position));
            edits.set_as_stepped(own.1, Rotation((turn * rotation).normalize()));
            edits.set_as_stepped(own.2, LinearVelocity(velocity));
            edits.set_as_stepped(own.3, AngularVelocity(spin));
        }
    }
}
