//! Knocks a walker down, as a ragdoll of one rigid body, and stands it up again.
//!
//! 1. [`body`]: as a tick begins, a walker with [`Limp`](crate::Limp) becomes a dynamic body, and one that has lost the
//!    marker becomes kinematic again.
//! 2. [`tumble`]: avian moves the limp body in place of the walker's stages. The game's teleports and knock-backs are
//!    passed on to it, and its motion is copied into the walker's state. So poses, cameras and saves need nothing else.
//!    In a [`side_view`], the body is put back into its plane first.
//! 3. Getting up is the walker's usual turn upright, which makes room or curls up. It aims for the frame of reference
//!    that the walker fell from, which [`components`] keeps.

pub(crate) mod body;
pub(crate) mod components;
pub(crate) mod marker;
pub(crate) mod side_view;
pub(crate) mod tumble;
