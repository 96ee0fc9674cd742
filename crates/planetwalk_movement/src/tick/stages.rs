//! The system sets of a walker's tick.

use bevy::prelude::*;

/// The stages of a walker's tick, in order. All run in avian's schedule, `FixedPostUpdate` by default. The stages from
/// `Plan` to `Carry` are skipped while physics is paused.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// # let mut app = App::new();
/// fn hover(mut plans: Query<&mut WalkPlan>) {
///     plans.iter_mut().for_each(|mut plan| plan.gravity = false);
/// }
/// app.add_systems(FixedPostUpdate, hover.in_set(WalkerSystems::CustomMoves));
/// ```
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WalkerSystems {
    /// Before gravity is sampled: applies changed settings and teleports, and resumes suspended walkers.
    Prepare,
    /// Turns the intent into a [`WalkPlan`](crate::WalkPlan).
    Plan,
    /// Empty. Systems go here to [claim](crate::WalkPlan::claim) the plan for a [`WalkMode`](crate::WalkMode).
    Modes,
    /// Empty. A game's systems go here to edit the [`WalkPlan`](crate::WalkPlan).
    CustomMoves,
    /// Before avian's step: carries out the plan, collides, and pushes and weighs on dynamic bodies.
    Move,
    /// After avian's step: moves walkers with their platforms, and writes `Position`, `Rotation` and
    /// [`WalkerMotion`](crate::WalkerMotion).
    Carry,
    /// Before `PhysicsSystems::Writeback`: updates [`Lean`](crate::Lean), [`Gaze`](crate::Gaze),
    /// [`GazeFocus`](crate::GazeFocus) and [`Gait`](crate::Gait).
    Pose,
    /// In `PhysicsSystems::Last`, after `Transform` has been written: triggers the tick's events.
    Events,
}
