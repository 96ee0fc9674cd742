//! Applies the sampled gravity to rigid bodies.
//!
//! In each tick, in this order:
//!
//! 1. [`local_gravity`] samples the gravity at each body into its [`LocalGravity`](crate::LocalGravity), and wakes a
//!    sleeping body whose gravity has changed.
//! 2. [`reaction`] applies the equal and opposite force to each dynamic body whose field pulls another body.
//! 3. [`interpolation`] turns on transform interpolation for bodies that travel with an interpolated body.
//! 4. [`acceleration`] accelerates each dynamic body by its `LocalGravity`, inside avian's step.
//!
//! Walkers get a `LocalGravity` here too, but their character controller applies it.
//!
//! - [`carrier_motion`] measures the acceleration that each field passes on to the bodies in it.
//! - [`gravity_scale`] limits avian's `GravityScale`.
//! - [`carriers`] works out what each body rides on.
//! - [`long_steps`], [`free_flight`] and [`stowed_cargo`] keep bodies on course when physics is sped up.

pub(crate) mod acceleration;
pub(crate) mod carrier_motion;
pub(crate) mod carriers;
pub(crate) mod free_flight;
pub(crate) mod gravity_scale;
pub(crate) mod interpolation;
pub(crate) mod local_gravity;
pub(crate) mod long_steps;
pub(crate) mod reaction;
pub(crate) mod stowed_cargo;
