//! The state machine of one agent.
//!
//! | Phase | Ends when | And becomes |
//! |---|---|---|
//! | `Idle` | It gets a goal | `Planning` |
//! | `Planning` | The search ends | `Following`, or `Waiting` if it can get no nearer |
//! | `Following` | The path ends | `Arrived`, or `Waiting` if the path was partial |
//! | | A link comes | `Crossing`, or `Queueing` if others use it |
//! | | A prop or a walker is in the way | `Skirting` |
//! | | Setbacks have used up its patience | `Waiting` |
//! | `Skirting` | It is round the obstacle, or has had a setback | `Following` |
//! | `Queueing` | Its turn comes | `Following` |
//! | `Crossing` | It is across, or has failed | `Planning`, or `Waiting` if its patience is used up |
//! | `GivingWay` | The other has passed | `Planning` |
//! | `Arrived` | It or its goal has moved | `Following` or `Waiting`, after a search |
//! | `Waiting` | Something changes, or some time has passed | `Following` or `Waiting`, after a search |
//!
//! Another agent can ask one in any phase but `Idle` and `Crossing` to give way. A new goal leads to `Planning`, once
//! any crossing is over.

use bevy::{ecs::entity::MapEntities, prelude::*};

use super::events::NavFailure;
use crate::map::AreaPoint;

/// What a [`Navigator`](crate::Navigator) is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[type_path = "planetwalk_navigation::steer::state"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum NavStatus {
    /// The navigator has no goal.
    #[default]
    Idle,
    /// The navigator is waiting for a bake to finish, for its path search to finish, or to land.
    Planning,
    /// The navigator is following a path, which may be [partial](crate::NavigatorState::is_partial). That includes waiting for
    /// its turn at a ladder, and giving way to another.
    Moving,
    /// The navigator has reached its goal.
    Arrived,
    /// The navigator can get no nearer to its goal for this reason, and is waiting for that to change.
    Failed(NavFailure),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Phase {
    #[default]
    Idle,
    Planning,
    Following(Pace),
    /// Follows the wall of a movable obstacle, which the graph doesn't know. `side` is −1 or 1.
    Skirting {
        pace: Pace,
        side: f32,
    },
    /// Stands back from a link until those before it are across.
    Queueing,
    Crossing(Crossing),
    GivingWay(#[entities] GivingWay),
    /// `distance` is how many metres from its goal the agent stopped.
    Arrived {
        distance: f32,
    },
    Waiting(#[entities] Waiting),
}

/// Measures for how long an agent has made no progress along its path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Pace {
    /// The remaining length of the path in the previous tick, or `None` for a new path.
    pub remaining: Option<f32>,
    /// The metres by which the path has become shorter since the last progress.
    pub gained: f32,
    /// The metres that the agent has tried to walk since then.
    pub attempted: f32,
    /// The seconds since then in which it has tried to walk, or has been held up by others.
    pub seconds: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Crossing {
    pub stage: CrossingStage,
    /// The time spent on the link, not counting flight or climbing.
    pub seconds: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum CrossingStage {
    /// Gathers the velocity for a jump. `is_last` says that it has backed up already.
    RunningUp { is_last: bool },
    /// Goes back for a longer run-up.
    BackingUp,
    /// Heads for the end, on the ground or in the water.
    Heading,
    /// Has left the ground by its own means, and steers to the end.
    Airborne,
    /// Has been launched by the game. Steering would spoil the trajectory.
    Launched,
}

/// An agent that walks to a refuge and waits there.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct GivingWay {
    /// The navigator that goes first. This agent has its priority meanwhile.
    #[entities]
    pub leader: Entity,
    /// The place on the leader's path that this agent leaves last, and that the leader must pass.
    #[entities]
    pub contested: AreaPoint,
    /// `None` once the agent is at its refuge.
    pub pace: Option<Pace>,
}

/// An agent that can get no nearer to its goal for now.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Waiting {
    pub reason: NavFailure,
    /// Where the agent's feet were when it began to wait, if that was in an area.
    #[entities]
    pub at: Option<AreaPoint>,
    #[entities]
    pub obstruction: Option<Obstruction>,
    pub seconds: f32,
}

/// A body in the way of a stuck agent, which goes on as soon as that changes.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Obstruction {
    #[entities]
    pub body: Entity,
    /// The step that the body blocks, in the space of the area that the agent waits in.
    pub step: Vec3,
}

impl Waiting {
    pub fn new(reason: NavFailure, at: Option<AreaPoint>) -> Self {
        Self { reason, at, obstruction: None, seconds: 0.0 }
    }
}

impl Phase {
    pub fn status(&self) -> NavStatus {
        match self {
            Self::Idle => NavStatus::Idle,
            Self::Planning => NavStatus::Planning,
            Self::Following(_)
            | Self::Skirting { .. }
            | Self::Queueing
            | Self::Crossing(_)
            | Self::GivingWay(_) => NavStatus::Moving,
            Self::Arrived { .. } => NavStatus::Arrived,
            Self::Waiting(waiting) => NavStatus::Failed(waiting.reason),
        }
    }

    /// Whether the agent has a path to its own goal.
    pub fn is_on_its_way(&self) -> bool {
        self.status() == NavStatus::Moving && !matches!(self, Self::GivingWay(_))
    }

    /// Whether the agent must finish what it is doing before it searches for a path.
    pub fn is_committed(&self) -> bool {
        matches!(self, Self::Crossing(_) | Self::GivingWay(_))
    }
}
