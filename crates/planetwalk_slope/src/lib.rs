//! Slope alignment: tilts a model to lie on the ground, under any direction of gravity.
//!
//! Add [`SlopeAlignPlugin`], and put [`SlopeAlign`] on the visible child of something that moves. That parent is the
//! model's *owner*: the character, vehicle or other entity that it is attached to. Only the rendered pose of the model
//! changes, and [`SlopeFit`] reports the result.
//!
//! For each model:
//!
//! 1. Find the owner and where it stands. If neither the owner nor its ground has moved, skip to step 6
//!    (`ground_fit`).
//! 2. Slide or turn the model's footprint out of nearby walls (`wall_avoidance`).
//! 3. Cast a ray down at each point of the [`ProbeLayout`], and keep the hits that the owner could walk onto.
//! 4. Fit a plane through the hits by least squares, which gives the target pitch, roll and lift (`plane_fit`).
//! 5. If the owner has left the ground, don't lower the model toward it (`airborne`).
//! 6. Smooth the tilt toward its target.
//! 7. In each frame, interpolate the tilt between ticks and overlay it on the model's `Transform` (`tilt`).
//!
//! `settings` holds what a game sets, `state` what a model reports and remembers, and `plugin` the system order.

mod airborne;
mod ground_fit;
mod plane_fit;
mod plugin;
mod settings;
mod state;
mod tilt;
mod wall_avoidance;

pub use plugin::{SlopeAlignPlugin, SlopeAlignSystems};
pub use settings::{ProbeLayout, SlopeAlign};
pub use state::{SlopeFit, SlopeProbe};
