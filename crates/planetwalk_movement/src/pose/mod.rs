//! A walker's lean, eye position and step cycle, and its interpolated pose for rendering.
//!
//! These run in the tick, are part of the simulation, and need no camera:
//!
//! - [`update`]: the system that poses each walker, from a [`context`].
//! - [`lean`]: leans the spine, manually, when strafing, at obstacles and into turns.
//! - [`gaze`]: the eye's position and line of sight.
//! - [`hitbox`]: keeps the eye inside the collider.
//! - [`gaze_focus`]: what the line of sight hits.
//! - [`gait`]: the step cycle, and footsteps.
//! - [`decay`]: ends the smoothing of a walker that stands still.
//!
//! These serve rendering, and the simulation never reads them:
//!
//! - [`history`]: the poses of the last two ticks.
//! - [`interpolation`]: the pose between those two, for cameras and rigs.
//! - [`rendered_platform`]: keeps a rendered walker on its rendered platform.
//! - [`spine_mount`]: hands an animated eye from a rig to a camera.

mod context;
mod decay;
pub(crate) mod gait;
pub(crate) mod gaze;
pub(crate) mod gaze_focus;
pub(crate) mod history;
mod hitbox;
pub(crate) mod interpolation;
pub(crate) mod lean;
pub(crate) mod rendered_platform;
pub(crate) mod spine_mount;
pub(crate) mod update;
