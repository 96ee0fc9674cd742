//! The components with which a game sets an agent's goal and tunes its steering.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::{
    relocation::{Relocate, Relocation},
    settings::{NON_NEGATIVE, POSITIVE, slider},
};
use planetwalk_movement::Walker;

use super::state::{NavGoal, NavigatorState};

/// A pathfinding agent: steers a [`Walker`] to a goal over the graphs of [`NavArea`](crate::NavArea)s, by writing
/// the movement of its `WalkIntent`.
///
/// The agent avoids other walkers. It finds a new path when the goal moves, the ground changes, or it is pushed off its
/// path. If it can't get to its goal, it goes as near as it can and keeps trying. [`NavigatorState`] reports its
/// progress. Whether it runs or crouches is left to you.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*, planetwalk_navigation::*};
/// fn send_out(mut commands: Commands, player: Entity) {
///     commands.spawn((Walker::default(), Navigator::to(vec3(0.0, -30.0, 0.0))));
///     commands.spawn((Walker::default(), Navigator::following(player)));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_navigation::steer::navigator"]
#[reflect(Component)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Walker, NavigatorSettings, NavigatorState)]
#[doc(alias("agent", "NavMeshAgent", "pathfinding"))]
pub struct Navigator {
    /// The destination. Default: [`NavGoal::None`].
    #[entities]
    pub goal: NavGoal,
    /// Whether the navigator writes the `WalkIntent`. If not, steer by [`NavigatorState::direction`] yourself.
    /// Paths then leave out the baked links that take more than a direction, such as jumps. Default: true.
    pub steers: bool,
}

impl Default for Navigator {
    fn default() -> Self {
        Self { goal: NavGoal::None, steers: true }
    }
}

impl Navigator {
    /// An agent that walks to a point in world space, on or near the ground. The goal then moves with that ground.
    pub fn to(goal: Vec3) -> Self {
        Self { goal: NavGoal::Point(goal), ..default() }
    }

    /// An agent that walks to wherever `entity` is, and follows it when it moves.
    pub fn following(entity: Entity) -> Self {
        Self { goal: NavGoal::Entity(entity), ..default() }
    }
}

/// The steering settings of a [`Navigator`] agent: arrival, local avoidance and stuck detection.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_navigation::steer::navigator"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct NavigatorSettings {
    /// The agent has arrived within this many metres of its goal, or of the body of a walker that it follows.
    /// Default: 0.25.
    #[reflect(@POSITIVE, @slider(5.0, "m"))]
    #[doc(alias = "stopping distance")]
    pub arrival_distance: f32,
    /// How many seconds ahead the agent predicts collisions with other walkers. 0 turns local avoidance off.
    /// Default: 1.
    #[reflect(@NON_NEGATIVE, @slider(3.0, "s"))]
    #[doc(alias = "time horizon")]
    pub foresight: f32,
    /// The agent reports that it is stuck after about this many seconds without getting nearer to its goal, and rests
    /// for a little longer before it tries again. Among other navigators it takes ten times as long. Default: 3.
    #[reflect(@POSITIVE, @slider(20.0, "s"))]
    pub patience: f32,
    /// Selects the [`NavLink`](crate::NavLink)s and [`NavCost`](crate::NavCost)s that apply to the agent: those that
    /// share a layer with it. These have nothing to do with collision layers. Default: the first.
    pub layers: LayerMask,
}

impl Default for NavigatorSettings {
    fn default() -> Self {
        Self { arrival_distance: 0.25, foresight: 1.0, patience: 3.0, layers: LayerMask::DEFAULT }
    }
}

impl Relocate for Navigator {
    fn relocate(&mut self, by: &Relocation) {
        self.goal.relocate(by);
    }

    fn relocate_after_write(&mut self, _: &Relocation) {}
}
