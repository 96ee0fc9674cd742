//! A ball's components, and its life from spawn and launch to despawn.
//!
//! - [`settings`]: the [`Ball`](crate::Ball) component and its presets.
//! - [`avian_components`]: generates the collider, mass and so on from those settings.
//! - [`generated_components`]: records which of those components were generated, and so may be overwritten.
//! - [`properties`]: the mass, radius and so on that apply once the game's own components are counted.
//! - [`motion`]: a position, velocity and spin.
//! - [`state`]: what a ball keeps between ticks.
//! - [`launch`] and [`spin`]: throwing a ball.
//! - [`seam_wake_expiry`]: removes a throw's seam force when that throw is over.
//! - [`lifetime`]: despawns a ball after a set time.

pub(crate) mod avian_components;
pub(crate) mod generated_components;
pub(crate) mod launch;
pub(crate) mod lifetime;
pub(crate) mod motion;
pub(crate) mod properties;
pub(crate) mod seam_wake_expiry;
pub(crate) mod settings;
pub(crate) mod spin;
pub(crate) mod state;
