//! Pulling up onto a ledge out of a jump.

use bevy::prelude::*;
use planetwalk_core::settings::{NON_NEGATIVE, POSITIVE, slider};
use planetwalk_movement::{MoveSave, SavedMove, WalkMode, WalkerQuery};

use crate::{
    Immersion, PullUp, modes,
    pull_up::Edge,
    walkers::{Active, Planned},
};

/// It takes hold of a wall that is within this many metres.
const GRASP: f32 = 0.1;
/// However far it has risen, it reaches this share of its `height` above its feet.
const LEAST_REACH: f32 = 0.4;
/// Slack on the height in metres, so that a ledge of exactly that is taken.
const SLACK: f32 = 0.03;
/// It doesn't take hold of a wall that it is leaving faster than this, in m/s.
const LEAVING: f32 = 1.0;

/// Lets a walker that is in the air, and pushes toward a ledge, pull itself up onto it. There must be
/// room on top, if only to crouch. A swimmer does so with jump.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(MantleState, PullUp)]
pub struct Mantle {
    /// The highest ledge in metres, above the ground that it jumped from or the water that it is in.
    /// Default: 2.
    #[reflect(@NON_NEGATIVE, @slider(5.0, "m"))]
    pub height: f32,
    /// How fast it pulls itself up, in m/s. Default: 3.
    #[reflect(@POSITIVE, @slider(10.0, "m/s"))]
    pub speed: f32,
}

impl Default for Mantle {
    fn default() -> Self {
        Self { height: 2.0, speed: 3.0 }
    }
}

impl Mantle {
    /// The mode of a walker that mantles. Its [`PullUp`] says how far it has got.
    pub const MODE: WalkMode = PullUp::MODE;
}

/// What a [`Mantle`] remembers.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MantleState {
    /// How far it is above where it took off, and its speed along up a tick ago.
    risen: f32,
    rising: f32,
}

pub(crate) fn mantle(
    mut walkers: Query<
        (Planned, &Mantle, &mut MantleState, &mut PullUp, Option<&Immersion>),
        Active,
    >,
    query: WalkerQuery,
) {
    for (mut walker, settings, mut state, mut pull_up, immersion) in &mut walkers {
        let (up, seconds) = (walker.state.up(), walker.plan.seconds);
        let is_held =
            [modes::CLIMB, modes::FOLLOW_CURVE, modes::PULL_UP].iter().any(|it| walker.was(*it));
        let swims = walker.was(modes::SWIM);
        let rising = walker.plan.coasting().dot(up);
        if walker.is_grounded() || is_held || swims {
            state.set_if_neq(default());
        } else {
            // A jump begins at full speed, and gravity has taken a tick's worth since.
            let fall = walker.plan.local_gravity().dot(up) * seconds;
            let before = if state.rising == 0.0 { rising - fall } else { state.rising };
            let risen =
                (state.risen + rising.midpoint(before) * seconds).clamp(0.0, settings.height);
            state.set_if_neq(MantleState { risen, rising });
        }
        let is_willing = match swims {
            true => walker.plan.jump_pressed || walker.rise() > 0.0,
            false => !walker.is_grounded() && !is_held && !walker.was(modes::WALL_JUMP),
        };
        let Some(way) = walker.plan.movement().try_normalize().filter(|_| is_willing) else {
            continue;
        };
        let Some(body) = walker.body(&query).filter(|_| !walker.is_outranked(Mantle::MODE)) else {
            continue;
        };
        let Some(wall) = query.sweep(&body, way * GRASP).obstacle else {
            continue;
        };
        let velocity = walker.velocity_along(&wall, &query);
        let is_leaving = velocity.reject_from_normalized(up).dot(wall.normal) > LEAVING;
        if is_leaving || !walker.pushes_toward(wall.normal) || body.can_stand_on(wall.normal) {
            continue;
        }
        let afloat = immersion.filter(|it| swims && !it.is_under).map_or(0.0, |it| it.share);
        let highest = (settings.height - state.risen).max(LEAST_REACH * settings.height)
            + afloat * body.height();
        if let Some(edge) = Edge::find(&walker, (&query, &body), wall.normal, highest + SLACK) {
            pull_up.begin(edge, &mut walker, velocity.dot(up), settings.speed);
        }
    }
}

impl SavedMove for MantleState {
    const NAME: &str = "mantle";

    fn save(&self) -> MoveSave {
        MoveSave { numbers: vec![self.risen, self.rising], entity: None }
    }

    fn restore(save: &MoveSave) -> Option<Self> {
        let [risen, rising] = save.numbers[..].try_into().ok()?;
        Some(Self { risen, rising })
    }

    fn unsaved() -> Option<Self> {
        Some(default())
    }
}
