//! Reports the hits that a ball takes from walkers, and while avian has its contacts.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{CharacterImpacts, SurfaceHit};

use crate::{BallFlight, BallImpact, change::Handover, flight::SETTLING_SPEED};

pub(crate) fn report_hits(
    mut balls: Query<(Entity, &Handover, &mut BallFlight, &LinearVelocity), Without<Sleeping>>,
    (collisions, strikes): (Collisions, Res<CharacterImpacts>),
    mut hits: Local<Vec<(Entity, SurfaceHit, f32, Vec3)>>,
    mut commands: Commands,
) {
    let by_walkers =
        strikes.0.iter().filter(|it| it.speed > SETTLING_SPEED && balls.contains(it.body));
    hits.extend(by_walkers.map(|it| (it.body, it.by, it.speed, it.velocity_before)));
    for (ball, handover, ..) in balls.iter().filter(|ball| !ball.1.is_flown()) {
        let hardest = hardest_hit(&collisions, ball).filter(|hit| hit.1 > SETTLING_SPEED);
        hits.extend(hardest.map(|(hit, speed)| (ball, hit, speed, handover.velocity_before)));
    }
    for (entity, hit, impact_speed, velocity_before) in hits.drain(..) {
        let Ok((_, _, mut flight, velocity)) = balls.get_mut(entity) else {
            continue;
        };
        // Avian may spread one hit over two steps, and a walker keeps pushing.
        if std::mem::replace(&mut flight.lull, 2) == 0 {
            flight.impacts = flight.impacts.saturating_add(1);
            let velocity_after = velocity.0;
            commands.trigger(BallImpact {
                entity,
                hit,
                impact_speed,
                velocity_before,
                velocity_after,
            });
        }
    }
    for (_, _, mut flight, _) in balls.iter_mut().filter(|ball| ball.2.lull > 0) {
        flight.lull -= 1;
    }
}

/// Where the ball was hit fastest in this step, and how fast.
fn hardest_hit(collisions: &Collisions, ball: Entity) -> Option<(SurfaceHit, f32)> {
    let hits = collisions.collisions_with(ball).flat_map(|pair| {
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
    hits.max_by(|a, b| a.1.total_cmp(&b.1))
}
