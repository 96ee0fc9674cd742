//! A falling walker catches a ledge that it pushes toward. Sideways input shimmies, jump climbs up,
//! and crouch lets go.

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

/// Above `WallJump` and `WallSlide`, and below the `PullUp` that ends the hang.
pub const HANG: WalkMode = WalkMode::new("ledge hang", 38);
/// The height of the ledge above the feet, in body heights: while hanging, and when it is caught.
const HANG_HEIGHT: f32 = 1.1;
const CATCH_HEIGHTS: std::ops::Range<f32> = 1.05..1.45;
const SHIMMY_SPEED: f32 = 1.5;
const SETTLE_SPEED: f32 = 4.0;

#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct LedgeHang {
    /// In the walker's own frame of reference, which turns with the ledge.
    toward_wall: Vec3,
}

pub fn plugin(app: &mut App) {
    app.add_systems(FixedPostUpdate, hang.in_set(WalkerSystems::Modes));
    app.roll_back::<LedgeHang>(RollbackRole::Shared);
}

fn hang(
    mut walkers: Query<(Entity, &mut LedgeHang, &mut WalkPlan, &WalkIntent, &WalkerState)>,
    query: WalkerQuery,
    mut commands: Commands,
) {
    for (walker, mut hang, mut plan, intent, state) in &mut walkers {
        let is_hanging = plan.previous_mode() == Some(HANG);
        let is_falling = state.ground().is_none() && plan.coasting().dot(state.up()) <= 0.0;
        let lets_go = intent.crouch || plan.impulse() != Vec3::ZERO;
        if lets_go || !(is_hanging || is_falling) {
            continue;
        }
        let ahead = if is_hanging { state.frame() * hang.toward_wall } else { plan.movement() };
        let Some(body) = query.body(walker) else { continue };
        // Look for a hold one step to the side first, so that a shimmy stops where the ledge does.
        let sideways = plan.movement().reject_from(ahead) * SHIMMY_SPEED * plan.seconds;
        let Some(hold) = find_hold(&query, body.at(body.position() + sideways), ahead)
            .or_else(|| find_hold(&query, body, ahead))
        else {
            continue;
        };

        if plan.claim(HANG) {
            hang.toward_wall = state.frame().inverse() * *hold.toward_wall;
            let offset = hold.position - body.position();
            plan.velocity = (offset / plan.seconds).clamp_length_max(SETTLE_SPEED);
            plan.travel = WalkTravel::Free;
            plan.gravity = false;
            plan.carrier = Some(hold.carrier);
            plan.facing = Some(hold.toward_wall);
            if plan.jump_pressed {
                commands.entity(walker).insert(PullUp::toward(*hold.toward_wall));
                plan.consume_jump();
            }
        }
    }
}

struct Hold {
    /// Where the walker's origin is while it hangs.
    position: Vec3,
    toward_wall: Dir3,
    carrier: Entity,
}

fn find_hold(query: &WalkerQuery, body: WalkerBody, ahead: Vec3) -> Option<Hold> {
    let ahead = Dir3::new(ahead).ok()?;
    let at_wall = query.sweep(&body, ahead * body.radius());
    let wall = at_wall.obstacle.filter(|wall| query.is_firm(&body, wall.body))?;
    let toward_wall = Dir3::new(-wall.normal.reject_from_normalized(body.up())).ok()?;
    // Brushing past a wall is not reaching for it.
    if toward_wall.dot(*ahead) < 0.5 {
        return None;
    }
    let top = query.ledge(&body, ahead, CATCH_HEIGHTS.end * body.height())?;
    let height = (top.body.feet() - body.feet()).dot(body.up());
    let position = at_wall.body.position() + body.up() * (height - HANG_HEIGHT * body.height());
    let hold = Hold { position, toward_wall, carrier: wall.body };
    CATCH_HEIGHTS.contains(&(height / body.height())).then_some(hold)
}
