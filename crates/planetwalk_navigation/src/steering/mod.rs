//! Walks each navigator to its goal, through its intent alone.
//!
//! In each tick the goals are read, those who need a way search for one as far as the budget goes, and each heads
//! for a point a little further along its way, round whoever is about to be there.

mod avoiding;
mod events;
mod following;
mod goals;
mod navigator;
mod planning;
mod setbacks;
mod state;
mod steering;
mod trip;

pub use events::{NavArrived, NavFailed, NavFailure, NavLinkReached};
pub(crate) use goals::{anchor_anew, read_goals, stop_walking};
pub use navigator::{Navigator, NavigatorSettings};
pub(crate) use planning::plan_ways;
pub use state::{NavGoal, NavStatus, NavigatorState};
pub(crate) use steering::steer;
