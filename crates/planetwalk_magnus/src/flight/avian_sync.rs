//! Has avian's step carry out what was worked out for each ball.
//!
//! A ball is given the velocity that takes it straight to the end of its way, and afterwards the
//! velocity that it has there. Both are changes, so forces, damping and joints still add their part.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::avian_compat::{SolverContacts, SteppedBody};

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
            Some(Handover { change: Some(change), counted, .. }) => {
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

pub(crate) fn begin_step(mut balls: Query<(&mut Handover, SteppedBody, Option<&mut SweptCcd>)>) {
    for (mut handover, mut body, ccd) in &mut balls {
        let Some(change) = handover.change else {
            continue;
        };
        body.add_velocity(change.before, change.spin);
        body.accelerate(-change.flown_gravity.unwrap_or_default());
        // Its way has been swept already. Avian's sweep would stop it at the ground that it rolls on.
        if let Some(mut ccd) = ccd.filter(|_| !handover.needs_solver) {
            let ccd = ccd.bypass_change_detection();
            handover.ccd_thresholds = Some((ccd.linear_threshold, ccd.angular_threshold));
            (ccd.linear_threshold, ccd.angular_threshold) = (f32::INFINITY, f32::INFINITY);
        }
    }
}

/// Avian's speculative contacts would bounce a flown ball twice, and deflect a near miss.
pub(crate) fn drop_contacts(balls: Query<&Handover>, mut contacts: SolverContacts) {
    contacts.drop_where(|contact| balls.get(contact.body).is_ok_and(Handover::is_flown));
}

pub(crate) fn end_step(mut balls: Query<(&mut Handover, SteppedBody, Option<&mut SweptCcd>)>) {
    for (mut handover, mut body, ccd) in &mut balls {
        if let Some(change) = handover.change {
            body.add_velocity(change.after, Vec3::ZERO);
        }
        if let (Some(thresholds), Some(mut ccd)) = (handover.ccd_thresholds.take(), ccd) {
            let ccd = ccd.bypass_change_detection();
            (ccd.linear_threshold, ccd.angular_threshold) = thresholds;
        }
    }
}
