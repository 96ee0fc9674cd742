//! Predicts a ball's trajectory without changing the world, and aims shots.
//!
//! A prediction steps a copy of the ball, one tick at a time, with the integrator, sweeps and contacts that move real
//! balls. The ball's planet is assumed to keep its linear and angular velocity, and every other movable body to stay
//! where it is on that planet.
//!
//! - [`predictor`]: the system parameter that a game calls.
//! - [`shot`] and [`path`]: a prediction's input and output.
//! - [`trajectory`]: steps a predicted flight as far as its first hit.
//! - [`to_rest`]: steps it through its bounces and its roll.
//! - [`aim`]: searches for the launch that reaches a target.

pub(crate) mod aim;
pub(crate) mod path;
pub(crate) mod predictor;
pub(crate) mod shot;
mod to_rest;
mod trajectory;
