//! Steering: walks each navigator (a pathfinding agent) to its goal, by writing its `WalkIntent`.
//!
//! An agent is a state machine, whose states and transitions are listed in `phase`. In each tick:
//!
//! 1. **Read the goals** (`goals`), and request a new path for each agent whose goal or ground has changed.
//! 2. **Search** (`path_requests`) for the requested paths, as far as the tick's budget allows.
//! 3. **Steer** each agent by its phase: along its path (`walking`), across an off-mesh link (`link_crossing`), or not
//!    at all while it queues (`queueing`). Walking combines path following (`path_following`), braking (`braking`),
//!    local avoidance (`crowd`, `avoidance`), and what to do when it is held up (`setbacks`).
//! 4. **Write the intent** (`intent`), which is also the system that runs step 3.
//! 5. **Make agents give way** (`giving_way`) to those that asked them to in step 3, and release the others.
//! 6. **Trigger the events** (`events`) that were queued in steps 2 and 3.
//!
//! `navigator` has the components that a game sets, and `state` what an agent keeps between ticks, with its
//! `trip` and its `request`. `agent` bundles one agent's data for step 3.

mod agent;
mod avoidance;
mod braking;
mod crowd;
mod events;
mod giving_way;
mod goals;
mod intent;
mod link_crossing;
mod navigator;
mod path_following;
mod path_requests;
mod phase;
mod queueing;
mod request;
mod setbacks;
mod state;
mod trip;
mod walking;

pub use events::{NavArrived, NavFailed, NavFailure, NavLinkReached};
pub(crate) use goals::{reset_target_on_insert, stop_on_remove, update_goals};
pub(crate) use intent::steer_navigators;
pub use navigator::{Navigator, NavigatorSettings};
pub(crate) use path_requests::process_path_requests;
pub use phase::NavStatus;
pub use state::{NavGoal, NavigatorState};
