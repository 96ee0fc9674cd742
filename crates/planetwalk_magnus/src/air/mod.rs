//! The air, and the forces that it puts on a ball.
//!
//! Where the air is and how it moves:
//!
//! - [`atmosphere`]: the settings for the world's air and for a planet's atmosphere.
//! - [`custom_wind`]: wind from a function that the game supplies.
//! - [`sampler`]: combines those into the density and velocity of the air at a point.
//!
//! What the air does to a ball:
//!
//! - [`coefficients`]: drag and lift coefficients for each kind of ball.
//! - [`seams`]: the extra forces from a ball's seams.
//! - [`forces`]: drag, Magnus lift and spin decay, in each [`FlightModel`](crate::FlightModel).

pub(crate) mod atmosphere;
pub(crate) mod coefficients;
pub(crate) mod custom_wind;
pub(crate) mod forces;
pub(crate) mod sampler;
pub(crate) mod seams;
