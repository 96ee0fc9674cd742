//! What drives a walker. A player, an AI and the network all write the same two components.
//!
//! - [`intent`]: where to move, and whether to run, crouch or jump.
//! - [`look`]: where to look.
//! - [`camera_relative`]: converts a stick's direction on the screen to a direction on the ground.
//! - [`gravity_flip_latch`]: keeps a held stick's world direction when gravity flips.
//! - `devices`: writes both components from keyboard, mouse and gamepad, with the `leafwing` feature.

pub(crate) mod camera_relative;
#[cfg(feature = "leafwing")]
pub(crate) mod devices;
pub(crate) mod gravity_flip_latch;
pub(crate) mod intent;
pub(crate) mod look;
