//! How a walker interacts with dynamic bodies and other walkers. Avian treats a kinematic body as infinitely heavy, so
//! a walker's finite mass and strength are simulated here.
//!
//! - [`pushing`]: pushes what the walker runs into, and kicks debris aside.
//! - [`weight`]: presses the walker's weight on its ground, or on what it hangs from.
//! - [`solver_contacts`]: decides which of the walker's contacts avian's solver gets.
//! - [`crushing`]: detects that the walker is pinned or crushed.
//! - [`bumping`]: reports collisions between walkers.
//! - [`hits`]: reports impacts on walls and ceilings.
//! - [`state`]: what these remember between ticks, and the contacts that wait to be reported.

pub(crate) mod bumping;
pub(crate) mod crushing;
pub(crate) mod hits;
pub(crate) mod pushing;
pub(crate) mod solver_contacts;
pub(crate) mod state;
pub(crate) mod weight;
