//! Kepler orbits on rails: a body's pose is a function of its [`OrbitClock`](crate::OrbitClock), so it never drifts.
//!
//! The rails set velocities rather than poses. Avian then steps each body, so that contacts, walkers and fields all
//! see an ordinary kinematic body. In each tick:
//!
//! 1. **Resolve the tracks.** Follow each orbit through its parents to its root, the first entity that isn't on rails.
//!    Work out each orbit's ellipse and period.
//! 2. **Find the targets.** Solve Kepler's equation for where each body belongs now, and for the velocity that takes
//!    it to where it belongs after this tick.
//! 3. **Teleport** each body that isn't at its target, as after a time skip, together with the bodies that it carries.
//! 4. **Set the velocities**, and advance the clocks.
//! 5. Avian steps the bodies.
//! 6. **Snap** each body to its exact pose, to remove the step's rounding. This reuses the tracks of step 1.
//!
//! The files:
//!
//! - [`settings`]: the [`KeplerOrbit`](crate::KeplerOrbit) and `OrbitClock` components.
//! - [`kepler`]: the position on an ellipse at a given time.
//! - [`resolve_orbits`]: step 1.
//! - [`target_poses`]: step 2.
//! - [`edits`]: notices skips, and keeps a body in place when its rates change.
//! - [`teleport`]: step 3.
//! - [`free_orbit`]: moves a satellite along its orbit in a skip.
//! - [`move_bodies`]: steps 4 and 6.
//! - [`spawn`]: puts a new body on its orbit without waiting for a tick.

pub(crate) mod edits;
mod free_orbit;
mod kepler;
pub(crate) mod move_bodies;
pub(crate) mod resolve_orbits;
pub(crate) mod settings;
pub(crate) mod spawn;
pub(crate) mod target_poses;
pub(crate) mod teleport;
