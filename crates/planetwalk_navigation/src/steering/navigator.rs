//! What a game asks of a navigator.

use bevy::prelude::*;
use planetwalk_core::settings::{NON_NEGATIVE, POSITIVE, slider};
use planetwalk_movement::Walker;

use super::state::{NavGoal, NavigatorState};

/// Walks a [`Walker`] to a goal over the ground of [`NavArea`](crate::NavArea)s, by writing its intent's movement.
///
/// It goes round other walkers, and plans again when the goal moves, the ground changes, or it is pushed off its
/// way. [`NavigatorState`] says how it is getting on. Whether it runs or crouches is left to you.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*, planetwalk_navigation::*};
/// fn send_out(mut commands: Commands, player: Entity) {
///     commands.spawn((Walker::default(), Navigator::to(vec3(0.0, -30.0, 0.0))));
///     commands.spawn((Walker::default(), Navigator::following(player)));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Walker, NavigatorSettings, NavigatorState)]
pub struct Navigator {
    /// Where to. Default: nowhere.
    #[entities]
    pub goal: NavGoal,
    /// Whether it writes the intent. Without that, go by [`NavigatorState::direction`] yourself. Default: true.
    pub steers: bool,
}

impl Default for Navigator {
    fn default() -> Self {
        Self { goal: NavGoal::None, steers: true }
    }
}

impl Navigator {
    /// To a point in the world, on or near the ground. It then goes with that ground.
    pub fn to(goal: Vec3) -> Self {
        Self { goal: NavGoal::Point(goal), ..default() }
    }

    /// To wherever an entity is.
    pub fn following(entity: Entity) -> Self {
        Self { goal: NavGoal::Entity(entity), ..default() }
    }
}

/// How a [`Navigator`] goes about it.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct NavigatorSettings {
    /// It has arrived within this many metres of its goal, or of the body of a walker that it follows. Default: 0.25.
    #[reflect(@POSITIVE, @slider(5.0, "m"))]
    pub arrival_distance: f32,
    /// How many seconds ahead it looks for walkers in its way. At 0 it doesn't. Default: 1.
    #[reflect(@NON_NEGATIVE, @slider(3.0, "s"))]
    pub foresight: f32,
    /// After about this many seconds of trying without getting nearer, it is stuck. In a crowd it waits ten times as long. Default: 3.
    #[reflect(@POSITIVE, @slider(20.0, "s"))]
    pub patience: f32,
}

impl Default for NavigatorSettings {
    fn default() -> Self {
        Self { arrival_distance: 0.25, foresight: 1.0, patience: 3.0 }
    }
}
