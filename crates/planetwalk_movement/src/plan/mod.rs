//! The plan stage: turns a walker's intent into a [`WalkPlan`](crate::WalkPlan), which modes and the game can edit
//! before the walker moves.
//!
//! - [`walk_plan`]: the plan itself.
//! - [`mode`]: movement modes, such as swimming, that can take a plan over.
//! - [`make_plan`]: the system that makes each tick's plan.
//! - [`steering`]: turning the body, acceleration on the ground, and air control.
//! - [`facing`]: whether the body faces the view or the movement.
//! - [`auto_look`]: makes a walker whose look nobody sets look where it walks.
//! - [`state`]: what this stage remembers between ticks.

pub(crate) mod auto_look;
pub(crate) mod facing;
pub(crate) mod make_plan;
pub(crate) mod mode;
pub(crate) mod state;
pub(crate) mod steering;
pub(crate) mod walk_plan;
