//! Removes a ball's [`IgnoredBody`] when its throw is over, so that the thrower can kick the ball again.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::IgnoredBody;

use crate::flight::step_plan::StepPlan;

/// A throw is over when the ball lies at rest, which is also where its prediction ends. A ball that rests inside the
/// ignored body waits until that has left, or it would be pushed out.
pub(crate) fn remove_expired_ignored_bodies(
    balls: Query<(Entity, &IgnoredBody, &StepPlan, &ColliderAabb, Has<Sleeping>)>,
    bodies: Query<&RigidBodyColliders>,
    bounds: Query<&ColliderAabb, Without<Sensor>>,
    mut commands: Commands,
) {
    for (ball, ignored, plan, own_bounds, is_sleeping) in &balls {
        let is_at_rest = is_sleeping || (plan.change.is_some() && !plan.is_swept());
        let is_clear_of = |body| {
            let colliders = bodies.get(body).into_iter().flat_map(|it| it.iter());
            !bounds.iter_many(colliders).any(|other| other.intersects(own_bounds))
        };
        if ignored.0.is_none_or(|body| body == ball || (is_at_rest && is_clear_of(body))) {
            commands.entity(ball).try_remove::<IgnoredBody>();
        }
    }
}
