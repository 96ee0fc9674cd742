//! Triggers [`BallImpact`] for the hits that a ball's own sweep doesn't handle: a walker running into the ball, and
//! contacts that avian's solver resolved.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{CharacterImpacts, SurfaceHit};

use crate::{
    BallFlight, BallImpact, contact::thresholds::MIN_LANDING_BOUNCE_SPEED,
    flight::step_plan::StepPlan,
};

/// For this many ticks, counting the tick of a hit, further hits count as part of that hit. Avian may spread one hit
/// over two steps, and a walker keeps pushing.
const IMPACT_COOLDOWN_TICKS: u8 = 2;

/// A hit on a ball by a walker or in avian's solver.
pub(crate) struct ExternalHit {
    ball: Entity,
    surface: SurfaceHit,
    impact_speed: f32,
    velocity_before: Vec3,
}

/// Runs after avian's step, and reports at most one hit for each ball. `hits` is scratch space.
pub(crate) fn report_external_impacts(
    mut balls: Query<(Entity, &StepPlan, &mut BallFlight, &LinearVelocity), Without<Sleeping>>,
    collisions: Collisions,
    walker_impacts: Res<CharacterImpacts>,
    mut hits: Local<Vec<ExternalHit>>,
    mut commands: Commands,
) {
    for impact in &walker_impacts.0 {
        if impact.speed > MIN_LANDING_BOUNCE_SPEED && balls.contains(impact.body) {
            hits.push(ExternalHit {
                ball: impact.body,
                surface: impact.by,
                impact_speed: impact.speed,
                velocity_before: impact.velocity_before,
            });
        }
    }
    for (ball, plan, ..) in &balls {
        if !plan.is_swept()
            && let Some((surface, impact_speed)) = fastest_solver_hit(&collisions, ball)
            && impact_speed > MIN_LANDING_BOUNCE_SPEED
        {
            hits.push(ExternalHit {
                ball,
                surface,
                impact_speed,
                velocity_before: plan.velocity_before,
            });
        }
    }
    for hit in hits.drain(..) {
        let Ok((_, _, mut flight, velocity)) = balls.get_mut(hit.ball) else {
            continue;
        };
        if std::mem::replace(&mut flight.impact_cooldown, IMPACT_COOLDOWN_TICKS) == 0 {
            flight.impacts = flight.impacts.saturating_add(1);
            commands.trigger(BallImpact {
                entity: hit.ball,
                hit: hit.surface,
                impact_speed: hit.impact_speed,
                velocity_before: hit.velocity_before,
                velocity_after: velocity.0,
            });
        }
    }
    for (_, _, mut flight, _) in &mut balls {
        if flight.impact_cooldown > 0 {
            flight.impact_cooldown -= 1;
        }
    }
}

/// Finds the hardest hit that avian's solver resolved for the ball in this step. Of the contact points that pushed
/// the ball, returns the one with the highest closing speed, and that speed.
fn fastest_solver_hit(collisions: &Collisions, ball: Entity) -> Option<(SurfaceHit, f32)> {
    let hits = collisions.collisions_with(ball).flat_map(|pair| {
        // Avian's normal points from the first collider to the second. The sign makes it point toward the ball.
        let (collider, body, sign) = match pair.collider1 == ball {
            true => (pair.collider2, pair.body2, -1.0),
            false => (pair.collider1, pair.body1, 1.0),
        };
        pair.manifolds.iter().flat_map(move |manifold| {
            manifold.points.iter().filter(|point| point.normal_impulse > 0.0).filter_map(
                move |point| {
                    let hit = SurfaceHit::new(collider, body?, point.point, manifold.normal * sign);
                    Some((hit, -point.normal_speed))
                },
            )
        })
    });
    hits.max_by(|(_, a), (_, b)| a.total_cmp(b))
}
