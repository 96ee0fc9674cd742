//! A jump toward a waist-high obstacle vaults over it.

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

/// How far ahead the obstacle may be, and how high, in metres.
const REACH: f32 = 1.2;
const MAX_HEIGHT: f32 = 1.3;

#[derive(Component)]
pub struct Vault;

pub fn plugin(app: &mut App) {
    app.add_systems(FixedPostUpdate, vault.in_set(WalkerSystems::CustomMoves));
}

fn vault(
    mut walkers: Query<(Entity, &mut WalkPlan), With<Vault>>,
    query: WalkerQuery,
    poses: WorldPoses,
    mut commands: Commands,
) {
    for (walker, mut plan) in &mut walkers {
        if !plan.jump || plan.mode().is_some() {
            continue;
        }
        let Ok(ahead) = Dir3::new(plan.movement()) else { continue };
        let Some(body) = query.body(walker) else { continue };
        // A trial walk goes up stairs and ramps, so only a real obstacle stops it.
        let blocked = query.walk(&body, ahead * REACH);
        let Some(obstacle) = blocked.obstacle.filter(|it| query.is_firm(&body, it.body)) else {
            continue;
        };
        let Some(top) = query.ledge(&blocked.body, ahead, MAX_HEIGHT) else { continue };

        // The ride begins in the next tick.
        let start = body.position() + plan.velocity * plan.seconds;
        let above = blocked.body.position() + body.up() * (top.clearance + 0.05);
        let path = [start, above, above + ahead * 3.0 * body.radius()];
        // The path is in the obstacle's space, so that a vault works on a moving train too.
        let to_local = poses.get(obstacle.body).0.compute_affine().inverse();
        let curve = FollowCurve::through(path.map(|point| to_local.transform_point3(point)));
        let speed = plan.wanted_velocity.length().max(3.0);
        let settings = CurveSettings { speed, can_jump_off: false, ..default() };
        commands.entity(walker).insert((curve.on(obstacle.body), settings));
        plan.consume_jump();
    }
}
