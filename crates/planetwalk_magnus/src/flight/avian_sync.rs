//! Makes avian's step carry out each ball's [`StepPlan`].
//!
//! Before avian moves a ball, the ball gets the velocity that takes it straight to the end of its path. Afterwards it
//! gets the velocity that it has at the end of that path. Both are added rather than assigned, so that avian's forces,
//! damping and joints still have their effect.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{
    FreeAxes,
    avian_compat::{SolverContacts, SteppedBody},
};

use crate::{BallFlight, contact::impulses::PendingImpulses, flight::step_plan::StepPlan};

/// Applies the impulses from this tick's ball contacts to the bodies that were hit.
pub(crate) fn apply_pending_impulses(
    mut impulses: ResMut<PendingImpulses>,
    mut bodies: Query<(Forces, Option<&mut StepPlan>, &ComputedMass, &ComputedAngularInertia)>,
    mut balls: Query<(&mut BallFlight, Option<&LockedAxes>)>,
    mut commands: Commands,
) {
    for (body, impulse) in impulses.0.drain() {
        let Ok((mut forces, plan, mass, inertia)) = bodies.get_mut(body) else {
            continue;
        };
        // If the body is a swept ball, its pending impulse also contains the ball's own change of velocity. Its
        // `StepPlan` already applies that part, so subtract it here.
        let included = plan.as_ref().map_or(Vec3::ZERO, |plan| plan.included_linear_impulse);
        let velocity_change = (impulse.linear - included) * mass.inverse();
        if let Ok((mut flight, locks)) = balls.get_mut(body) {
            flight.expect_velocity_change(velocity_change * FreeAxes::of(locks).linear);
        }
        match plan.map(Mut::into_inner) {
            // The body is a ball whose path through this tick is already fixed, so its velocity changes after the step.
            Some(StepPlan { change: Some(change), included_angular_impulse, .. }) => {
                change.after_step += velocity_change;
                change.spin +=
                    inertia.inverse_tensor() * (impulse.angular - *included_angular_impulse);
            }
            _ => {
                forces.apply_linear_impulse(impulse.linear);
                forces.apply_angular_impulse(impulse.angular);
                commands.queue_silenced(WakeBody(body));
            }
        }
    }
}

/// Gives each ball its planned velocity for the step, and cancels the gravity that its sweep has already included.
pub(crate) fn begin_step(mut balls: Query<(&mut StepPlan, SteppedBody, Option<&mut SweptCcd>)>) {
    for (mut plan, mut body, ccd) in &mut balls {
        let Some(change) = plan.change else {
            continue;
        };
        body.add_velocity(change.before_step, change.spin);
        body.accelerate(-change.swept_gravity.unwrap_or_default());
        // Switch off avian's swept CCD for this step. The ball has been checked for hits already, and avian's sweep
        // would stop it at the ground that it rolls on.
        if let Some(mut ccd) = ccd.filter(|_| !plan.needs_solver) {
            let ccd = ccd.bypass_change_detection();
            plan.saved_ccd_thresholds = Some((ccd.linear_threshold, ccd.angular_threshold));
            (ccd.linear_threshold, ccd.angular_threshold) = (f32::INFINITY, f32::INFINITY);
        }
    }
}

/// Removes swept balls' contacts from avian's solver. Its speculative contacts would bounce such a ball a second time,
/// and deflect a near miss.
pub(crate) fn drop_swept_ball_contacts(balls: Query<&StepPlan>, mut contacts: SolverContacts) {
    contacts.drop_where(|contact| balls.get(contact.body).is_ok_and(StepPlan::is_swept));
}

/// Gives each ball its planned velocity for the end of the tick, and switches its `SweptCcd` back on.
pub(crate) fn end_step(mut balls: Query<(&mut StepPlan, SteppedBody, Option<&mut SweptCcd>)>) {
    for (mut plan, mut body, ccd) in &mut balls {
        if let Some(change) = plan.change {
            body.add_velocity(change.after_step, Vec3::ZERO);
        }
        if let (Some(thresholds), Some(mut ccd)) = (plan.saved_ccd_thresholds.take(), ccd) {
            let ccd = ccd.bypass_change_detection();
            (ccd.linear_threshold, ccd.angular_threshold) = thresholds;
        }
    }
}
