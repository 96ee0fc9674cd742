//! Has avian's step carry out what was worked out for each ball.
//!
//! A ball is given the velocity that takes it straight to the end of its way, and afterwards the
//! velocity that it has there. Both are changes, so forces, damping and joints still add their part.

use avian3d::{
    dynamics::{
        integrator::VelocityIntegrationData,
        solver::{constraint_graph::ConstraintGraph, solver_body::SolverBody},
    },
    prelude::*,
};
use bevy::prelude::*;

use crate::{bounce::Kicks, change::Handover};

pub(crate) fn kick_bodies(
    mut kicks: ResMut<Kicks>,
    mut bodies: Query<(Forces, Option<&mut Handover>, &ComputedMass, &ComputedAngularInertia)>,
    mut commands: Commands,
) {
    for (body, kick) in kicks.0.drain() {
        let Ok((mut forces, handover, mass, inertia)) = bodies.get_mut(body) else {
            continue;
        };
        match handover.map(Mut::into_inner) {
            // Its way through this tick is settled, so the kick comes at the end.
            Some(Handover { change: Some(change), counted }) => {
                change.after += (kick.linear - counted.0) * mass.inverse();
                change.spin += inertia.inverse_tensor() * (kick.angular - counted.1);
            }
            _ => {
                forces.apply_linear_impulse(kick.linear);
                forces.apply_angular_impulse(kick.angular);
                commands.queue_silenced(WakeBody(body));
            }
        }
    }
}

pub(crate) fn begin_step(
    mut balls: Query<(&Handover, &mut SolverBody, &mut VelocityIntegrationData)>,
) {
    for (handover, mut body, mut integration) in &mut balls {
        if let Some(change) = handover.change {
            body.linear_velocity += change.before;
            body.angular_velocity += change.spin;
            integration.apply_linear_acceleration(-change.flown_gravity.unwrap_or_default());
        }
    }
}

/// Avian's speculative contacts would bounce a flown ball twice, and deflect a near miss.
pub(crate) fn drop_contacts(balls: Query<&Handover>, mut graph: ResMut<ConstraintGraph>) {
    let is_flown = |body| {
        let change = balls.get(body).ok().and_then(|handover| handover.change);
        change.is_some_and(|change| change.flown_gravity.is_some())
    };
    for color in &mut graph.colors {
        color.contact_constraints.retain(|pair| !is_flown(pair.body1) && !is_flown(pair.body2));
    }
}

pub(crate) fn end_step(mut balls: Query<(&Handover, &mut SolverBody)>) {
    for (handover, mut body) in &mut balls {
        if let Some(change) = handover.change {
            body.linear_velocity += change.after;
        }
    }
}
