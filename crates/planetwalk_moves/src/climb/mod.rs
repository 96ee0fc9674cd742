//! Climbing ladders and walls.
//!
//! A climber follows the closest point on anything [`Climbable`]. In each tick:
//!
//! 1. Find the closest climbable surface ([`surfaces`]). A walker that isn't climbing yet needs a reason to take hold
//!    ([`grab`]).
//! 2. Turn the movement input into a direction on that surface ([`input`]).
//! 3. If that leads onto a ledge or to the ground, get off ([`exits`]). A ledge is left to a [`PullUp`](crate::PullUp).
//! 4. Otherwise move along the surface, and snap back onto whichever climbable surface is then closest ([`motion`]).
//!    That is how the climber follows curves and corners, and rolls over the top.
//!
//! [`components`] has the settings and the state, and [`update`] the system that runs these steps.

mod components;
mod exits;
mod grab;
mod input;
mod motion;
mod surfaces;
mod update;

pub use components::{Climb, ClimbState, Climbable};
pub use surfaces::ClimbableSurfaces;
pub(crate) use update::climb;
