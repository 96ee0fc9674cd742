//! Spring arm collision: moves the third-person camera in toward its target, so that no wall contains the camera or
//! hides the target.
//!
//! A plain spring arm sweeps a sphere from the target to the camera and snaps to the first hit, which makes the camera
//! jump. This one predicts hits and moves in early. In each frame:
//!
//! 1. **Sweep** a sphere along the full-length arm (`spring_arm`). The arm is never longer than this sweep allows.
//!    The sweep ignores walkers, thin things such as poles, and small moving bodies (`wall_query`). A small moving body
//!    still blocks if it is a slab such as a door, has several colliders, or carries the target.
//! 2. **Predict.** Repeat the sweep where the target's velocity, the camera's rotation and the walls' own motion will
//!    put the arm over the next second at most (`pull_in`).
//! 3. **Pull in** smoothly toward the shortest length that those sweeps call for, or extend again over
//!    `ChaseCam::return_time` once the arm is clear (`pull_in`).
//! 4. **Dodge the target.** If the arm is so short that the camera would end up inside the target, lift the camera
//!    over the target's head, or under a ceiling move it to one side (`dodge_target`).
//! 5. **Recover from sudden occlusion.** If a wall cuts the arm with no warning, fly the camera in along the previous
//!    frame's arm instead of teleporting it. Cut only if that path is blocked too (`sudden_occlusion`).
//!
//! Staying out of walls always takes priority over moving smoothly.

pub(super) mod dodge_target;
pub(super) mod pull_in;
pub(super) mod spring_arm;
pub(super) mod sudden_occlusion;
pub(crate) mod wall_query;
