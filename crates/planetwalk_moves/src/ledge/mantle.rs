//! Mantling: grabbing a ledge out of a jump, or from the water.

use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_core::settings::{NON_NEGATIVE, POSITIVE, slider};
use planetwalk_movement::{MoveSave, SavedMove, WalkMode, WalkerQuery};

use super::{
    detection::Ledge,
    pull_up::{PullUp, PullUpSource},
};
use crate::{
    Immersion, mode_priorities,
    planned_walker::{ActiveWalker, MAX_GRAB_SPEED, PlannedWalker},
};

/// A walker grabs a wall that is within this many metres.
const GRAB_DISTANCE: f32 = 0.1;
/// However high a walker has jumped, it can still grab a ledge this fraction of [`Mantle::height`] above its feet.
const MIN_HEIGHT_FRACTION: f32 = 0.4;
/// Tolerance on the ledge's height in metres, so that a ledge of exactly [`Mantle::height`] is grabbed.
const HEIGHT_TOLERANCE: f32 = 0.03;
/// A walker doesn't grab a wall that it is moving away from faster than this, in m/s.
const MAX_SEPARATION_SPEED: f32 = 1.0;

/// Lets an airborne walker grab a ledge that it pushes toward, and pull itself up onto it.
///
/// There must be room on top, if only to crouch. Stairs and whatever else the walker can walk up are left alone. A
/// swimmer mantles with the jump input.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_moves::mantle"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(MantleState, PullUp)]
#[doc(alias("ledge grab", "vault"))]
pub struct Mantle {
    /// The highest ledge, in metres above the ground that the walker jumped from or the water that it is in.
    /// Default: 2.
    #[reflect(@NON_NEGATIVE, @slider(5.0, "m"))]
    pub height: f32,
    /// How fast the walker pulls itself up, in m/s. Default: 3.
    #[reflect(@POSITIVE, @slider(10.0, "m/s"))]
    pub speed: f32,
    /// The highest speed at which the walker catches a ledge, in m/s. A faster fall goes on. Default: 10.
    #[reflect(@NON_NEGATIVE, @slider(40.0, "m/s"))]
    pub max_grab_speed: f32,
}

impl Default for Mantle {
    fn default() -> Self {
        Self { height: 2.0, speed: 3.0, max_grab_speed: MAX_GRAB_SPEED }
    }
}

impl Mantle {
    /// The mode of a walker that mantles. The [`PullUp`] component has its progress.
    pub const MODE: WalkMode = PullUp::MODE;
}

/// Tracks the height of a jump, so that a [`Mantle`] can measure ledges from where the walker took off.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MantleState {
    /// How far the walker is above where it took off, in metres.
    height_gained: f32,
    /// The walker's upward speed in the previous tick, in m/s.
    vertical_speed: f32,
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct MantleData {
    walker: PlannedWalker,
    settings: &'static Mantle,
    state: &'static mut MantleState,
    pull_up: &'static mut PullUp,
    immersion: Option<&'static Immersion>,
}

/// Tracks how high each walker has jumped, and starts a [`PullUp`] when it pushes toward a ledge that it can reach.
pub(crate) fn start_mantles(mut walkers: Query<MantleData, ActiveWalker>, query: WalkerQuery) {
    for MantleDataItem { mut walker, settings, mut state, mut pull_up, immersion } in &mut walkers {
        let (up, seconds) = (walker.state.up(), walker.plan.seconds);
        let was_attached =
            [mode_priorities::CLIMB, mode_priorities::FOLLOW_CURVE, mode_priorities::PULL_UP]
                .iter()
                .any(|it| walker.was_in(*it));
        let was_swimming = walker.was_in(mode_priorities::SWIM);
        let vertical_speed = walker.plan.coasting().dot(up);
        if walker.is_grounded() || was_attached || was_swimming {
            state.set_if_neq(default());
        } else {
            // Integrate the vertical speed. In a jump's first tick no previous speed is stored, so recover the take-off
            // speed by undoing one tick of gravity.
            let gravity_gain = walker.plan.local_gravity().dot(up) * seconds;
            let previous_speed = if state.vertical_speed == 0.0 {
                vertical_speed - gravity_gain
            } else {
                state.vertical_speed
            };
            let height_gained = (state.height_gained
                + vertical_speed.midpoint(previous_speed) * seconds)
                .clamp(0.0, settings.height);
            state.set_if_neq(MantleState { height_gained, vertical_speed });
        }
        let wants_to_mantle = match was_swimming {
            true => walker.plan.jump_pressed || walker.rise_input() > 0.0,
            false => {
                !walker.is_grounded() && !was_attached && !walker.was_in(mode_priorities::WALL_JUMP)
            }
        };
        let Some(direction) = walker.plan.movement().try_normalize().filter(|_| wants_to_mantle)
        else {
            continue;
        };
        let Some(body) = walker.body(&query).filter(|_| !walker.is_outranked(Mantle::MODE)) else {
            continue;
        };
        let Some(wall) = query.sweep(&body, direction * GRAB_DISTANCE).obstacle else {
            continue;
        };
        let velocity = walker.velocity_relative_to(&wall, &query);
        let is_leaving =
            velocity.reject_from_normalized(up).dot(wall.normal) > MAX_SEPARATION_SPEED;
        if is_leaving || !walker.pushes_toward(wall.normal) || body.can_stand_on(wall.normal) {
            continue;
        }
        // A swimmer's ledge is measured from the water's surface, and not from its feet.
        let submerged_fraction =
            immersion.filter(|it| was_swimming && !it.is_under).map_or(0.0, |it| it.share);
        let max_height = (settings.height - state.height_gained)
            .max(MIN_HEIGHT_FRACTION * settings.height)
            + submerged_fraction * body.height();
        if let Some(ledge) =
            Ledge::find(&walker, &query, &body, wall.normal, max_height + HEIGHT_TOLERANCE)
            && walker.can_grab(&ledge.ground, &query, settings.max_grab_speed)
            && (was_swimming || !ledge.is_walkable(&walker, &query))
        {
            pull_up.begin(
                Some(PullUpSource::Mantle),
                ledge,
                &mut walker,
                velocity.dot(up),
                settings.speed,
            );
        }
    }
}

impl SavedMove for MantleState {
    const NAME: &str = "mantle";

    fn from_version_1(save: &MoveSave) -> Option<Self> {
        let [height_gained, vertical_speed] = save.numbers[..].try_into().ok()?;
        Some(Self { height_gained, vertical_speed })
    }

    fn unsaved() -> Option<Self> {
        Some(default())
    }
}
