//! Climbing ladders and walls.
//!
//! A climber follows the closest point on anything [`Climbable`]. In each tick:
//!
//! 1. Find the closest climbable surface. A walker that isn't climbing yet must also push toward it.
//! 2. If the feet have reached the top and there is a ledge, hand over to a [`PullUp`](crate::PullUp).
//! 3. Otherwise move along the surface, and snap back onto whichever climbable surface is then closest. That is how
//!    the climber follows curves and corners, and rolls over the top.
//!
//! - [`components`]: the settings and the state.
//! - [`grab`]: finds climbable surfaces, and decides when a walker grabs one.
//! - [`motion`]: moves a climber along its surface, and lets it jump or step off.
//! - [`update`]: the system that runs these steps.

mod components;
mod grab;
mod motion;
mod update;

pub use components::{Climb, ClimbState, Climbable};
pub(crate) use update::climb;
