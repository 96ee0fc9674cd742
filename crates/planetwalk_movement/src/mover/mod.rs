//! Moves a capsule among colliders. It knows collision and nothing else: no settings, forces or world.
//!
//! Everything happens in the capsule's own frame, relative to where it began. Whatever moves against
//! that frame has a [`Passage`], so it doesn't matter which of the two moves. The tick is cut into
//! hops so short that nothing can get through to the capsule's core. After each hop the capsule finds
//! its footing, and takes the shortest way out of what it has entered. Where there is no way out, the
//! obstacle of the lowest [`Rank`] gives up its claim.

mod body;
mod crowding;
mod footing;
mod hops;
mod nearby;
mod neighbour;
mod planes;
mod probing;
mod room;
mod slides;
mod squeeze;
#[cfg(test)]
mod tests;
mod travel;
mod walk;

pub(crate) use body::{Body, SKIN};
pub(crate) use nearby::{Nearby, Scratch};
pub(crate) use neighbour::{Neighbour, Passage, Rank, Surroundings};
pub(crate) use walk::{Crush, Mover, Touch, slope_rise};
