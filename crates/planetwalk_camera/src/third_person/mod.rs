//! The third-person camera, [`ChaseCam`](crate::ChaseCam), which orbits its target on a spring arm.
//!
//! `pose` has the system, and `state` runs steps 1 to 5 for one camera in each rendered frame:
//!
//! 1. **Follow** the target's up direction and height, smoothing out quick turns and jumps (`follow`).
//! 2. **Auto-rotate** the look toward the direction of travel or a region's heading (`auto_rotate`).
//! 3. **Build the spring arm** from the look, with the distance and pitch of the settings or of a region (`region`).
//! 4. **Collide** the arm with walls (`wall_collision`). This is why the camera moves in toward its target.
//! 5. **Aim** along the look, turning a little if that keeps the target in the picture (`keep_in_view`).
//! 6. **Shake** the camera, without letting the shake push it into a wall (`pose`).
//!
//! `settings` has the component.

mod auto_rotate;
mod follow;
mod keep_in_view;
pub(crate) mod pose;
pub(crate) mod region;
pub(crate) mod settings;
mod state;
pub(crate) mod wall_collision;
