//! How a walker holds its body: its size, its crouch, and which way is up.
//!
//! - [`capsule`]: the shape that a walker moves as.
//! - [`shape`]: the walker's capsule in each stance, from its settings or from the game's own collider.
//! - [`collider`]: keeps the `Collider` component up to date with that.
//! - [`crouch`]: crouches, and stands up where there is headroom.
//! - [`orientation`]: the walker's frame of reference, and its body's yaw in that frame.
//! - [`upright`]: turns the walker upright in each tick, curling it into a ball where there is no room to turn.
//! - [`align_to_up`]: the mathematics of turning to a new up without losing the heading.

pub(crate) mod align_to_up;
pub(crate) mod capsule;
pub(crate) mod collider;
pub(crate) mod crouch;
pub(crate) mod orientation;
pub(crate) mod shape;
pub(crate) mod upright;
