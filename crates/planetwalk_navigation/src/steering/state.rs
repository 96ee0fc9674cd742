//! What a navigator publishes and remembers.

use bevy::{ecs::entity::MapEntities, prelude::*};

use super::events::{NavFailed, NavFailure};
use crate::{atlas::Anchored, path::Leg};

/// Held up for this many seconds beside one who goes first, it backs away for as long.
pub(super) const STANDOFF: f32 = 0.3;

/// Where a [`Navigator`](crate::Navigator) is to go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum NavGoal {
    /// Nowhere. It stops, and leaves the intent to you.
    #[default]
    None,
    /// A point in the world. From the tick that first sees it, it goes with the area that it is in.
    Point(Vec3),
    /// Wherever this entity is.
    Entity(#[entities] Entity),
}

/// How a [`Navigator`](crate::Navigator) is getting on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum NavStatus {
    /// It has no goal.
    #[default]
    Idle,
    /// It waits for a bake, for its search, or to land.
    Planning,
    /// It is on its way.
    Moving,
    /// It is there.
    Arrived,
    /// It has no path.
    Failed(NavFailure),
}

/// A [`Navigator`](crate::Navigator)'s memory.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Component)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NavigatorState {
    pub(super) status: NavStatus,
    pub(super) remaining: f32,
    pub(super) way: Vec3,
    /// The goal as it was last read, and where that is in this tick.
    #[entities]
    pub(super) goal: NavGoal,
    #[entities]
    pub(super) target: Option<Anchored>,
    /// How much of the way to a walker that it follows is taken up by their two bodies.
    pub(super) bodies: f32,
    /// The target and the atlas that it last planned for.
    #[entities]
    pub(super) planned_for: Option<Anchored>,
    pub(super) revision: u32,
    /// The ticks for which it has wanted a new way.
    pub(super) wanting: Option<u32>,
    #[entities]
    pub(super) request: Option<Request>,
    /// Where it failed.
    #[entities]
    pub(super) failed_at: Option<Anchored>,
    #[entities]
    pub(super) legs: Vec<Leg>,
    /// The point of the first leg that it is heading for.
    pub(super) next: usize,
    pub(super) crossing: Option<Crossing>,
    pub(super) effort: Effort,
    /// Where it has been held up on this trip, the latest first. New ways keep clear of those if they can.
    #[entities]
    pub(super) snags: Vec<Anchored>,
    /// It wrote a movement into the intent in the latest tick.
    pub(super) is_steering: bool,
}

/// A search that has begun. With these it can be made again after a rollback.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Request {
    #[entities]
    pub from: Anchored,
    #[entities]
    pub to: Anchored,
    pub effort: u32,
}

/// It is on the link at the end of its first leg.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Crossing {
    pub seconds: f32,
    pub has_left_ground: bool,
}

/// How it is getting on with its way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Effort {
    /// What is left of the way, and what was when it last got nearer.
    pub left: f32,
    pub nearest: f32,
    /// The metres and the seconds for which it has tried since.
    pub metres: f32,
    pub seconds: f32,
    /// The least that was left of any way to this goal, and how often it has had to plan again since.
    pub record: Option<f32>,
    pub setbacks: f32,
    /// The seconds for which walkers have been in its way, and for which it is still to back away from one.
    pub waited: f32,
    pub yielding: f32,
    /// Along which side of a wall it is feeling its way: −1, 0 or 1.
    pub side: f32,
}

impl NavigatorState {
    /// How it is getting on, as of the latest tick.
    pub fn status(&self) -> NavStatus {
        self.status
    }

    /// The metres that are left, while it has a path and when it is there.
    pub fn remaining(&self) -> Option<f32> {
        matches!(self.status, NavStatus::Moving | NavStatus::Arrived).then_some(self.remaining)
    }

    /// The direction in the world that it wants to go in, at most 1 long for full speed.
    pub fn direction(&self) -> Vec3 {
        self.way
    }

    pub(crate) fn legs_left(&self) -> Vec<Leg> {
        let mut legs = self.legs.clone();
        if let Some(first) = legs.first_mut() {
            first.points.drain(..self.next.min(first.points.len() - 1));
        }
        legs
    }

    pub(super) fn want_a_way(&mut self) {
        self.wanting.get_or_insert(0);
    }

    pub(super) fn stop(&mut self, status: NavStatus) {
        (self.status, self.legs, self.crossing) = (status, Vec::new(), None);
        (self.wanting, self.request, self.effort, self.snags) = (None, None, default(), Vec::new());
    }

    /// Tells the game, unless it knows.
    pub(super) fn fail(
        &mut self,
        entity: Entity,
        reason: NavFailure,
        at: Option<Anchored>,
        commands: &mut Commands,
    ) {
        if self.status != NavStatus::Failed(reason) {
            commands.trigger(NavFailed { entity, reason });
        }
        self.stop(NavStatus::Failed(reason));
        (self.failed_at, self.planned_for) = (at, self.target);
    }
}
